// Copies between a *series*, which is some evenly spaced runs with any stride, and a dense array.
#pragma once

#include <qkern/engine/copy/loops.hpp>
#include <qkern/engine/copy/pixel_shuffler.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// How the runs of a series lie in memory, in elements.
struct SeriesLayout {
  Index size;  // Of an element, in bytes.
  Index length;
  Index stride;  // Within a run.
  Index pitch;   // From run to run.
};

/// Each call takes `count` elements of each of some runs. Only a single run may be less than whole.
class SeriesCopier {
 public:
  SeriesCopier(const SeriesLayout& series, Target target, bool may_shuffle)
      : series_(series), target_(target), runs_are_pixels_(series.length * series.size <= segment_bytes) {
    if (!may_shuffle || (!runs_are_pixels_ && series.stride == 1)) return;
    shuffler_ = {runs_are_pixels_ ? SpacedPixels{series.size, series.pitch, series.length, series.stride}
                                  : SpacedPixels{series.size, series.stride, 1, 0},
                 target};
  }

  /// Whether `gather` would use the shuffler.
  [[nodiscard]] bool shuffles(Index count, Index runs) const {
    return shuffler_.takes(runs_are_pixels_ ? runs : count);
  }

  QKERN_NOINLINE void gather(Index count, Index runs, std::byte* to, const std::byte* from) const {
    const Index size = series_.size;
    if (!shuffles(count, runs))
      return copy(to, from, {count, series_.stride * size, size}, {runs, series_.pitch * size, count * size});
    if (runs_are_pixels_) return shuffler_(runs, to, from);
    for (Index k = 0; k < runs; ++k) shuffler_(count, to + k * count * size, from + k * series_.pitch * size);
  }

  void scatter(Index count, Index runs, std::byte* to, const std::byte* from) const {
    const Index size = series_.size;
    copy(to, from, {count, size, series_.stride * size}, {runs, count * size, series_.pitch * size});
  }

 private:
  /// The strides are in bytes.
  QKERN_NOINLINE void copy(std::byte* to, const std::byte* from, const CopyAxis& run, const CopyAxis& runs) const {
    const Index bytes = run.count * series_.size;
    if (series_.stride != 1) {
      const bool goes_across = is_faster_across(run.count, runs.count);
      short_loop_on(target_, series_.size)(to, from, goes_across ? runs : run, goes_across ? run : runs, series_.size);
    } else if (bytes <= short_run_bytes) {
      short_loop_on(target_, bytes)(to, from, runs, CopyNest::once, bytes);
    } else {
      copy_loop_on(target_)(to, from, runs, bytes, false);
    }
  }

  SeriesLayout series_;
  Target target_;
  bool runs_are_pixels_;
  PixelShuffler shuffler_;
};

}  // namespace qkern::inline QKERN_ISA::detail
