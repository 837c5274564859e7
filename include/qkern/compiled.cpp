// The compiled mode's one source file. Build it, and every file that uses it, with QKERN_COMPILED.
#define QKERN_BUILDS_LIBRARY

#if !defined(QKERN_COMPILED)
#error "qkern: compiled.cpp needs QKERN_COMPILED, as do the files that use it. CMake's qkern::compiled defines it."
#endif

#include <qkern/access.hpp>
#include <qkern/kernels/on_white/on_white.hpp>
#include <qkern/pipeline.hpp>
