// Pages of memory, straight from the operating system: POSIX or Windows.
#pragma once

#if defined(_WIN32)
#include <windows.h>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

#include <qkern/core/hide_macros.inl>

#include <qkern/core/abi.hpp>

#include <cstddef>

// `reserve` gives inaccessible pages, or null. `allow_access` makes some of them usable, and they then hold zeros.
namespace qkern::inline QKERN_ISA::detail::pages {

#if defined(_WIN32)
inline std::size_t size() {
  SYSTEM_INFO system;
  GetSystemInfo(&system);
  return system.dwPageSize;
}
inline void* reserve(std::size_t bytes) { return VirtualAlloc(nullptr, bytes, MEM_RESERVE, PAGE_NOACCESS); }
inline bool allow_access(void* first, std::size_t bytes) {
  return VirtualAlloc(first, bytes, MEM_COMMIT, PAGE_READWRITE) != nullptr;
}
inline void release(void* start, std::size_t /*bytes*/) { VirtualFree(start, 0, MEM_RELEASE); }
#else
inline std::size_t size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }
inline void* reserve(std::size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return start == MAP_FAILED ? nullptr : start;
}
inline bool allow_access(void* first, std::size_t bytes) { return mprotect(first, bytes, PROT_READ | PROT_WRITE) == 0; }
inline void release(void* start, std::size_t bytes) { munmap(start, bytes); }
#endif

}  // namespace qkern::inline QKERN_ISA::detail::pages

#include <qkern/core/restore_macros.inl>
