// Included first, this makes g++ look like an unknown compiler to qkern, which then takes its portable fallbacks.
// The standard library and xsimd do need to know their compiler, so they come first.
#pragma once

#include <bits/stdc++.h>
#include <xsimd/xsimd.hpp>

#undef __GNUC__
