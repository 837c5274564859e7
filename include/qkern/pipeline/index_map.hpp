#pragma once

#include <qkern/engine/checks.hpp>
#include <qkern/engine/stage.hpp>
#include <qkern/pipeline/list.hpp>

#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// Where each index along an axis comes from, after any number of stages: the source, or a border.
class IndexMap {
 public:
  static constexpr Index no_fill = -1;

  /// Indices from `first` that read `source`, `source + direction` and so on, or else hold border number `fill`.
  struct Run {
    Index first = 0;
    Index length = 1;
    Index source = 0;
    Index direction = 1;
    Index fill = no_fill;
  };

  IndexMap() = default;
  IndexMap(PlanMemory& memory, Index extent) { append(memory, {.length = extent}); }

  [[nodiscard]] Index extent() const { return runs_.empty() ? 0 : runs_.back().first + runs_.back().length; }
  [[nodiscard]] std::span<const Run> runs() const { return {runs_.begin(), runs_.end()}; }
  [[nodiscard]] bool is_shift() const {
    return runs_.size() == 1 && runs_[0].fill == no_fill && runs_[0].direction == 1;
  }

  /// Whether each run is a border or reads consecutive indices.
  [[nodiscard]] bool goes_forward() const {
    bool is_forward = true;
    for (const Run& run : runs_) is_forward = is_forward && run.direction == (run.fill == no_fill ? 1 : 0);
    return is_forward;
  }

  /// The least index that is read, and how many there are up to the greatest. With only borders, it gives index 0.
  [[nodiscard]] QKERN_COLD AxisRun reach() const {
    Index least = max_elements;
    Index greatest = 0;
    for (const Run& run : runs_) {
      if (run.fill != no_fill) continue;
      const Index last = run.source + (run.length - 1) * run.direction;
      least = lesser(least, lesser(run.source, last));
      greatest = larger(greatest, larger(run.source, last));
    }
    return least > greatest ? AxisRun{1, 0} : AxisRun{greatest - least + 1, least};
  }

  /// The rest of the run that holds `index`, cut to `limit` indices.
  [[nodiscard]] QKERN_NOINLINE Run from(Index index, Index limit = 1) const {
    Index low = 0;  // By bisection, the last run that starts at `index` or before.
    for (Index high = runs_.size(); high - low > 1;) {
      const Index middle = (low + high) / 2;
      (runs_[middle].first <= index ? low : high) = middle;
    }
    const Run& run = runs_[low];
    const Index skipped = index - run.first;
    return {index, lesser(limit, run.length - skipped), run.source + skipped * run.direction, run.direction, run.fill};
  }

  /// This map and then a stage's, whose border is number `fill`.
  [[nodiscard]] IndexMap then(PlanMemory& memory, Index new_extent, const AxisMap& map, Index fill) const {
    IndexMap result;
    while (result.extent() < new_extent) {
      const AxisRun run = map.run_at(result.extent());
      result.append(memory, run.source == AxisRun::border ? Run{.length = run.length, .direction = 0, .fill = fill}
                                                          : from(run.source, run.length));
    }
    return result;
  }

 private:
  /// Joins the run to the last one if it continues that.
  QKERN_NOINLINE void append(PlanMemory& memory, Run run) {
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
    runs_.push_back(memory, run);
  }

  List<Run> runs_;
};

}  // namespace qkern::inline QKERN_ISA::detail
