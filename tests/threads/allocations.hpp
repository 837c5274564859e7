// Counts each thread's allocations by replacing operator new, so only one file of a program may include it.
#pragma once

#include <cstdlib>
#include <new>

inline thread_local long allocations = 0;

// NOLINTBEGIN(misc-definitions-in-headers): a replacement cannot be inline.
// Not inlined, or g++ would see free() release what operator new gave, and warn.
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
// NOLINTEND(misc-definitions-in-headers)
