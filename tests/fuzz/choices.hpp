// Turns a fuzzer's bytes into arguments, and reports what it finds.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>
#include <qkern/core/context.hpp>
#include <qkern/engine/tensor.hpp>
#include <qkern/formats/names.hpp>
#include <qkern/testing/generator.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <limits>

namespace qkern::fuzz {

/// Ends the run as a crash, so that libFuzzer keeps the input.
template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::cerr.precision(9);
  ((std::cerr << "FAILED: ") << ... << parts) << '\n';
  std::abort();
}

/// Whether a choice may be one that a kernel should refuse.
enum class Arguments : bool { Valid, Any };

/// The bytes steer each decision. Bulk data comes from a generator that they seed, which keeps inputs short.
class Choices {
 public:
  Choices(const std::uint8_t* data, std::size_t size, Arguments arguments = Arguments::Valid)
      : bytes_(data, size), generator_(bytes_.ConsumeIntegral<std::uint16_t>()), arguments_(arguments) {}

  testing::Generator& generator() { return generator_; }
  /// Whether every choice so far was valid.
  [[nodiscard]] bool all_valid() const { return all_valid_; }

  Index between(Index low, Index high) { return bytes_.ConsumeIntegralInRange(low, high); }
  int below(int n) { return static_cast<int>(between(0, n - 1)); }
  bool one_in(int n) { return below(n) == n - 1; }
  std::uint32_t bits() { return bytes_.ConsumeIntegral<std::uint32_t>(); }
  float any_float() { return std::bit_cast<float>(bits()); }

  template <class Range>
  auto pick(const Range& choices) {
    return choices[static_cast<std::size_t>(between(0, std::ssize(choices) - 1))];
  }

  DataType type() { return pick(all_data_types); }

  /// A type of integer codes.
  DataType quantized_type() {
    auto index = static_cast<std::size_t>(type());
    while (!detail::facts_for(all_data_types[index]).quantized) index = (index + 1) % all_data_types.size();
    return all_data_types[index];
  }

  /// An enumerator up to `last`.
  template <class Enum>
  Enum up_to(Enum last) {
    return static_cast<Enum>(spoiled(between(0, static_cast<Index>(last))));
  }

  /// Any mix of mechanisms, but rescaling through f32.
  Rounding rounding() {
    return {.scaling = up_to(Scaling::Reciprocal),
            .ties = up_to(Ties::AwayFromZero),
            .overflow = up_to(Overflow::SaturateE4M3FN),
            .exponent = up_to(ExponentRounding::Down)};
  }

  /// An axis as a descriptor gives it: counted from either end.
  int spelled(int axis, const Shape& shape) {
    return static_cast<int>(spoiled(Index{one_in(2) ? axis - shape.rank() : axis}));
  }
  int axis(const Shape& shape) { return spelled(below(shape.rank()), shape); }

  /// Whether to spoil the next argument. It is rare, so that a call gets past the other checks.
  bool spoils() {
    if (arguments_ == Arguments::Valid || below(256) < 250) return false;
    all_valid_ = false;
    return true;
  }

  Index spoiled(Index valid) {
    if (!spoils()) return valid;
    if (one_in(2)) return static_cast<Index>(static_cast<std::uint64_t>(valid) + bits() % 7 - 3);
    const auto power = std::uint64_t{1} << below(64);
    return static_cast<Index>(pick(std::array{power, power - 1, 0 - power, std::uint64_t{0}}));
  }

  float spoiled(float valid) {
    if (!spoils()) return valid;
    using Limits = std::numeric_limits<float>;
    return pick(std::array{0.0f, -valid, Limits::infinity(), Limits::quiet_NaN(), Limits::max(), 1e-45f, any_float()});
  }

  Dims spoiled(const Dims& valid) {
    Dims result;
    const Index rank = spoils() ? between(0, max_rank + 1) : valid.rank();
    for (int axis = 0; axis < rank; ++axis) result.push_back(spoiled(axis < valid.rank() ? valid[axis] : 1));
    return result;
  }

  /// The length of an array, which stays small enough to allocate.
  std::size_t spoiled_length(Index valid) {
    return static_cast<std::size_t>(spoils() ? pick(std::array{valid + 1, valid / 2, Index{0}, Index{1}}) : valid);
  }

 private:
  FuzzedDataProvider bytes_;
  testing::Generator generator_;
  Arguments arguments_;
  bool all_valid_ = true;
};

}  // namespace qkern::fuzz
