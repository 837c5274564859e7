#pragma once

#include <qkern/core/dims.hpp>

#include <concepts>

namespace qkern {

/// Describes `permute`. Negative axes count from the end.
class Permute {
 public:
  static constexpr const char* kernel = "permute";  ///< Its name in messages and plans.

  /// Output axis i is input axis `order[i]`, as in numpy, ONNX, PyTorch, TFLite and Arm NN's Transpose.
  template <std::integral... Integers>
  QKERN_ISA_TAG constexpr Permute(Integers... order) noexcept : axes_(order...) {}

  /// The same, from any range of integers.
  template <std::convertible_to<Dims> Range>
    requires(!std::integral<Range>)
  QKERN_ISA_TAG constexpr Permute(const Range& order) noexcept : axes_(order) {}

  /// Input axis i becomes output axis `mapping[i]`, as in Arm NN's Permute: the inverse of an order.
  QKERN_ISA_TAG static constexpr Permute armnn(const Dims& mapping) noexcept {
    Permute permute(mapping);
    permute.is_inverse_ = true;
    return permute;
  }

  /// The axes as they were given.
  [[nodiscard]] constexpr const Dims& axes() const noexcept { return axes_; }
  /// Whether `axes()` is a mapping from `armnn()`.
  [[nodiscard]] constexpr bool is_inverse() const noexcept { return is_inverse_; }

 private:
  Dims axes_;
  bool is_inverse_ = false;
};

}  // namespace qkern
