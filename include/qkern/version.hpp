// qkern's version. CMake and pkg-config take theirs from here.
#pragma once

// NOLINTBEGIN(modernize-macro-to-enum): they are for #if.
#define QKERN_VERSION_MAJOR 0
#define QKERN_VERSION_MINOR 2
#define QKERN_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)

/// The version as one number that grows with each release: 1.2.3 is 10203.
#define QKERN_VERSION (QKERN_VERSION_MAJOR * 10000 + QKERN_VERSION_MINOR * 100 + QKERN_VERSION_PATCH)
