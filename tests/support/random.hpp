// Seeded hard inputs. QKERN_TEST_SEED and QKERN_TEST_EFFORT, a factor on the number of trials, vary a run.
#pragma once

#include "support/tensor.hpp"

#include <qkern/testing/generator.hpp>

#include <cstdlib>
#include <numeric>

namespace qkern::test {

inline double from_environment(const char* variable, double otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::stod(value) : otherwise;
}

/// The testing kit's generator, with tensors of every type.
class Random : public testing::Generator {
 public:
  explicit Random(int seed, std::span<const std::uint8_t> steering = {})
      : Generator(static_cast<std::uint64_t>(seed), steering) {}

  int below(int n) { return static_cast<int>(between(0, n - 1)); }
  Bits bits() { return static_cast<Bits>(Generator::bits()); }

  std::vector<float> floats(Index n, double low, double high) {
    std::vector<float> values(static_cast<std::size_t>(n));
    for (float& value : values) value = uniform(low, high);
    return values;
  }

  DataType type() { return pick(specs).type; }

  template <class Accept>
  DataType type_where(const Accept& accept) {
    while (true) {
      if (const Spec spec = pick(specs); accept(spec)) return spec.type;
    }
  }

  DataType integer_type() {
    return type_where([](const Spec& spec) { return spec.quantized(); });
  }

  Pad pad(const Shape& shape) {
    Pad result{.mode = static_cast<PadMode>(one_in(3) ? 0 : below(5))};
    const Index widest = shape.rank() <= 2 ? 40 : shape.rank() <= 4 ? 5 : 1;
    for (const Index extent : shape) {
      Index spare = result.mode == PadMode::Constant ? extent : std::max<Index>(extent - 1, 0);
      for (Dims* side : {&result.before, &result.after}) {
        const Index amount = one_in(2) ? 0 : between(one_in(3) ? -spare : 0, widest);
        spare += std::min<Index>(amount, 0);
        side->push_back(amount);
      }
      if (result.mode == PadMode::Constant && one_in(20)) {  // A crop that goes on into the other border.
        const int axis = result.before.rank() - 1;
        const Index past = between(1, 3);
        result.before[axis] = -extent - past;
        result.after[axis] = past + between(0, widest);
        if (one_in(2)) std::swap(result.before[axis], result.after[axis]);
      }
    }
    const double value = pick(std::array{0.0, 2.5, -2.5, 2.7, 300.0, -1e12, 16777217.0, std::nan("")});
    result.fill = one_in(2) ? Fill::stored(value) : Fill::real(value);
    return result;
  }

  /// `forward`, or the dense strides if there are none, with some axes reversed.
  Dims reversed(const Shape& shape, const Dims& forward) {
    Dims result = detail::strides_of({.shape = shape, .strides = forward});
    for (int axis = 0; axis < result.rank(); ++axis) result[axis] *= one_in(2) ? -1 : 1;
    return result;
  }
  Dims backward_strides(const Shape& shape) { return reversed(shape, strides(shape)); }

  /// Another shape of as many elements. Its axes are often whole factors of the old ones.
  Shape regrouped(const Shape& shape) {
    std::vector<Index> factors;
    for (const Index extent : shape) {
      const Index part = extent > 0 ? std::gcd(extent, between(1, 12)) : 1;
      factors.insert(factors.end(), {extent / part, part});
    }
    if (one_in(5)) std::ranges::reverse(factors);
    Shape result;
    for (const Index factor : factors) {
      if (result.rank() == 0 || (result.rank() < 6 && one_in(2))) result.push_back(1);
      result[result.rank() - 1] *= factor;
    }
    return result;
  }

  float hard_scale() { return one_in(9) ? extreme_scale() : scale(); }

  /// Per tensor or along any axis. With `usable_range`, the codes cover about -range..range.
  Parameters parameters(DataType type, const Shape& shape, double usable_range = 0) {
    if (!spec_of(type).quantized()) return {};
    return filled({{}, {}, shape.rank() > 0 && one_in(2) ? below(shape.rank()) : -1}, spec_of(type), shape,
                  usable_range);
  }

  /// Of any kind: blocked ones, 16-bit scales, and scales for the small floats too.
  Parameters any_parameters(DataType type, const Shape& shape, double usable_range = 0) {
    const Spec& spec = spec_of(type);
    if (!spec.takes_scale()) return {};
    Parameters result{{}, {}, shape.rank() > 0 && !one_in(3) ? below(shape.rank()) : -1};
    if (result.axis >= 0 && one_in(2)) result.block_size = pick(std::array<Index, 6>{1, 2, 3, 32, 200, 5000});
    return with_any_scales(result, type, shape, usable_range);
  }

  /// Fills in the arrays that the axis and the block size of `result` call for. The scales may have 16 bits.
  Parameters with_any_scales(Parameters result, DataType type, const Shape& shape, double usable_range = 0) {
    result = filled(result, spec_of(type), shape, usable_range);
    if (!one_in(3)) return result;
    result.scale_type = one_in(2) ? DataType::Float16 : DataType::BFloat16;
    const bool is_f16 = result.scale_type == DataType::Float16;
    for (float& scale : result.scales) {
      const Bits bits = std::clamp<Bits>(nearest_half(scale, is_f16 ? 10 : 7), 1, is_f16 ? 0x7bff : 0x7f7f);
      scale = exact_decode(result.scale_type, bits);
      if (result.axis >= 0) result.scale_bits.push_back(static_cast<std::uint16_t>(bits));
    }
    return result;
  }

  /// May make the range narrow, and some of the scales along an axis negative or zero.
  Parameters unusual(Parameters result, DataType type) {
    result.is_narrow = spec_of(type).quantized() && one_in(4);
    if (result.axis < 0 || one_in(2)) return result;
    const int rarity = pick(std::array{3, 50});
    for (std::size_t i = 0; i < result.scales.size(); ++i) {
      const bool is_zero = one_in(rarity);
      const bool is_negative = one_in(2);
      result.scales[i] = std::copysign(is_zero ? 0 : result.scales[i], is_negative ? -1.0f : 1.0f);
      if (result.scale_bits.empty()) continue;
      result.scale_bits[i] =
          static_cast<std::uint16_t>((is_zero ? 0 : result.scale_bits[i]) | (is_negative ? 0x8000 : 0));
    }
    return result;
  }

  /// In any layout, against either guard page.
  Tensor tensor(DataType type, const Shape& shape, Parameters parameters) {
    const auto flush = one_in(4) ? GuardedBuffer::Flush::Start : GuardedBuffer::Flush::End;
    return {type, shape, std::move(parameters), strides(shape), flush};
  }
  Tensor tensor(DataType type, const Shape& shape) { return tensor(type, shape, parameters(type, shape)); }

  /// A value that is hard to encode: at or beside a tie or the end of the range, or special, or any bits at all.
  float hard_real(const Spec& spec, Affine affine) {
    if (spec.quantized()) return real({static_cast<Index>(spec.lowest), static_cast<Index>(spec.highest)}, affine);
    if (spec.bytes > 1 || one_in(4)) return spec.takes_scale() && one_in(2) ? real() * affine.scale : real();
    const auto code = static_cast<Bits>(between(0, (1 << spec.bits) - 2));
    const float tie = (exact_decode(spec.type, code, affine) + exact_decode(spec.type, code + 1, affine)) / 2;
    return one_in(2) ? tie : std::nextafter(tie, one_in(2) ? HUGE_VALF : -HUGE_VALF);
  }

  void fill_with_bits(Tensor& tensor) {
    for (std::size_t i = 0; i < tensor.size(); ++i) tensor.set_bits(i, bits());
  }

  void fill_with_reals(Tensor& tensor, double low, double high) {
    for (std::size_t i = 0; i < tensor.size(); ++i) tensor.set_bits(i, tensor.encoded(i, uniform(low, high)));
  }

  /// Fills `in` with what is hard to convert to `out`, which has the same shape.
  void fill_for(Tensor& in, const Tensor& out) {
    for (std::size_t i = 0; i < in.size(); ++i) {
      in.set_bits(i, one_in(8) ? bits() : in.encoded(i, hard_real(out.spec(), out.affine(i))));
    }
  }

 private:
  Parameters filled(Parameters result, const Spec& spec, const Shape& shape, double usable_range) {
    const auto lowest = static_cast<Index>(spec.lowest);
    const auto highest = static_cast<Index>(spec.highest);
    const Index codes = spec.quantized() ? highest - lowest : 12;
    for (Index i = 0; i < TensorInfo{.shape = result.grid(shape)}.element_count(); ++i) {
      if (usable_range > 0) {
        const Index drift = std::min<Index>(20, (highest - lowest) / 4);
        result.scales.push_back(uniform(1, 2) * static_cast<float>(usable_range / static_cast<double>(codes)));
        result.zero_points.push_back(static_cast<std::int32_t>((lowest + highest) / 2 + between(-drift, drift)));
      } else {
        result.scales.push_back(hard_scale());
        const Index zero_point = pick(std::array{Index{0}, lowest, highest, between(lowest, highest)});
        result.zero_points.push_back(static_cast<std::int32_t>(zero_point));
      }
    }
    if (result.axis >= 0 && usable_range == 0 && one_in(3)) result.zero_points.clear();
    return result;
  }
};

/// Runs `trial(random)` many times. A failure names the seed that repeats it as the first trial.
template <class Trial>
void for_trials(int count, const Trial& trial) {
  const auto first = static_cast<int>(from_environment("QKERN_TEST_SEED", 0));
  const int trials = std::max(static_cast<int>(std::ceil(count * from_environment("QKERN_TEST_EFFORT", 1))), 1);
  for (int seed = first; seed < first + trials; ++seed) {
    INFO("QKERN_TEST_SEED=", seed);
    Random random(seed);
    trial(random);
  }
}

}  // namespace qkern::test
