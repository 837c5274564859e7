// Layer, instance, group, batch, RMS, L1 and L2 normalization are all `(x - mean) * factor * gamma + beta`.
// They differ in their groups, and in how a group gets its mean and factor.
#pragma once

#include <qkern/engine/groups/grouping.hpp>

#include <cmath>
#include <cstdint>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// How a group gets its mean and factor.
enum class NormKind : std::uint8_t {
  Measured,  // From its mean and variance.
  Given,     // From the caller's mean and variance.
  Rms,       // This and the next two have a mean of 0, and no beta.
  L1,
  L2,
};

constexpr bool is_centred(NormKind kind) { return kind == NormKind::Measured || kind == NormKind::Given; }

struct GroupStatistics {
  double mean;
  double factor;
};

/// Any of the descriptors, for one shape. Each array that is read holds none, one for all, or one each.
struct Normalization {
  Grouping grouping;
  double epsilon;  // For L1 and L2, the least value of the sum.
  std::span<const float> gamma{};
  std::span<const float> beta{};
  Index parameter_count = 1;  // Gamma and beta are indexed by `position / parameter_stride % parameter_count`.
  Index parameter_stride = 1;
  std::span<const float> given_means{};
  std::span<const float> given_variances{};
  std::span<float> kept_means{};  // Where each group's statistics go, if anywhere.
  std::span<float> kept_factors{};

  /// The factor of a group with this sum: of the squared deviations from the mean, or for L1 of the magnitudes.
  [[nodiscard]] double factor(NormKind kind, double sum) const {
    if (kind != NormKind::L1 && kind != NormKind::L2) {
      return inverse_stddev(sum / static_cast<double>(grouping.size()));
    }
    const double floored = sum < epsilon ? epsilon : sum;  // In this order, so that NaN stays.
    if (floored == 0) return 0;
    return 1 / (kind == NormKind::L1 ? floored : std::sqrt(floored));
  }

  [[nodiscard]] GroupStatistics given(Index group) const {
    return {value_at(given_means, group, 0), inverse_stddev(value_at(given_variances, group, 1))};
  }

  void keep(Index group, const GroupStatistics& statistics) const {
    if (!kept_means.empty()) kept_means[to_size(group)] = static_cast<float>(statistics.mean);
    if (!kept_factors.empty()) kept_factors[to_size(group)] = static_cast<float>(statistics.factor);
  }

  static double value_at(std::span<const float> values, Index i, double absent) {
    return values.empty() ? absent : static_cast<double>(values[values.size() == 1 ? 0 : to_size(i)]);
  }

 private:
  [[nodiscard]] double inverse_stddev(double variance) const { return 1 / std::sqrt(variance + epsilon); }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

/// The statistics of a group, in f64.
inline GroupStatistics statistics_of(NormKind kind, const Input& in, const Normalization& norm, Index group) {
  if (kind == NormKind::Given) return norm.given(group);
  double mean = 0;
  if (kind == NormKind::Measured) {
    for_each_member(in, norm.grouping, group, [&](Index, double x) { mean += x; });
    mean /= static_cast<double>(norm.grouping.size());
  }
  double sum = 0;
  for_each_member(in, norm.grouping, group,
                  [&](Index, double x) { sum += kind == NormKind::L1 ? std::fabs(x) : (x - mean) * (x - mean); });
  return {mean, norm.factor(kind, sum)};
}

/// Normalizes `count` groups from `first` on.
inline void normalize(NormKind kind, const Input& in, const Output& out, const Normalization& norm, Index first,
                      Index count) {
  for (Index group = first; group < first + count; ++group) {
    const GroupStatistics statistics = statistics_of(kind, in, norm, group);
    norm.keep(group, statistics);
    for_each_member(in, norm.grouping, group, [&](Index position, double x) {
      const Index i = position / norm.parameter_stride % norm.parameter_count;
      const double scaled = (x - statistics.mean) * statistics.factor * Normalization::value_at(norm.gamma, i, 1);
      store_member(out, position, is_centred(kind) ? scaled + Normalization::value_at(norm.beta, i, 0) : scaled);
    });
  }
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
