#pragma once

#include "fuzz/choices.hpp"

#include <qkern/core/any_view.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <ostream>
#include <vector>

namespace qkern::fuzz {

/// Owns the arrays that a `Quantization` borrows.
struct Parameters {
  std::vector<float> scales{};
  std::vector<std::uint16_t> scale_bits{};
  std::vector<std::int32_t> zero_points{};

  bool operator==(const Parameters&) const = default;
};

/// A tensor in an allocation of exactly its size, where ASan sees any stray access. A copy has its own elements.
struct Tensor {
  TensorInfo info{};
  std::vector<std::byte> bytes{};
  std::shared_ptr<Parameters> parameters{};

  [[nodiscard]] AnyConstView in() const { return {bytes, info}; }
  [[nodiscard]] AnyView out() { return {bytes, info}; }
};

/// What a tensor holds.
enum class Values : bool {
  Hard,      // Any scale, and values at ties, beyond the range or not finite.
  Moderate,  // Within about -8..8, where the normalizations' error bounds are tight.
};

Shape choose_shape(Choices& choose, int least_rank = 0);

/// With any parameters and strides, and random bytes.
Tensor choose_tensor(Choices& choose, DataType type, const Shape& shape, Values values);

/// Gives `tensor` new strides, and random bytes to suit them.
void choose_layout(Choices& choose, Tensor& tensor);

/// Sets the elements of a valid tensor. Hard ones are hard to encode with the first parameters of `out`.
void fill(Choices& choose, Tensor& tensor, Values values, const TensorInfo& out);

/// Now and then makes any member invalid, or the buffer short.
void spoil(Choices& choose, Tensor& tensor);

std::ostream& operator<<(std::ostream& stream, const Tensor& tensor);

}  // namespace qkern::fuzz
