#pragma once

#include <qkern/kernels/pad/reference.hpp>

#include <algorithm>
#include <vector>

namespace qkern::inline QKERN_ISA::detail {

/// Where each index along an axis comes from, after any number of pads, crops and selections: the source, or a border.
class IndexMap {
 public:
  static constexpr int no_fill = -1;

  /// Indices from `first` that read `source`, `source + direction` and so on, or else hold border number `fill`.
  struct Run {
    Index first = 0;
    Index length = 1;
    Index source = 0;
    Index direction = 1;
    int fill = no_fill;
  };

  IndexMap() = default;
  explicit IndexMap(Index extent) : runs_{{.length = extent}} {}

  [[nodiscard]] Index extent() const { return runs_.empty() ? 0 : runs_.back().first + runs_.back().length; }
  [[nodiscard]] bool is_shift() const {
    return runs_.size() == 1 && runs_[0].fill == no_fill && runs_[0].direction == 1;
  }
  /// Whether each run is a border or reads consecutive indices.
  [[nodiscard]] bool goes_forward() const {
    return std::all_of(runs_.begin(), runs_.end(),
                       [](const Run& run) { return run.direction == (run.fill == no_fill ? 1 : 0); });
  }

  /// The rest of the run that holds `index`, cut to `limit` indices.
  [[nodiscard]] Run from(Index index, Index limit = 1) const {
    const auto precedes = [](Index i, const Run& run) { return i < run.first; };
    const Run& run = *(std::upper_bound(runs_.begin(), runs_.end(), index, precedes) - 1);
    const Index skipped = index - run.first;
    return {index, std::min(limit, run.length - skipped), run.source + skipped * run.direction, run.direction,
            run.fill};
  }

  /// This map after a pad, whose constant border is number `fill`.
  [[nodiscard]] IndexMap padded(const PadAxis& axis, int fill) const {
    IndexMap result;
    const auto border = [&](Index first, Index count) {
      if (axis.mode == PadMode::Constant) return result.append({.length = count, .direction = 0, .fill = fill});
      for (Index i = first; i < first + count; ++i) result.append(from(axis.source(i)));
    };
    border(0, axis.before);
    for (Index done = 0; done < axis.kept; done = result.extent() - axis.before) {
      result.append(from(axis.cropped + done, axis.kept - done));
    }
    border(axis.before + axis.kept, axis.after);
    return result;
  }

  [[nodiscard]] IndexMap selected(const Dims& indices) const {
    IndexMap result;
    for (const Index index : indices) result.append(from(index));
    return result;
  }

 private:
  void append(Run run) {
    if (run.length == 0) return;
    if (!runs_.empty() && runs_.back().fill == run.fill) {
      Run& last = runs_.back();
      const Index direction = run.source - (last.source + (last.length - 1) * last.direction);
      if (direction >= -1 && direction <= 1 && (last.length == 1 || last.direction == direction) &&
          (run.length == 1 || run.direction == direction)) {
        last.direction = direction;
        last.length += run.length;
        return;
      }
    }
    run.first = extent();
    runs_.push_back(run);
  }

  std::vector<Run> runs_;
};

}  // namespace qkern::inline QKERN_ISA::detail
