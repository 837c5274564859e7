// The two ways to build qkern, from one source.
//
// An *entry* is a function behind a public call that takes erased tensors. Header-only, it is a template, so that only
// the files that call it compile it. With QKERN_COMPILED it is only declared, and compiled.cpp defines it.
#pragma once

#include <qkern/core/abi.hpp>

/// Makes a function or a class a template with nothing to fill in. Otherwise the compiler would instantiate all that it
/// refers to in every file, used or not.
#define QKERN_LAZY template <class... Unused>

// NOLINTBEGIN(modernize-macro-to-enum): it is for #if.
#if defined(QKERN_COMPILED) && !defined(QKERN_BUILDS_LIBRARY)
#define QKERN_DEFINES_ENTRIES 0
#else
#define QKERN_DEFINES_ENTRIES 1
#endif
// NOLINTEND(modernize-macro-to-enum)

#if defined(QKERN_COMPILED)
#define QKERN_HOME compiled
#define QKERN_ENTRY
#define QKERN_INLINED_ENTRY
#else
#define QKERN_HOME QKERN_ISA
#define QKERN_ENTRY QKERN_LAZY
#define QKERN_INLINED_ENTRY QKERN_LAZY QKERN_INLINE  // For one so short that the call counts.
#endif

/// Puts one instance of an entry that has template arguments of its own into the compiled library.
#if defined(QKERN_BUILDS_LIBRARY)
#define QKERN_INSTANTIATE(...) template decltype(__VA_ARGS__) __VA_ARGS__
#else
#define QKERN_INSTANTIATE(...) static_assert(true)
#endif

// `detail_abi` holds the entries and the types that they take. Unlike `detail`, its name is the same under any compiler
// flags, so any file can call the library or a back end. Its types' member functions carry QKERN_ISA_TAG.
namespace qkern::detail_abi {}

namespace qkern::inline QKERN_ISA::detail {
using namespace detail_abi;
}

namespace qkern::detail_abi::inline QKERN_HOME {
using namespace detail;
}
