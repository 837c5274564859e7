#pragma once

#include <qkern/qkern.hpp>

#include <array>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>
#include <variant>

namespace qkern::bench {

/// Zeroed bytes that start on a cache line.
class Buffer {
 public:
  explicit Buffer(std::size_t size);
  [[nodiscard]] std::span<std::byte> bytes() const { return {data_.get(), size_}; }

 private:
  struct Free {
    void operator()(std::byte* data) const { std::free(data); }
  };
  std::unique_ptr<std::byte, Free> data_;
  std::size_t size_;
};

/// Quantize, dequantize, requantize or cast, as the types say.
struct Convert {
  Rounding rounding{};
};

struct DynamicQuantize {};

/// An HWC frame becomes a CHW model input: standardized and padded at the bottom, or, from BGR, letterboxed.
struct CameraJob {
  static constexpr std::array mean = {123.675f, 116.28f, 103.53f};
  static constexpr std::array stddev = {58.395f, 57.12f, 57.375f};
  bool letterboxes = false;
};

using Operation = std::variant<Convert, DynamicQuantize, Permute, Pad, LocalResponseNorm, LayerNorm, RmsNorm, L2Norm,
                               InstanceNorm, Softmax, CameraJob>;

/// Whether an operation is one of some kinds.
template <class... Kinds>
bool is_one_of(const Operation& operation) {
  return (std::holds_alternative<Kinds>(operation) || ...);
}

/// An operation with its data. Every implementation reads and writes the same two buffers.
class Problem {
 public:
  /// Fills the input with seeded random values.
  Problem(const Operation& operation, const TensorInfo& in, const TensorInfo& out);

  /// The operation, if it is a `T`, and else null.
  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&operation_);
  }
  [[nodiscard]] const Operation& operation() const { return operation_; }
  [[nodiscard]] const TensorInfo& in() const { return in_; }
  [[nodiscard]] const TensorInfo& out() const { return out_; }
  [[nodiscard]] AnyConstView in_view() const { return {in_buffer_.bytes(), in_}; }
  [[nodiscard]] AnyView out_view() const { return {out_buffer_.bytes(), out_}; }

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
  Operation operation_;
  TensorInfo in_;
  TensorInfo out_;
  Buffer in_buffer_;
  Buffer out_buffer_;
};

}  // namespace qkern::bench
