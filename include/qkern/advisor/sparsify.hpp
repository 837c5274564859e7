// Pruning and clustering, on the codes of one int8 tensor.
#pragma once

#include <qkern/core/dims.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <span>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// Sets at least that share of the codes to `zero`, taking those nearest to it.
inline void prune(std::span<std::int8_t> codes, std::int8_t zero, double share) {
  const auto magnitude = [&](std::int8_t code) { return static_cast<std::size_t>(std::abs(code - zero)); };
  std::array<Index, 256> counts{};
  for (const std::int8_t code : codes) ++counts[magnitude(code)];
  auto wanted = static_cast<Index>(std::ceil(share * static_cast<double>(codes.size())));
  std::size_t threshold = 0;
  while (wanted > counts[threshold]) wanted -= counts[threshold++];

  // Only some codes of the threshold's size go. They are spread evenly, so that no channel bears them all.
  Index owed = 0;
  for (std::int8_t& code : codes) {
    if (magnitude(code) < threshold) code = zero;
    if (magnitude(code) != threshold) continue;
    owed += wanted;
    if (owed < counts[threshold]) continue;
    owed -= counts[threshold];
    code = zero;
  }
}

/// The distinct codes of a tensor in rising order, with running sums that give any run's error at once.
class Histogram {
 public:
  explicit Histogram(std::span<const std::int8_t> codes) {
    std::array<Index, 256> counts{};
    for (const std::int8_t code : codes) ++counts[place_of(code)];
    for (int code = -128; code < 128; ++code) {
      const Index count = counts[place_of(code)];
      if (count == 0) continue;
      codes_.push_back(code);
      const Sums last = sums_.back();
      sums_.push_back({last.count + count, last.total + count * code, last.squares + count * code * code});
    }
  }

  static std::size_t place_of(int code) { return static_cast<std::uint8_t>(code); }

  [[nodiscard]] std::size_t size() const { return codes_.size(); }
  [[nodiscard]] int code(std::size_t index) const { return codes_[index]; }

  /// The nearest code to the mean of a run, which is from `first` up to `end`.
  [[nodiscard]] int mean(std::size_t first, std::size_t end) const {
    const Sums run = over(first, end);
    return static_cast<int>(std::lround(static_cast<double>(run.total) / static_cast<double>(run.count)));
  }

  /// The sum of the squared distances from a run to `center`.
  [[nodiscard]] Index error(std::size_t first, std::size_t end, Index center) const {
    const Sums run = over(first, end);
    return run.squares - 2 * center * run.total + center * center * run.count;
  }

 private:
  struct Sums {
    Index count = 0;
    Index total = 0;
    Index squares = 0;
  };

  [[nodiscard]] Sums over(std::size_t first, std::size_t end) const {
    const Sums& before = sums_[first];
    return {sums_[end].count - before.count, sums_[end].total - before.total, sums_[end].squares - before.squares};
  }

  std::vector<int> codes_;
  std::vector<Sums> sums_ = std::vector<Sums>(1);
};

/// Leaves at most `clusters` distinct codes, with the least squared error. If `kept` is not null, that code stays.
/// In one dimension each cluster is a run of the sorted codes, so dynamic programming finds the best runs exactly.
inline void cluster(std::span<std::int8_t> codes, std::size_t clusters, const std::int8_t* kept) {
  const Histogram histogram(codes);
  const std::size_t size = histogram.size();
  if (size <= clusters) return;
  std::size_t kept_at = 0;
  while (kept_at < size && (kept == nullptr || histogram.code(kept_at) != *kept)) ++kept_at;
  const auto center = [&](std::size_t first, std::size_t end) {
    return first <= kept_at && kept_at < end ? histogram.code(kept_at) : histogram.mean(first, end);
  };

  // least[k][end] is the least error of the codes before `end` in k runs, of which the last begins at start[k][end].
  constexpr Index impossible = std::numeric_limits<Index>::max() / 2;
  std::vector least(clusters + 1, std::vector<Index>(size + 1, impossible));
  std::vector start(clusters + 1, std::vector<std::size_t>(size + 1));
  least[0][0] = 0;
  for (std::size_t end = 1; end <= size; ++end) {
    for (std::size_t first = 0; first < end; ++first) {
      const Index error = histogram.error(first, end, center(first, end));
      for (std::size_t k = 1; k <= std::min(clusters, first + 1); ++k) {
        if (least[k - 1][first] + error >= least[k][end]) continue;
        least[k][end] = least[k - 1][first] + error;
        start[k][end] = first;
      }
    }
  }

  std::array<std::int8_t, 256> replacement{};
  for (std::size_t k = clusters, end = size; k > 0; end = start[k--][end]) {
    for (std::size_t i = start[k][end]; i < end; ++i) {
      replacement[Histogram::place_of(histogram.code(i))] = static_cast<std::int8_t>(center(start[k][end], end));
    }
  }
  for (std::int8_t& code : codes) code = replacement[Histogram::place_of(code)];
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
