// Turns a failing case into the simplest that can be found.
#pragma once

#include <qkern/core/float_bits.hpp>
#include <qkern/core/quantization.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::testing {

/// One input to a property.
struct Case {
  std::vector<float> values{};  ///< At least one.
  Affine affine{};              ///< The default, for a type that takes no scale.
};

}  // namespace qkern::inline QKERN_ISA::testing

namespace qkern::inline QKERN_ISA::detail {

/// The shortest text that reads back as `value`.
inline std::string shortest_text(float value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

inline float with_digits(float value, int digits) {
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::general, digits).ptr;
  std::from_chars(text.data(), end, value);
  return value;
}

/// A greedy search. It takes a candidate only if it is strictly simpler and still fails, so it ends.
class Shrinker {
 public:
  using Case = testing::Case;

  /// `fails` must be false for parameters that are not allowed.
  Shrinker(Case failing, std::function<bool(const Case&)> fails)
      : best_(std::move(failing)), fails_(std::move(fails)) {}

  Case shrink() && {
    for (Cost before{}; before != cost(best_);) {
      before = cost(best_);
      drop_values();
      simplify_values();
      simplify_parameters();
      if (before == cost(best_)) try_small_ties();
    }
    return std::move(best_);
  }

 private:
  /// Fewer values come first, then plainer parameters, then values that are shorter to write, then smaller ones.
  using Cost = std::tuple<std::size_t, std::int64_t, std::size_t, std::int64_t, std::size_t, std::uint64_t>;

  static constexpr std::array plain_scales = {1.0f, 2.0f, 0.5f, 0.1f, 0.2f, 0.3f};

  static Cost cost(const Case& input) {
    std::size_t characters = 0;
    std::uint64_t magnitude = 0;
    for (const float value : input.values) {
      characters += shortest_text(value).size();
      magnitude += magnitude_bits(value);
    }
    const float scale = input.affine.scale;
    return {input.values.size(),
            std::abs(std::int64_t{input.affine.zero_point}),
            shortest_text(scale).size(),
            std::abs(std::int64_t{bits_of(scale)} - bits_of(1.0f)),
            characters,
            magnitude};
  }

  bool consider(const Case& candidate) {
    if (cost(candidate) >= cost(best_) || !fails_(candidate)) return false;
    best_ = candidate;
    return true;
  }

  /// Cuts out runs of halving length.
  void drop_values() {
    for (std::ptrdiff_t run = std::ssize(best_.values) / 2; run > 0; run /= 2) {
      for (std::ptrdiff_t first = 0; first + run <= std::ssize(best_.values) && run < std::ssize(best_.values);) {
        Case candidate = best_;
        candidate.values.erase(candidate.values.begin() + first, candidate.values.begin() + first + run);
        if (!consider(candidate)) first += run;
      }
    }
  }

  void simplify_values() {
    for (const float plain : {0.0f, 1.0f}) consider({std::vector(best_.values.size(), plain), best_.affine});
    for (std::size_t i = 0; i < best_.values.size(); ++i) {
      const auto replace = [&](float value) {
        if (bits_of(value) == bits_of(best_.values[i])) return false;
        Case candidate = best_;
        candidate.values[i] = value;
        return consider(candidate);
      };
      if (bits_of(best_.values[i]) == 0 || replace(0) || replace(1) || replace(-best_.values[i])) continue;
      const float value = best_.values[i];
      // Ever smaller moves towards zero close in on the threshold where the failure starts.
      for (const float factor : {1e-9f, 0.001f, 0.1f, 0.5f, 0.75f, 0.9f, 0.97f, 0.99f, 0.997f, 0.999f, 1.0f}) {
        for (int digits = 1; digits < 9; ++digits) replace(with_digits(value * factor, digits));
      }
      replace(value - std::trunc(value));
    }
  }

  void simplify_parameters() {
    const std::int32_t zero_point = best_.affine.zero_point;
    for (const std::int32_t plainer : {0, zero_point / 2, zero_point - zero_point / 8}) {
      move_to({best_.affine.scale, plainer});
    }
    for (const float scale : plain_scales) move_to({scale, best_.affine.zero_point});
    for (int digits = 1; digits < 9; ++digits) {
      move_to({with_digits(best_.affine.scale, digits), best_.affine.zero_point});
    }
  }

  /// Tries other parameters with the same values, then with the same steps from zero, then with the same codes.
  void move_to(Affine affine) {
    if (consider({best_.values, affine})) return;
    for (const double shift : {0.0, static_cast<double>(best_.affine.zero_point) - affine.zero_point}) {
      Case candidate{best_.values, affine};
      for (float& value : candidate.values) {
        const double steps = static_cast<double>(value) / static_cast<double>(best_.affine.scale) + shift;
        value = static_cast<float>(steps * static_cast<double>(affine.scale));
      }
      if (consider(candidate)) return;
    }
  }

  /// A fault in the last bit survives no gradual change, so look for it afresh among the plainest ties.
  void try_small_ties() {
    if (best_.values.size() > 1) return;
    for (const float scale : plain_scales) {
      for (int half_steps = -63; half_steps <= 63; half_steps += 2) {
        const float tie = with_digits(static_cast<float>(half_steps) * scale / 2, 6);
        for (const float value : {tie, std::nextafter(tie, 0.0f), std::nextafter(tie, 2 * tie)}) {
          consider({{value}, {scale, 0}});
        }
      }
    }
  }

  Case best_;
  std::function<bool(const Case&)> fails_;
};

}  // namespace qkern::inline QKERN_ISA::detail
