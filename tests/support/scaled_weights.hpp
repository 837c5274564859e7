// Random calls of `pack` and `unpack`, for the suite, the threads' cases and the fuzzers.
#pragma once

#include <qkern/formats/names.hpp>
#include <qkern/kernels/pack/pack.hpp>
#include <qkern/testing/generator.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <variant>
#include <vector>

namespace qkern::test {

using AnyScaledFormat =
    std::variant<MxFp8E4M3, MxFp8E5M2, MxFp4, NvFp4, Fp8PerRow, Fp8Block, Int8PerRow, MatMulNBits, Nf4>;

/// A format, the weights' type and shape, and a place for each of its arrays in one buffer.
struct PackedLayout {
  PackedLayout(const AnyScaledFormat& its_format, DataType its_type, const Shape& its_shape, std::size_t first = 0)
      : format(its_format), type(its_type), shape(its_shape) {
    if (auto* nbits = std::get_if<MatMulNBits>(&format)) nbits->scale_type = type;
    const PackedInfo info = *std::visit([&](const auto& chosen) { return packed_info(shape, chosen); }, format);
    sizes = {storage_bytes(info.data), storage_bytes(info.scales), storage_bytes(info.zero_points),
             storage_bytes(info.global_scale)};
    for (std::size_t k = first; k < first + 4; ++k) {  // Any array can so come next to a guard.
      offsets[k % 4] = static_cast<std::size_t>(bytes);
      bytes += static_cast<Index>(sizes[k % 4]);
    }
  }

  /// The arrays, cut short if the buffer is.
  template <class Byte>
  [[nodiscard]] BasicPackedWeights<Byte> arrays_in(std::span<Byte> buffer) const {
    const auto array = [&](std::size_t k) {
      const std::span<Byte> rest = buffer.subspan(std::min(offsets[k], buffer.size()));
      return rest.first(std::min(sizes[k], rest.size()));
    };
    return {array(0), array(1), array(2), array(3)};
  }

  [[nodiscard]] Status pack(const AnyConstView& in, std::span<std::byte> buffer, const Context& context) const {
    return std::visit([&](const auto& chosen) { return qkern::pack(in, arrays_in(buffer), chosen, context); }, format);
  }

  [[nodiscard]] Status unpack(std::span<const std::byte> buffer, const AnyView& out, const Context& context) const {
    return std::visit([&](const auto& chosen) { return qkern::unpack(arrays_in(buffer), out, chosen, context); },
                      format);
  }

  AnyScaledFormat format;
  DataType type;
  Shape shape;
  std::array<std::size_t, 4> sizes{};
  std::array<std::size_t, 4> offsets{};
  Index bytes = 0;
};

/// Any format, with a shape that it takes of about `count` weights. `Chooser` has `between`, `one_in` and `pick`.
template <class Chooser>
PackedLayout random_packed_layout(Chooser& choose, Index count) {
  const MxScaleMode mode = choose.one_in(2) ? MxScaleMode::Rceil : MxScaleMode::Floor;
  const MatMulNBits nbits{choose.one_in(3) ? 8 : 4, Index{16} << choose.between(0, 4), choose.one_in(2)};
  const Nf4 nf4{Index{32} << choose.between(0, 7)};
  struct Kind {
    AnyScaledFormat format;
    Index unit;  // Of a row's length.
  };
  const Index any = choose.one_in(2) ? 1 : Index{16} << choose.between(0, 3);
  const Kind kind = choose.pick(std::array<Kind, 10>{{{MxFp8E4M3{mode}, 32},
                                                      {MxFp8E5M2{mode}, 32},
                                                      {MxFp4{mode}, 32},
                                                      {NvFp4{}, 16},
                                                      {Fp8PerRow{}, any},
                                                      {Fp8Block{}, choose.one_in(2) ? 128 : 37},
                                                      {Int8PerRow{}, any},
                                                      {nbits, 1},
                                                      {nbits, nbits.block_size},
                                                      {nf4, any}}});
  const Index band = std::holds_alternative<Fp8Block>(kind.format) ? choose.pick(std::array{128, 131, 50}) : 1;
  const Index widest = std::max<Index>(count / band / (choose.one_in(3) ? 1 : 16) / kind.unit, 1);
  const Index columns = kind.unit * choose.between(1, widest);
  const Index bands = (count + band * columns - 1) / (band * columns);
  const Shape shape = bands % 2 == 0 ? Shape{2, bands / 2 * band, columns} : Shape{bands * band, columns};
  const DataType type = choose.pick(std::array{DataType::Float32, DataType::Float16, DataType::BFloat16});
  return {kind.format, type, shape, static_cast<std::size_t>(choose.between(0, 3))};
}

/// Weights that are finite in `type`, in runs of one hard kind each: zeros, one sign, constants, ties, outliers or
/// subnormals. Most tensors have no extreme peak, which would send its neighbours to the reference.
inline std::vector<float> hard_weights(testing::Generator& random, Index count, DataType type) {
  const float largest = type == DataType::Float16 ? 65504 : 0x1.fep127f;
  const Index spread = random.pick(std::array<Index, 4>{0, 4, 30, 150});
  const Index centre = random.one_in(4) ? random.between(-95, 95) : -6;
  std::vector<float> weights;
  while (std::ssize(weights) < count) {
    const double size = std::ldexp(1.0, static_cast<int>(centre + random.between(-spread, spread)));
    const Index kind = random.between(0, 9);
    const float constant = random.uniform(-1, 1);
    for (Index left = random.between(1, 300); left > 0 && std::ssize(weights) < count; --left) {
      const double x = random.uniform(-1, 1);
      const double kinds[] = {x * 0,  // NOLINT(modernize-avoid-c-arrays)
                              std::abs(x),
                              -std::abs(x),
                              constant,
                              std::round(x * 16) / 16,
                              std::abs(x) > 0.98 ? x * 1e4 : x,
                              std::abs(x) > 0.8 ? x : x * 0x1p-127 / size};
      const double weight = (kind < std::ssize(kinds) ? kinds[kind] : x) * size;
      weights.push_back(static_cast<float>(std::clamp<double>(weight, -largest, largest)));
    }
  }
  return weights;
}

}  // namespace qkern::test
