// A resize between pixel centres, in real numbers.
#pragma once

#include "support/frames.hpp"

#include <map>
#include <numbers>

namespace qkern::test {

inline double exact_curve(const Resize& how, double x) {
  const double a = how.resampling.cubic_a;
  const auto sinc = [](double t) { return t == 0 ? 1 : std::sin(std::numbers::pi * t) / (std::numbers::pi * t); };
  if (how.interpolation == Interpolation::Bilinear) return std::max(1 - x, 0.0);
  if (how.interpolation == Interpolation::Lanczos) return x < 3 ? sinc(x) * sinc(x / 3) : 0;
  return x < 1 ? (a + 2) * x * x * x - (a + 3) * x * x + 1 : x < 2 ? a * (x - 1) * (x - 2) * (x - 2) : 0;
}

/// For each output index, the weight of each input index that has one.
inline std::vector<std::map<Index, double>> exact_weights(const Resize& how, Index in, Index out) {
  const double ratio = double(in) / double(out);
  const double stretch = how.resampling.antialias ? std::max(ratio, 1.0) : 1;
  std::vector<std::map<Index, double>> all(static_cast<std::size_t>(out));
  for (Index i = 0; i < out; ++i) {
    const double position = (double(i) + 0.5) * ratio - 0.5;
    double total = 0;
    for (auto x = Index(position - 3 * stretch - 1); double(x) < position + 3 * stretch; ++x) {
      const double weight = exact_curve(how, std::abs(double(x) - position) / stretch);
      if (weight == 0 || (how.resampling.excludes_outside && (x < 0 || x >= in))) continue;
      all[std::size_t(i)][std::clamp<Index>(x, 0, in - 1)] += weight;
      total += weight;
    }
    for (auto& [x, weight] : all[std::size_t(i)]) weight /= total;
  }
  return all;
}

struct ExactResize {
  std::vector<double> values;
  std::vector<double> bounds;  // As docs/images.md states them, before the result is rounded to its type.
};

inline ExactResize exact_resize(const Tensor& in, const Frames& from, const Frames& to, const Resize& how) {
  const auto rows = exact_weights(how, from.height, to.height);
  const auto columns = exact_weights(how, from.width, to.width);
  const std::vector<double> reals = in.reals();
  ExactResize result;
  result.values = to.map([&](PixelPlace at) {
    double sum = 0;
    double largest = 0;
    for (const auto& [y, down] : rows[std::size_t(at.y)]) {
      for (const auto& [x, across] : columns[std::size_t(at.x)]) {
        const double value = reals[from.position(at.image, y, x, at.channel)];
        sum += down * across * value;
        largest = std::max(largest, std::abs(value));
      }
    }
    result.bounds.push_back(double(rows[std::size_t(at.y)].size() + columns[std::size_t(at.x)].size() + 2) * 0x1p-22 *
                            largest);
    return sum;
  });
  return result;
}

}  // namespace qkern::test
