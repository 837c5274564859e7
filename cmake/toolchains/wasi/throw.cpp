// WASI's C++ library cannot unwind, and lacks these two functions. With them, a throw prints its message and fails the
// program. qkern's programs throw nothing but std::exception.
#include <cstdio>
#include <cstdlib>
#include <exception>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void* __cxa_allocate_exception(std::size_t size) noexcept { return std::malloc(size); }

extern "C" [[noreturn]] void __cxa_throw(void* error, void* /*type*/, void* (* /*destroy*/)(void*)) {
  std::fprintf(stderr, "FAILED: %s\n", static_cast<const std::exception*>(error)->what());
  std::exit(EXIT_FAILURE);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
