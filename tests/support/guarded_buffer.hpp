#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <memory>
#include <new>
#include <span>

namespace qkern::test {

/// Memory between two unmapped pages, flush against one of them, so that a stray access faults.
class GuardedBuffer {
 public:
  enum class Flush : bool { End, Start };

  explicit GuardedBuffer(std::size_t size, Flush flush = Flush::End) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t usable = (size + page - 1) / page * page;
    void* start = mmap(nullptr, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    mapping_ = {start, Unmap{usable + 2 * page}};
    std::byte* first = static_cast<std::byte*>(start) + page;
    if (usable > 0 && mprotect(first, usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
    bytes_ = {flush == Flush::End ? first + usable - size : first, size};
  }

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(void* start) const { munmap(start, size); }
  };

  std::unique_ptr<void, Unmap> mapping_{nullptr, Unmap{0}};
  std::span<std::byte> bytes_;
};

}  // namespace qkern::test
