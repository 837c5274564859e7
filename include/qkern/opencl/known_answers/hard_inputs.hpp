// Inputs and parameters on which a wrong device shows itself. They are the same in every run.
#pragma once

#include <qkern/opencl/chain.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::ocl {

using Bytes = std::vector<std::byte>;

/// Four ordinary scales, some with inexact reciprocals, and then ones that reach the denormals and infinity.
inline constexpr std::array hard_scales = {0.1f, 1.0f, 3.0f, 0.0186585f, 0x1.8p-140f, 0x1.fffffep-120f, 7e30f, 0x1p-7f};

/// Ratios near 1 on both sides, ones that make ties, and ones whose shifts are as wide as the product or wider.
inline constexpr std::array<FixedPoint, 8> hard_ratios = {{{1431655765, -1},
                                                           {1518500250, 1},
                                                           {1 << 30, -2},
                                                           {1 << 30, 0},
                                                           {2147483647, -24},
                                                           {1234567, 9},
                                                           {1717986918, -70},
                                                           {1 << 30, 40}}};

/// A fixed stream of hard values.
class HardInputs {
 public:
  /// Any 32 bits, from a linear congruential generator.
  uint bits() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<uint>(state_ >> 32);
  }

  int between(int lowest, int highest) {
    return lowest + static_cast<int>(bits() % static_cast<uint>(highest - lowest + 1));
  }

  /// From -1 to 1.
  float unit() { return static_cast<float>(between(-(1 << 23), 1 << 23)) * 0x1p-23f; }

  /// The bits of an f32: special, denormal, on or beside a tie of a narrower float, or so among codes of this scale.
  uint real(float scale) {
    // Zero, the least and greatest denormal, the least normal, the greatest below 1/2, where f16 overflows, 2^31, the
    // greatest finite value, infinity, and a signalling and a quiet NaN.
    constexpr std::array<uint, 11> specials = {0,          1,          0x007fffff, 0x00800000, 0x3effffff, 0x477ff000,
                                               0x4f000000, 0x7f7fffff, 0x7f800000, 0x7f812345, 0x7fe54321};
    const uint sign = bits() & 0x80000000U;
    const auto nudge = static_cast<uint>(between(-1, 1));
    const uint short_fraction = bits() & 0x007fffffU & ~uint{0} << between(11, 22);
    switch (between(0, 7)) {
      case 0: return sign | specials[bits() % specials.size()];
      case 1: return sign | (bits() & 0x01ffffffU) >> between(0, 12);
      case 2: return bits();
      case 3:
      case 4: return sign | ((static_cast<uint>(between(100, 160)) << 23 | short_fraction) + nudge);
      default: return sign | (bits_of((static_cast<float>(between(0, 140)) + 0.5f) * scale) + nudge);
    }
  }

  /// An element that is not an f32. A byte takes each of its values in turn.
  uint code(Index bytes) {
    constexpr std::array<uint, 10> shorts = {0, 1, 0x03ff, 0x0400, 0x7bff, 0x7c00, 0x7c01, 0x7f80, 0x7f81, 0x7fff};
    if (bytes == 1) return next_byte_++;
    const uint negated = between(0, 1) == 0 ? 0 : ~uint{0};
    if (between(0, 3) > 0) return (bits() >> between(1, 28)) ^ negated;
    return bytes == 2 ? shorts[bits() % shorts.size()] | (negated & 0x8000U) : 0x7fffffffU ^ negated;
  }

  /// The memory of a tensor without gaps. Real values suit the scales of `scaled`, which has the same shape.
  Bytes tensor(const TensorInfo& info, const TensorInfo& scaled) {
    const Index size = facts_for(info.type).bytes;
    Bytes memory(to_size(size * info.element_count()));
    reference::for_each_element(info.shape, [&](const Dims& at) {
      const uint word = info.type == DataType::Float32 ? real(reference::parameters(scaled, at).scale) : code(size);
      std::memcpy(memory.data() + size * reference::offset_of(info, at), &word, to_size(size));
    });
    return memory;
  }

 private:
  std::uint64_t state_ = 1;
  std::uint8_t next_byte_ = 0;
};

/// Owns hard parameters for a type and a shape: per index along the first axis, or per block along the last.
class HardParameters {
 public:
  HardParameters(DataType type, const Shape& shape, Index block_size = 0) : info_{type, shape} {
    const TypeFacts& facts = facts_for(type);
    if (!facts.takes_scale) return;
    info_.quantization = {.has_axis = true, .axis = block_size == 0 ? 0 : shape.rank() - 1, .block_size = block_size};
    const Shape grid = parameter_shape(info_);
    const std::array points = {(facts.lowest + facts.highest) / 2, facts.highest / 9, facts.lowest, facts.highest,
                               std::int64_t{0}};
    for (std::size_t i = 0; i < to_size(product(grid, 0, grid.rank())); ++i) {
      const float sign = i % 3 == 2 ? -1.0f : 1.0f;
      scales_.push_back(i % 11 == 10 ? 0 : sign * hard_scales[i % hard_scales.size()]);
      zero_points_.push_back(static_cast<std::int32_t>(points[i % points.size()]));
    }
    info_.quantization.scales = scales_;
    info_.quantization.zero_points = zero_points_;
  }
  HardParameters(const HardParameters&) = delete;
  HardParameters& operator=(const HardParameters&) = delete;

  [[nodiscard]] const TensorInfo& info() const { return info_; }

 private:
  TensorInfo info_;
  std::vector<float> scales_;
  std::vector<std::int32_t> zero_points_;
};

}  // namespace qkern::inline QKERN_ISA::detail::ocl
