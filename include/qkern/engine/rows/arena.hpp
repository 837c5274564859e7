#pragma once

#include <qkern/simd/loop_types.hpp>

#include <cstddef>
#include <new>

namespace qkern::inline QKERN_ISA::detail {

/// A multiple of a cache line.
constexpr Index aligned_size(Index bytes) { return rounded_up(bytes, cache_line); }

/// Hands out parts of a buffer, on the stack or in a workspace. Once that runs out it gives null pointers, but goes on
/// counting. So the code that takes memory also measures it, provided that it writes none yet.
class Arena {
 public:
  /// No memory, for measuring.
  Arena() = default;
  /// `start` is aligned to a cache line.
  Arena(std::byte* start, Index capacity) : start_(start), capacity_(start != nullptr ? capacity : 0) {}

  [[nodiscard]] Index used() const { return used_; }
  /// Whether all that was asked for has been given.
  [[nodiscard]] bool fits() const { return used_ <= capacity_; }

  /// Room for `count` plain values, aligned to a cache line.
  template <class T>
  T* array(Index count) {
    const Index offset = used_;
    used_ += aligned_size(count * Index{sizeof(T)});
    return fits() ? reinterpret_cast<T*>(start_ + offset) : nullptr;
  }

  /// A copy of a value that needs no destructor.
  template <class T>
  T* keep(const T& value) {
    void* const place = array<T>(1);
    return place != nullptr ? new (place) T(value) : nullptr;
  }

  /// A part that is handed out in its turn. Each copy of the result starts from its beginning.
  Arena part(Index bytes) { return {array<std::byte>(bytes), bytes}; }

 private:
  std::byte* start_ = nullptr;
  Index capacity_ = 0;
  Index used_ = 0;
};

}  // namespace qkern::inline QKERN_ISA::detail
