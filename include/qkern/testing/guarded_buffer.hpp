#pragma once

#include <qkern/testing/pages.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <type_traits>

namespace qkern::inline QKERN_ISA::testing {

/// Zeroed memory between two inaccessible pages, flush against one of them, so that a stray access faults even without
/// a sanitizer. It needs POSIX or Windows.
class GuardedBuffer {
 public:
  /// The side on which the very next byte faults.
  enum class Flush : bool { End, Start };

  /// `size` is in bytes. Throws `std::bad_alloc` if the memory cannot be mapped.
  explicit GuardedBuffer(std::size_t size, Flush flush = Flush::End) {
    const std::size_t page = detail::pages::size();
    if (size > SIZE_MAX - 3 * page) throw std::bad_alloc();
    const std::size_t usable = (size + page - 1) / page * page;
    void* start = detail::pages::reserve(usable + 2 * page);
    if (start == nullptr) throw std::bad_alloc();
    mapping_ = {start, Unmap{usable + 2 * page}};
    std::byte* first = static_cast<std::byte*>(start) + page;
    if (usable > 0 && !detail::pages::allow_access(first, usable)) throw std::bad_alloc();
    bytes_ = {flush == Flush::End ? first + usable - size : first, size};
  }

  /// The memory.
  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

  /// The memory as numbers. Requires a size that is a multiple of theirs.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] std::span<T> as() const {
    return {reinterpret_cast<T*>(bytes_.data()), bytes_.size() / sizeof(T)};
  }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(void* start) const { detail::pages::release(start, size); }
  };

  std::unique_ptr<void, Unmap> mapping_{nullptr, Unmap{0}};
  std::span<std::byte> bytes_;
};

}  // namespace qkern::inline QKERN_ISA::testing
