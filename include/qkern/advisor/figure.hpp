#pragma once

#include <qkern/core/abi.hpp>

#include <cmath>
#include <limits>
#include <string>
#include <utility>

namespace qkern::inline QKERN_ISA::advisor {

/// A number that may not be known. What was not measured is never 0.
struct Figure {
  double value = std::numeric_limits<double>::quiet_NaN();  ///< NaN if it is unavailable.
  std::string reason = "it was not measured";               ///< Why it is unavailable, or "".

  /// Whether there is a value.
  [[nodiscard]] bool is_available() const { return reason.empty(); }
};

/// A figure before and after a change. Less is better.
struct Change {
  Figure original{};     ///< Before.
  Figure optimized{};    ///< After.
  Figure improvement{};  ///< `1 - optimized / original`, so it is negative for a loss.
};

/// How far some real values are from those that they stand for.
struct Distortion {
  double sqnr_db = 0;    ///< `10 log10(signal power / error power)`. Infinite if they are the same.
  double max_error = 0;  ///< The largest difference.
};

namespace detail {

inline Figure known(double value) { return {value, ""}; }
inline Figure unavailable(std::string reason) { return {.reason = std::move(reason)}; }

inline Change change(const Figure& original, const Figure& optimized) {
  if (!original.is_available()) return {original, optimized, original};
  if (!optimized.is_available()) return {original, optimized, optimized};
  return {original, optimized, known(1 - optimized.value / original.value)};
}

/// Sums a `Distortion` over any number of tensors.
class DistortionSum {
 public:
  void add(float original, float changed) {
    const auto real = static_cast<double>(original);
    const double error = std::fabs(static_cast<double>(changed) - real);
    signal_ += real * real;
    noise_ += error * error;
    if (error > largest_) largest_ = error;
  }

  [[nodiscard]] Distortion error() const {
    return {noise_ == 0 ? HUGE_VAL : 10 * std::log10(signal_ / noise_), largest_};
  }

 private:
  double signal_ = 0;
  double noise_ = 0;
  double largest_ = 0;
};

}  // namespace detail

}  // namespace qkern::inline QKERN_ISA::advisor
