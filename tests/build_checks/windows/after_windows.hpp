// Includes the file that HEADERS names after <windows.h>, and requires that the macros survive it.
#pragma once

#include <windows.h>

// Microsoft's <windows.h> also defines these. MinGW's leaves them out for g++.
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define small char

#include HEADERS

#include <intrin.h>  // It clashes with the macros of <cpuid.h>.

static_assert(min(1, 2) == 1 && max(1, 2) == 2 && sizeof(small) == 1 && sizeof(int near far) == sizeof(int));
