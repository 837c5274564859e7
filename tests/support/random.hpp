// Seeded hard inputs. QKERN_TEST_SEED and QKERN_TEST_EFFORT, a factor on the number of trials, make longer runs.
#pragma once

#include "support/tensor.hpp"

#include <cstdlib>
#include <numeric>
#include <random>

namespace qkern::test {

inline int from_environment(const char* variable, int otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::stoi(value) : otherwise;
}

class Random {
 public:
  /// A fuzzer steers the first draws: each byte of `steering` gives one.
  explicit Random(int seed, std::span<const std::uint8_t> steering = {})
      : engine_(static_cast<std::uint64_t>(seed)), steering_(steering) {}

  /// From `low` to `high`, both included. The standard distributions differ between libraries.
  Index between(Index low, Index high) {
    return low + static_cast<Index>(next() % static_cast<std::uint64_t>(high - low + 1));
  }
  int below(int n) { return static_cast<int>(between(0, n - 1)); }
  bool one_in(int n) { return below(n) == 0; }
  float uniform(double low, double high) {
    return static_cast<float>(low + (high - low) * std::ldexp(static_cast<double>(next() >> 11), -53));
  }
  Bits bits() { return static_cast<Bits>(next()); }

  template <class Range>
  auto pick(const Range& choices) {
    return choices[static_cast<std::size_t>(below(static_cast<int>(std::size(choices))))];
  }

  std::vector<float> floats(Index n, double low, double high) {
    std::vector<float> values(static_cast<std::size_t>(n));
    for (float& value : values) value = uniform(low, high);
    return values;
  }

  DataType type() { return pick(specs).type; }

  Dims order(int rank) {
    std::vector<int> axes(static_cast<std::size_t>(rank));
    std::iota(axes.begin(), axes.end(), 0);
    for (int i = 1; i < rank; ++i)
      std::swap(axes[static_cast<std::size_t>(i)], axes[static_cast<std::size_t>(below(i + 1))]);
    return axes;
  }

  /// Extents around the lengths where the kernels change their method, with a product of at most `limit`.
  Shape shape(int rank, Index limit) {
    static constexpr std::array<Index, 20> extents = {1,  1,  2,  3,  3,  4,   5,   7,   8,   15,
                                                      16, 17, 32, 33, 67, 128, 131, 385, 769, 1600};
    std::vector<Index> result(static_cast<std::size_t>(rank));
    for (const Index axis : order(rank)) {
      Index extent = pick(extents);
      if (extent > limit) extent = between(1, std::min<Index>(limit, 6));
      result[static_cast<std::size_t>(axis)] = extent;
      limit /= extent;
    }
    return result;
  }

  /// Dense half of the time. Otherwise with gaps, or with the axes in another order, or both.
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
    }
    const double value = pick(std::array{0.0, 2.5, -2.5, 2.7, 300.0, -1e12, 16777217.0, std::nan("")});
    result.fill = one_in(2) ? Fill::stored(value) : Fill::real(value);
    return result;
  }

  float hard_scale() {
    static constexpr std::array special = {1.0f, 0.5f, 0.1f, 0.3f, 1.0f / 255, 7.87402e-40f, 1e-38f, 1e-45f, 3e38f};
    return one_in(4) ? pick(special) : std::exp2(uniform(-12, 6));
  }

  /// Per tensor or along any axis. With `usable_range`, the codes cover about -range..range.
  Parameters parameters(DataType type, const Shape& shape, double usable_range = 0) {
    if (!spec_of(type).quantized()) return {};
    return filled({{}, {}, shape.rank() > 0 && one_in(2) ? below(shape.rank()) : -1}, spec_of(type), shape,
                  usable_range);
  }

  /// Of any kind: blocked ones, f16 scales, and scales for the small floats too.
  Parameters any_parameters(DataType type, const Shape& shape, double usable_range = 0) {
    const Spec& spec = spec_of(type);
    if (!spec.takes_scale()) return {};
    Parameters result{{}, {}, shape.rank() > 0 && !one_in(3) ? below(shape.rank()) : -1};
    if (result.axis >= 0 && one_in(2)) result.block_size = pick(std::array<Index, 6>{1, 2, 3, 32, 200, 5000});
    result = filled(result, spec, shape, usable_range);
    if (result.axis >= 0 && one_in(3)) {
      for (float& scale : result.scales) {
        result.f16_scales.push_back(static_cast<std::uint16_t>(std::clamp<Bits>(nearest_half(scale, 10), 1, 0x7bff)));
        scale = exact_f16_value(result.f16_scales.back());
      }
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
    constexpr float inf = std::numeric_limits<float>::infinity();
    static constexpr std::array special = {0.0f,
                                           -0.0f,
                                           inf,
                                           -inf,
                                           3e9f,
                                           -3e9f,
                                           1e-45f,
                                           1e-38f,
                                           3.4e38f,
                                           65504.f,
                                           65520.0f,
                                           0.49999997f,
                                           0x1p-25f,
                                           8388609.0f,
                                           2049.f,
                                           0x1p31f,
                                           -0x1p31f,
                                           4194305.5f,
                                           std::numeric_limits<float>::quiet_NaN()};
    if (one_in(8)) return pick(special) * (one_in(2) ? affine.scale : 1.0f);
    if (one_in(8)) return std::bit_cast<float>(bits());
    float value = 0;
    if (spec.quantized()) {
      const double near = pick(std::array<double, 4>{spec.lowest, spec.highest, 1.0 * affine.zero_point,
                                                     uniform(spec.lowest, spec.highest)});
      const double steps = std::floor(near) - affine.zero_point + static_cast<double>(between(-9, 9)) / 2;
      value = static_cast<float>(steps * static_cast<double>(affine.scale));
    } else if (spec.bytes == 1) {  // Halfway between two codes.
      const auto code = static_cast<Bits>(between(0, (1 << spec.bits) - 2));
      value = (exact_decode(spec.type, code, affine) + exact_decode(spec.type, code + 1, affine)) / 2;
    } else {  // Few enough mantissa bits to be a tie for f16 or bf16.
      value = std::ldexp(static_cast<float>(between(-4096, 4096) >> (3 * below(2))), below(44) - 37);
    }
    return one_in(2) ? value : std::nextafter(value, one_in(2) ? inf : -inf);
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

  std::uint64_t next() {
    if (steering_.empty()) return engine_();
    const std::uint64_t byte = steering_.front();
    steering_ = steering_.subspan(1);
    return byte << 56 | byte;
  }

  std::mt19937_64 engine_;
  std::span<const std::uint8_t> steering_;
};

/// Runs `trial(random)` many times. A failure names the seed that repeats it as the first trial.
template <class Trial>
void for_trials(int count, const Trial& trial) {
  const int first = from_environment("QKERN_TEST_SEED", 0);
  for (int seed = first; seed < first + count * from_environment("QKERN_TEST_EFFORT", 1); ++seed) {
    INFO("QKERN_TEST_SEED=", seed);
    Random random(seed);
    trial(random);
  }
}

}  // namespace qkern::test
