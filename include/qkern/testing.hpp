// Opt-in: tools to test a kernel or a codec of your own. They allocate, and need no test framework.
#pragma once

#include <qkern/testing/checks.hpp>
#include <qkern/testing/generator.hpp>
#include <qkern/testing/guarded_buffer.hpp>
#include <qkern/testing/search.hpp>
