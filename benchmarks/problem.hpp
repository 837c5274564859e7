#pragma once

#include <qkern/core/any_view.hpp>
#include <qkern/core/context.hpp>

#include "workloads.hpp"

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>
#include <variant>

namespace qkern::bench {

/// Zeroed bytes that start `offset` past a page boundary, so that their place in the caches is the same in every run.
class Buffer {
 public:
  explicit Buffer(std::size_t size, std::size_t offset = 0);
  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

 private:
  struct Free {
    void operator()(std::byte* data) const { std::free(data); }
  };
  std::unique_ptr<std::byte, Free> data_;
  std::span<std::byte> bytes_;
};

/// A workload with its data. Every implementation reads and writes the same two buffers.
class Problem {
 public:
  /// Fills the input as the workload says, with the same values in each run. Only qkern heeds the target.
  Problem(const Workload& workload, Target target);

  /// The operation, if it is a `T`, and else null.
  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&workload_.operation);
  }
  [[nodiscard]] const std::string& name() const { return workload_.name; }
  [[nodiscard]] const Operation& operation() const { return workload_.operation; }
  [[nodiscard]] Target target() const { return target_; }
  [[nodiscard]] const TensorInfo& in() const { return workload_.in; }
  [[nodiscard]] const TensorInfo& out() const { return workload_.out; }
  [[nodiscard]] AnyConstView in_view() const { return {in_buffer_.bytes(), in()}; }
  [[nodiscard]] AnyView out_view() const { return {out_buffer_.bytes(), out()}; }

  template <class T>
  [[nodiscard]] T* in_data() const {
    return reinterpret_cast<T*>(in_buffer_.bytes().data());
  }
  template <class T>
  [[nodiscard]] T* out_data() const {
    return reinterpret_cast<T*>(out_buffer_.bytes().data());
  }

  /// Bytes read plus bytes written.
  [[nodiscard]] std::size_t traffic() const { return in_buffer_.bytes().size() + out_buffer_.bytes().size(); }

  /// Whether the output equals `expected`. Normalizations may differ by rounding, and so may codes unless `exact`.
  [[nodiscard]] bool output_matches(std::span<const std::byte> expected, bool exact) const;

 private:
  Workload workload_;
  Target target_;
  Buffer in_buffer_;
  Buffer out_buffer_;
};

}  // namespace qkern::bench
