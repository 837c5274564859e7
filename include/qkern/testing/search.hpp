// Searches hard inputs for one that breaks a property.
#pragma once

#include <qkern/engine/tensor.hpp>
#include <qkern/testing/generator.hpp>
#include <qkern/testing/shrink.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace qkern::inline QKERN_ISA::testing {

/// What to search.
struct Options {
  Rounding rounding{};             ///< The rule that the kernel should follow.
  std::uint64_t seed = 0;          ///< The same seed repeats the same search.
  int trials = 500;                ///< How many cases to try. At least 1.
  Index max_length = 200;          ///< The most values in a case. At least 1.
  bool finite_only = false;        ///< Leaves out NaN and the infinities.
  std::optional<Affine> affine{};  ///< Fixed parameters, for a kernel that has them built in.
};

/// The outcome of a search.
struct [[nodiscard]] Report {
  std::optional<Case> failure{};  ///< The smallest failing case that was found.
  std::string message{};          ///< That case and what went wrong, on one line. Empty if there is none.

  /// Whether every case passed.
  [[nodiscard]] bool ok() const { return !failure.has_value(); }
};

/// Says what is wrong for a case, or gives "" if nothing is. It must give the same answer each time.
using Property = std::function<std::string(const Case&)>;

}  // namespace qkern::inline QKERN_ISA::testing

namespace qkern::inline QKERN_ISA::detail {

inline std::string describe(const testing::Case& input, const TypeFacts& type) {
  std::string text = "for {";
  for (const float& value : input.values) {
    text.append(&value == input.values.data() ? "" : ", ").append(shortest_text(value));
  }
  text.append("}");
  if (!type.takes_scale) return text;
  return text.append(" at scale ")
      .append(shortest_text(input.affine.scale))
      .append(" and zero point ")
      .append(std::to_string(input.affine.zero_point));
}

inline bool is_allowed(const testing::Case& input, const TypeFacts& type, const testing::Options& options) {
  const Affine affine = input.affine;
  const auto finite = [](float value) { return is_finite(value); };
  if (options.finite_only && !std::all_of(input.values.begin(), input.values.end(), finite)) return false;
  if (!type.takes_scale) return affine == Affine{};
  return affine == options.affine.value_or(affine) && is_finite(affine.scale) && affine.scale > 0 &&
         type.lowest <= affine.zero_point && affine.zero_point <= type.highest;
}

inline testing::Case hard_case(testing::Generator& generator, const TypeFacts& type, const testing::Options& options) {
  const CodeRange codes{type.lowest, type.highest};
  testing::Case input;
  if (type.takes_scale) input.affine = options.affine.value_or(Affine{generator.scale(), generator.zero_point(codes)});
  const Index length =
      generator.one_in(4) ? generator.between(1, options.max_length) : generator.extent(options.max_length);
  while (std::ssize(input.values) < length) {
    const float value = type.quantized ? generator.real(codes, input.affine) : generator.real() * input.affine.scale;
    if (!options.finite_only || is_finite(value)) input.values.push_back(value);
  }
  return input;
}

inline testing::Report search(const TypeFacts& type, const testing::Property& property,
                              const testing::Options& options) {
  if (options.trials < 1 || options.max_length < 1) {
    throw std::invalid_argument("qkern::testing: trials and max_length must be at least 1");
  }
  if (options.affine && !is_allowed({.affine = *options.affine}, type, options)) {
    throw std::invalid_argument(std::string("qkern::testing: affine is not valid for ") + type.name);
  }
  const auto fails = [&](const testing::Case& input) {
    return is_allowed(input, type, options) && !property(input).empty();
  };
  testing::Generator generator(options.seed);
  for (int trial = 0; trial < options.trials; ++trial) {
    testing::Case input = hard_case(generator, type, options);
    if (!fails(input)) continue;
    input = Shrinker(std::move(input), fails).shrink();
    return {input, describe(input, type) + ": " + property(input)};
  }
  return {};
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::testing {

/// Tries a property of your own on inputs that are hard for `Type`, and shrinks the first that fails.
/// Options that are not valid throw `std::invalid_argument`.
template <DataType Type>
Report check_property(const Property& property, const Options& options = {}) {
  return detail::search(detail::facts_of<Codec<Type>>, property, options);
}

}  // namespace qkern::inline QKERN_ISA::testing
