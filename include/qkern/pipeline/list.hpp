#pragma once

#include <qkern/engine/plan_memory.hpp>

#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

/// Plain values in a plan's memory, which can grow. A copy shares them, so only one of the two may go on growing.
template <class T>
class List {
 public:
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* begin() const { return values_; }
  [[nodiscard]] T* end() const { return values_ + size_; }
  [[nodiscard]] T& operator[](Index i) const { return values_[i]; }
  [[nodiscard]] T& back() const { return values_[size_ - 1]; }

  QKERN_NOINLINE void push_back(PlanMemory& memory, const T& value) {
    if ((size_ & (size_ - 1)) == 0) {  // The room is the next power of two.
      T* const larger = memory.array<T>(size_ == 0 ? 1 : 2 * size_).data();
      if (size_ > 0) std::memcpy(larger, values_, to_size(size_) * sizeof(T));
      values_ = larger;
    }
    values_[size_++] = value;
  }

 private:
  T* values_ = nullptr;
  Index size_ = 0;
};

}  // namespace qkern::inline QKERN_ISA::detail
