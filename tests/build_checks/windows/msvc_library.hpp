// Included first, this lets MinGW's libraries stand in for Microsoft's when clang compiles for MSVC's ABI. They need to
// see the compiler that they know, so all that qkern uses of them comes first. It then sees the real macros.
#pragma once

#pragma push_macro("_MSC_VER")
#undef _MSC_VER
#define __GNUC__ 12
#define __GNUC_MINOR__ 0
#define __STRICT_ANSI__ 1
#define __MINGW32__ 1
#define __MINGW64__ 1

#include <malloc.h>
#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numbers>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>

#undef __GNUC__
#undef __GNUC_MINOR__
#undef __MINGW32__
#undef __MINGW64__
#pragma pop_macro("_MSC_VER")

// What Microsoft's start-up code and a compiled C++ library would have defined.
#pragma comment(linker, "/alternatename:__chkstk=___chkstk_ms")
extern "C" {
int _fltused = 0;
}
void std::__throw_out_of_range_fmt(const char* /*format*/, ...) { std::abort(); }
