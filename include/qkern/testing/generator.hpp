#pragma once

#include <qkern/core/dims.hpp>
#include <qkern/core/float_bits.hpp>
#include <qkern/core/quantization.hpp>
#include <qkern/kernels/requantize/descriptor.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <span>
#include <utility>

namespace qkern::inline QKERN_ISA::testing {

/// Makes the inputs that break quantization code. A seed gives the same inputs with any compiler and library.
/// A `CodeRange` is that of a type, so it is not empty and its codes fit 32 bits.
class Generator {
 public:
  /// Any seed will do, and neighbouring ones give unrelated inputs. Each byte of `steering`, which is borrowed, decides
  /// one of the first draws, so that a coverage-guided fuzzer can lead.
  explicit Generator(std::uint64_t seed, std::span<const std::uint8_t> steering = {})
      : state_(seed), steering_(steering) {}

  /// 64 random bits, by SplitMix64.
  std::uint64_t bits() {
    if (!steering_.empty()) {
      const std::uint64_t byte = steering_.front();
      steering_ = steering_.subspan(1);
      return byte << 56 | byte;  // Integers come from the low end, and reals from the high.
    }
    std::uint64_t mixed = state_ += 0x9e37'79b9'7f4a'7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58'476d'1ce4'e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d0'49bb'1331'11eb;
    return mixed ^ (mixed >> 31);
  }

  /// An integer from `low` to `high`, both included.
  Index between(Index low, Index high) {
    const std::uint64_t count = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low) + 1;
    return static_cast<Index>(static_cast<std::uint64_t>(low) + (count == 0 ? bits() : bits() % count));
  }

  /// True once in `n` calls, on average.
  bool one_in(int n) { return between(1, n) == 1; }

  /// A real number from `low` to `high`.
  float uniform(double low, double high) {
    const double fraction = std::ldexp(static_cast<double>(bits() >> 40), -24);
    return detail::opaque(static_cast<float>(low)) + detail::opaque(static_cast<float>((high - low) * fraction));
  }

  /// An element of a range that is not empty.
  template <class Range>
  auto pick(const Range& choices) {
    return choices[detail::to_size(between(0, std::ssize(choices) - 1))];
  }

  /// From 1 to `limit`, and mostly at or beside a multiple of a vector's length.
  Index extent(Index limit) {
    static constexpr std::array<Index, 20> extents = {1,  1,  2,  3,  3,  4,   5,   7,   8,   15,
                                                      16, 17, 32, 33, 67, 128, 131, 385, 769, 1600};
    const Index chosen = one_in(8) ? between(1, 70) : pick(extents);
    return chosen <= limit ? chosen : between(1, std::min<Index>(limit, 6));
  }

  /// The axes 0 to `rank - 1` in any order.
  Dims order(int rank) {
    Dims axes;
    for (int axis = 0; axis < rank; ++axis) {
      axes.push_back(axis);
      std::swap(axes[axis], axes[static_cast<int>(between(0, axis))]);
    }
    return axes;
  }

  /// A shape of `extent`s, with 1 to `limit` elements.
  Shape shape(int rank, Index limit) {
    const Dims axes = order(rank);
    Shape result = axes;
    for (const Index axis : axes) limit /= result[static_cast<int>(axis)] = extent(limit);
    return result;
  }

  /// Dense half of the time. Otherwise with gaps, or with the axes in another order, or both. No elements overlap.
  Dims strides(const Shape& shape) {
    if (one_in(2)) return {};
    const bool reorders = one_in(2);
    const Dims axes = order(shape.rank());
    Dims result = shape;
    Index stride = one_in(4) ? 2 : 1;
    for (int i = shape.rank() - 1; i >= 0; --i) {
      const int axis = reorders ? static_cast<int>(axes[i]) : i;
      result[axis] = stride;
      stride = stride * std::max<Index>(shape[axis], 1) + (one_in(3) ? between(1, 3) : 0);
    }
    return result;
  }

  /// A scale that a model could have: from 2^-12 to 2^6.
  float scale() {
    static constexpr std::array common = {1.0f, 0.5f, 0.1f, 0.3f, 1.0f / 255};
    if (one_in(4)) return pick(common);
    const float mantissa = uniform(1, 2);
    return std::ldexp(mantissa, static_cast<int>(between(-12, 5)));
  }

  /// A valid scale near an end of the f32 range, where a reciprocal, a quotient or a product leaves it.
  float extreme_scale() { return pick(std::array{1e-45f, 7.87402e-40f, 1e-38f, 0x1p-126f, 0x1p127f, 3e38f}); }

  /// Either end of the range, 0 if the range holds it, or any code.
  std::int32_t zero_point(CodeRange codes) {
    const Index any = between(codes.lowest, codes.highest);
    const Index zero = std::clamp<Index>(0, codes.lowest, codes.highest);
    return static_cast<std::int32_t>(pick(std::array{zero, codes.lowest, codes.highest, any}));
  }

  /// A value that is hard for a narrow float: at or beside a tie, or special, or any bits at all.
  float real() {
    if (one_in(4)) return special(1);
    const Index limit = Index{1} << between(1, 12);  // Few enough significant bits to be a tie.
    const auto mantissa = static_cast<float>(between(-limit, limit));
    return at_or_beside(std::ldexp(mantissa, static_cast<int>(one_in(2) ? between(-12, 4) : between(-37, 6))));
  }

  /// A value that is hard to quantize: at or beside a tie or an end of the range, or special, or any bits at all.
  float real(CodeRange codes, Affine affine) {
    if (one_in(4)) return special(affine.scale);
    const Index any = between(codes.lowest, codes.highest);
    const Index near = pick(std::array<Index, 4>{codes.lowest, codes.highest, affine.zero_point, any});
    const auto half_steps = static_cast<double>(2 * (near - affine.zero_point) + between(-9, 9));
    return at_or_beside(static_cast<float>(half_steps / 2 * static_cast<double>(affine.scale)));
  }

 private:
  float at_or_beside(float value) {
    return one_in(2) ? value : std::nextafter(value, one_in(2) ? detail::infinity : -detail::infinity);
  }

  /// The ends of f32, f16 and int32, and the values that defeat adding 0.5 or a magic number.
  float special(float scale) {
    static constexpr std::array magnitudes = {
        0.0f,    1e-45f,  1e-38f,   0x1p-25f,         0.49999997f,
        2049.0f, 65504.f, 65520.0f, 4194305.5f,       8388609.0f,
        0x1p31f, 3e9f,    3.4e38f,  detail::infinity, std::numeric_limits<float>::quiet_NaN()};
    if (one_in(2)) return detail::float_of(static_cast<std::uint32_t>(bits()));
    const float magnitude = pick(magnitudes);
    const float scaled = one_in(2) ? magnitude * scale : magnitude;
    return one_in(2) ? scaled : -scaled;
  }

  std::uint64_t state_;
  std::span<const std::uint8_t> steering_;
};

}  // namespace qkern::inline QKERN_ISA::testing
