// Included first, this makes g++ look like an unknown compiler to qkern, which then takes its portable fallbacks.
// The standard library does need to know its compiler, so all of it comes first.
#pragma once

#include <bits/stdc++.h>

#undef __GNUC__
