// Owns all that pipelines and plans are made of, so that those are plain structs of pointers and spans.
// Standard containers would lengthen every compile, and files with different flags would share their code.
#pragma once

#include <qkern/config.hpp>
#include <qkern/core/quantization.hpp>

#include <cstddef>
#include <cstring>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace qkern::detail_abi {

/// A shared handle to some allocations. They never move, and they last until the last handle goes.
/// Threads may copy and destroy handles at once, but only one may allocate.
class PlanMemory {
 public:
  QKERN_ISA_TAG PlanMemory() : pool_(new Pool{1, nullptr, nullptr}) {}
  QKERN_ISA_TAG PlanMemory(const PlanMemory& other) noexcept : pool_(other.pool_) {
    QKERN_ATOMIC_INCREMENT(pool_->owners);
  }
  QKERN_ISA_TAG ~PlanMemory() { release(pool_); }

  QKERN_ISA_TAG PlanMemory& operator=(PlanMemory other) noexcept {
    Pool* const replaced = pool_;
    pool_ = other.pool_;
    other.pool_ = replaced;
    return *this;
  }

  /// New memory, which also keeps this alive.
  QKERN_ISA_TAG [[nodiscard]] PlanMemory extended() const {
    PlanMemory result;
    result.pool_->parent = pool_;
    QKERN_ATOMIC_INCREMENT(pool_->owners);
    return result;
  }

  /// `T{arguments...}`
  template <class T, class... Arguments>
  QKERN_ISA_TAG T& make(Arguments&&... arguments) {
    Allocation& place = allocate(sizeof(T));
    T* const made = new (&place + 1) T{std::forward<Arguments>(arguments)...};
    if constexpr (!std::is_trivially_destructible_v<T>)
      place.destroy = [](void* value) { static_cast<T*>(value)->~T(); };
    return *made;
  }

  /// Room for `count` plain values, aligned to a cache line. They start as zeros.
  template <class T>
  QKERN_ISA_TAG std::span<T> array(Index count) {
    static_assert(std::is_trivially_copyable_v<T>);
    const auto size = static_cast<std::size_t>(count);
    return {static_cast<T*>(std::memset(static_cast<void*>(&allocate(size * sizeof(T)) + 1), 0, size * sizeof(T))),
            size};
  }

  /// A copy of a contiguous range.
  template <class Range>
  QKERN_ISA_TAG auto copy(const Range& values) {
    using T = std::remove_cvref_t<decltype(*values.data())>;
    if (values.empty()) return std::span<T>();
    const std::span<T> result = array<T>(std::ssize(values));
    std::memcpy(result.data(), values.data(), result.size_bytes());
    return result;
  }

  /// The same parameters, with copies of their arrays.
  QKERN_ISA_TAG Quantization own(Quantization parameters) {
    parameters.scales = copy(parameters.scales);
    parameters.zero_points = copy(parameters.zero_points);
    parameters.scale_bits = copy(parameters.scale_bits);
    return parameters;
  }

 private:
  static constexpr std::align_val_t alignment{64};

  /// Comes just before the value.
  struct alignas(64) Allocation {
    Allocation* earlier;
    void (*destroy)(void* value);
  };

  struct Pool {
    std::size_t owners;
    Pool* parent;
    Allocation* latest;
  };

  QKERN_ISA_TAG QKERN_NOINLINE Allocation& allocate(std::size_t bytes) {
    pool_->latest = new (::operator new(sizeof(Allocation) + bytes, alignment)) Allocation{pool_->latest, nullptr};
    return *pool_->latest;
  }

  QKERN_ISA_TAG QKERN_NOINLINE static void release(Pool* pool) noexcept {
    while (pool != nullptr && QKERN_ATOMIC_DECREMENT(pool->owners) == 0) {
      while (Allocation* const last = pool->latest) {
        pool->latest = last->earlier;
        if (last->destroy != nullptr) last->destroy(last + 1);
        ::operator delete(last, alignment);
      }
      Pool* const parent = pool->parent;
      delete pool;
      pool = parent;
    }
  }

  Pool* pool_;
};

}  // namespace qkern::detail_abi
