#pragma once

#include <doctest/doctest.h>
#include <qkern/qkern.hpp>
#include <qkern/testing/guarded_buffer.hpp>

#include "support/exact.hpp"

#include <algorithm>
#include <cstring>
#include <sstream>
#include <string>
#include <vector>

namespace qkern::test {

using testing::GuardedBuffer;

inline constexpr std::array presets = {
    rounding::onnx, rounding::armnn, rounding::pytorch,
    Rounding{.scaling = Scaling::Reciprocal, .ties = Ties::AwayFromZero, .exponent = ExponentRounding::Down}};

/// A program that tests a back end sets this, and the suites then run on it alone.
inline Context backend_context;

/// A context for each target that can run here, which forbids falling back.
inline std::vector<Context> contexts() {
  if (backend_context.backend != nullptr) return {backend_context};
  std::vector<Context> result;
  for (const Target target : all_targets) {
    if (is_available(target)) result.push_back({.target = target, .allow_fallback = false});
  }
  return result;
}

inline std::string text(const Dims& dims) {
  std::string result = "[";
  for (const Index value : dims) result.append(std::to_string(value)).append(" ");
  return result.append("]");
}

/// Owns the arrays that a `Quantization` borrows.
struct Parameters {
  std::vector<float> scales = {1.0f};
  std::vector<std::int32_t> zero_points = {0};  // Empty, with an axis, means zeros.
  int axis = -1;                                // -1 means per tensor.

  Index block_size = 0;
  std::vector<std::uint16_t> scale_bits{};  // With an axis and a 16-bit type. `scales` then holds their values.
  DataType scale_type = DataType::Float32;
  bool is_narrow = false;

  [[nodiscard]] Quantization borrowed() const {
    if (axis < 0) return Affine{scales[0], zero_points[0], scale_type, is_narrow};
    const auto with = [&](const auto& values) {
      Quantization result =
          block_size > 0 ? per_block(axis, block_size, values, zero_points) : per_axis(axis, values, zero_points);
      result.is_narrow = is_narrow;
      return result;
    };
    if (scale_type == DataType::Float32) return with(scales);
    return scale_type == DataType::Float16 ? with(Float16Scales{scale_bits}) : with(BFloat16Scales{scale_bits});
  }

  /// The shape of the arrays, in as many axes as the tensor has.
  [[nodiscard]] Shape grid(Shape shape) const {
    for (int i = 0; i < shape.rank(); ++i) {
      if (i != axis && block_size == 0) shape[i] = 1;
      if (i == axis && block_size > 0) shape[i] = (shape[i] + block_size - 1) / block_size;
    }
    return shape;
  }
};

/// A tensor in guarded memory. Elements are addressed by row-major position, and the gaps hold a marker.
class Tensor {
 public:
  Tensor(DataType type, const Shape& shape, Parameters parameters = {}, const Dims& strides = {},
         GuardedBuffer::Flush flush = GuardedBuffer::Flush::End)
      : spec_(spec_of(type)),
        parameters_(std::move(parameters)),
        info_{type, shape, parameters_.borrowed(), strides},
        offsets_(list_offsets(info_)),
        buffer_(offsets_.empty() ? 0 : ((std::ranges::max(offsets_) + 1) * spec_.bits + 7) / 8, flush) {
    clear();
  }

  [[nodiscard]] AnyView view() const { return {buffer_.bytes(), info_}; }
  [[nodiscard]] const Spec& spec() const { return spec_; }
  [[nodiscard]] const Shape& shape() const { return info_.shape; }
  [[nodiscard]] const Parameters& parameters() const { return parameters_; }
  [[nodiscard]] std::size_t size() const { return offsets_.size(); }

  void clear() { std::ranges::fill(buffer_.bytes(), marker); }

  [[nodiscard]] std::size_t coordinate(std::size_t position, int axis) const {
    for (int inner = axis + 1; inner < shape().rank(); ++inner) position /= static_cast<std::size_t>(shape()[inner]);
    return position % static_cast<std::size_t>(shape()[axis]);
  }

  [[nodiscard]] Affine affine(std::size_t position) const {
    std::size_t channel = parameters_.axis < 0 ? 0 : coordinate(position, parameters_.axis);
    if (parameters_.block_size > 0) {
      const Shape grid = parameters_.grid(shape());
      const std::size_t block = channel / static_cast<std::size_t>(parameters_.block_size);
      channel = 0;
      for (int axis = 0; axis < grid.rank(); ++axis) {
        channel = channel * static_cast<std::size_t>(grid[axis]) +
                  (axis == parameters_.axis ? block : coordinate(position, axis));
      }
    }
    return {parameters_.scales[channel], parameters_.zero_points.empty() ? 0 : parameters_.zero_points[channel],
            parameters_.scale_type, parameters_.is_narrow};
  }

  [[nodiscard]] Bits bits(std::size_t position) const {
    const std::size_t first = offsets_[position] * spec_.bits;
    Bits result = 0;
    std::memcpy(&result, buffer_.bytes().data() + first / 8, spec_.bytes);
    return result >> first % 8 & mask();
  }
  void set_bits(std::size_t position, Bits bits) { put(buffer_.bytes().data(), offsets_[position], bits); }

  [[nodiscard]] float real(std::size_t position) const {
    return exact_decode(spec_.type, bits(position), affine(position));
  }
  [[nodiscard]] Bits encoded(std::size_t position, float value, Rounding rule = {}) const {
    return exact_encode(spec_.type, value, affine(position), rule);
  }

  [[nodiscard]] std::vector<double> reals() const {
    std::vector<double> result(size());
    for (std::size_t i = 0; i < size(); ++i) result[i] = real(i);
    return result;
  }

  /// The first difference from `expected`, or "" if there is none and the gaps are untouched.
  [[nodiscard]] std::string difference(const std::vector<Bits>& expected) const {
    std::ostringstream out;
    for (std::size_t i = 0; i < size(); ++i) {
      if (bits(i) == expected.at(i)) continue;
      out << describe() << ", element " << i << ": 0x" << std::hex << bits(i) << " should be 0x" << expected[i];
      return out.str();
    }
    return gaps_are_untouched() ? "" : describe() + ": a byte between elements was written";
  }

  [[nodiscard]] bool gaps_are_untouched() const {
    std::vector<std::byte> copy(buffer_.bytes().begin(), buffer_.bytes().end());
    const auto restore = [&](std::size_t offset) { put(copy.data(), offset, 0xa5a5a5a5 >> (offset * spec_.bits % 8)); };
    for (const std::size_t offset : offsets_) restore(offset);
    // A dense tensor owns the spare bits of its last byte, and they must be zero.
    if (const std::size_t used = size() * spec_.bits % 8; used > 0 && info_.strides.rank() == 0) {
      if ((copy.back() >> used) != std::byte{0}) return false;
      copy.back() |= marker >> used << used;
    }
    return std::ranges::all_of(copy, [](std::byte value) { return value == marker; });
  }

  [[nodiscard]] std::string describe() const {
    std::ostringstream out;
    out << spec_.name << ' ' << text(shape()) << " strides " << text(info_.strides) << " axis " << parameters_.axis
        << " block " << parameters_.block_size;
    return out.str();
  }

 private:
  static constexpr std::byte marker{0xa5};

  static std::vector<std::size_t> list_offsets(const TensorInfo& info) {
    std::vector<std::size_t> offsets = {0};
    for (int axis = 0; axis < info.shape.rank(); ++axis) {
      const auto extent = static_cast<std::size_t>(info.shape[axis]);
      std::vector<std::size_t> finer;
      for (const std::size_t outer : offsets) {
        for (std::size_t i = 0; i < extent; ++i) {
          const bool dense = info.strides.rank() == 0;
          const Index stride = dense ? 0 : info.strides[axis];
          const std::size_t steps = stride < 0 ? extent - 1 - i : i;
          finer.push_back(dense ? outer * extent + i : outer + steps * static_cast<std::size_t>(std::abs(stride)));
        }
      }
      offsets = std::move(finer);
    }
    return offsets;
  }

  [[nodiscard]] Bits mask() const { return ~Bits{0} >> (32 - spec_.bits); }

  void put(std::byte* data, std::size_t offset, Bits bits) const {
    const std::size_t first = offset * spec_.bits;
    Bits word = 0;
    std::memcpy(&word, data + first / 8, spec_.bytes);
    word = (word & ~(mask() << first % 8)) | (bits & mask()) << first % 8;
    std::memcpy(data + first / 8, &word, spec_.bytes);
  }

  Spec spec_;
  Parameters parameters_;
  TensorInfo info_;
  std::vector<std::size_t> offsets_;
  GuardedBuffer buffer_;
};

/// Runs `kernel(context)` on each target, and then `verify()`.
template <class Kernel, class Verify>
void on_every_target(const Kernel& kernel, const Verify& verify) {
  for (const Context& context : contexts()) {
    INFO("target ", std::string(name(context.target)));
    const Status status = kernel(context);
    REQUIRE_EQ(std::string(status.message()), "");
    verify();
  }
}

/// Requires `kernel(context)` to leave exactly `expected` in `out`, on each target.
template <class Kernel>
void require_bits(Tensor& out, [[maybe_unused]] const std::vector<Bits>& expected, const Kernel& kernel) {
  on_every_target(
      [&](const Context& context) {
        out.clear();
        return kernel(context);
      },
      [&] { REQUIRE_EQ(out.difference(expected), ""); });
}

/// Requires each element of `out` to be the encoding of some value within `tolerance[i]` of `expected[i]`.
template <class Kernel>
void require_close(Tensor& out, const std::vector<double>& expected, const std::vector<double>& tolerance,
                   const Kernel& kernel) {
  const auto first_miss = [&]() -> std::string {
    for (std::size_t i = 0; i < out.size(); ++i) {
      const auto stored = [&](double value) {
        return exact_decode(out.spec().type, out.encoded(i, static_cast<float>(value)), out.affine(i));
      };
      const float got = out.real(i);
      const double margin = std::isfinite(expected[i]) ? tolerance[i] : 0;
      if (stored(expected[i] - margin) <= got && got <= stored(expected[i] + margin)) continue;
      if (std::isnan(got) && std::isnan(expected[i])) continue;
      std::ostringstream message;
      message.precision(9);
      message << out.describe() << ", element " << i << ": " << got << " should be " << expected[i] << " +- " << margin;
      return message.str();
    }
    return out.gaps_are_untouched() ? "" : "a byte between elements was written";
  };
  on_every_target(
      [&](const Context& context) {
        out.clear();
        return kernel(context);
      },
      [&] { REQUIRE_EQ(first_miss(), ""); });
}

}  // namespace qkern::test
