// Opt-in: tools to test a kernel or a codec of your own. They allocate, and need no test framework.
#pragma once

#include <qkern/testing/pages.hpp>  // It may include <windows.h>.

#include <qkern/core/hide_macros.inl>

#include <qkern/testing/checks.hpp>
#include <qkern/testing/generator.hpp>
#include <qkern/testing/guarded_buffer.hpp>
#include <qkern/testing/search.hpp>

#include <qkern/core/restore_macros.inl>
