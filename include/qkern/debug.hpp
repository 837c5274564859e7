// Opt-in: printing a tensor, comparing two, and finding which runtime's rounding made some codes.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/debug/compare.hpp>
#include <qkern/kernels/debug/debug.hpp>

#include <qkern/core/restore_macros.inl>
