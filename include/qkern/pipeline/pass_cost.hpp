// What fusing some stages gains. It saves writing each result and reading it back, but the pass pays for every row, so
// short rows can cost more than that. No output byte depends on these estimates.
#pragma once

#include <qkern/pipeline/pass_order.hpp>

#include <span>

/// Weights, in about half nanoseconds. Most are fitted to choose well for random pipelines on a Zen 3, where fusing at
/// a loss counts four times as much as a missed gain. `benchmarks/run --guards` checks the choices.
namespace qkern::inline QKERN_ISA::detail::cost {

// Of stages that run by themselves.
inline constexpr double kernel_call = 500;
inline constexpr double cached_byte = 0.045;  // Written by one kernel, and read by the next.
inline constexpr double uncached_byte = 0.085;
inline constexpr double kernel_transform = 0.085;  // For each element, and each transform that a pass would need.
inline constexpr double kernel_move = 0.055;       // For each byte, if it would need none.
inline constexpr double strided_element = 0.4;     // Of an input that is not dense, which a pass can read in any order.
inline constexpr double resized_row = 200;         // A kernel finds its weights anew, and works in strips.
inline constexpr double resized_element = 0.02;
inline constexpr double tabled_element = 0.4;  // Where a pass has a table for each channel instead.
inline constexpr double unread_element = 0.5;  // Of a chain's image, which a pass does not make.

// Of a pass.
inline constexpr double turned_element = 0.2;  // A chain turns few rows at a time, which is slower within the cache.
inline constexpr double patch = 200;
inline constexpr double row_run = 75;
inline constexpr double share_after_chain = 0.35;  // Of those two, for rows that have just been made, and are in L1.
inline constexpr double border_run = 12;
inline constexpr double transform_call = 6;
inline constexpr double last_chunk = 10;  // Of a run that is not whole chunks.
inline constexpr double short_run = 30;   // Of less than a chunk, which goes through buffers.
inline constexpr double transformed_element = 0.115;
inline constexpr double copied_byte = 0.07;
inline constexpr double matrix_copy = 8;
inline constexpr double transposed_byte = 0.035;
inline constexpr double spaced_element = 1;  // Copied by itself.
inline constexpr double scattered_run = 2;

}  // namespace qkern::inline QKERN_ISA::detail::cost

namespace qkern::inline QKERN_ISA::detail {

constexpr double times(Index count, double each) { return static_cast<double>(count) * each; }

inline Index bytes_of_dense(const TensorInfo& info) { return bytes_for(info.element_count(), facts_for(info.type)); }
inline bool stays_in_cache(const TensorInfo& info) { return bytes_of_dense(info) < cache_bytes() / 8; }

/// What it takes to hand a tensor from one kernel to the next.
inline double handover_time(const TensorInfo& between) {
  return cost::kernel_call +
         times(bytes_of_dense(between), stays_in_cache(between) ? cost::cached_byte : cost::uncached_byte);
}

/// The work of a stage's own kernel, where a pass needs `transforms` for it. From 8 bits to 8, the kernel needs one.
inline double kernel_time(const TensorInfo& in, const TensorInfo& out, Index transforms) {
  const Index size = facts_for(out.type).bytes;
  if (transforms == 0) return times(out.element_count(), times(size, cost::kernel_move));
  const bool maps_bytes = size == 1 && facts_for(in.type).bytes == 1;
  return times(out.element_count(), times(maps_bytes ? 1 : transforms, cost::kernel_transform));
}

/// What a link of a chain gains on its stage's own kernel.
inline double link_gain(RowUse use, const TensorInfo& in, const TensorInfo& out) {
  if (use == RowUse::Turns) return stays_in_cache(out) ? -times(out.element_count(), cost::turned_element) : 0;
  if (use == RowUse::Passes || use == RowUse::Starts || in.shape == out.shape) return 0;  // It resamples nothing.
  const ImageAxes image = ImageAxes::of(out.shape);
  return times(image.images * image.height, cost::resized_row) + times(out.element_count(), cost::resized_element);
}

/// What a fused pass takes, beyond its chain and one trip through memory.
class PassCost {
 public:
  /// The pass need not be finished.
  PassCost(const FusedPass& pass, const TensorInfo& in, const TensorInfo& out)
      : pass_(pass),
        order_(pass, in, out),
        rows_(order_.across.even_from(0, lesser(order_.rows_per_patch(), order_.across.extent))),
        row_share_(pass.chain().empty() ? 1 : cost::share_after_chain) {}

  [[nodiscard]] QKERN_COLD double time() const {
    const PassAxis& along = order_.along;
    const Index stretch = order_.stretch();
    const IndexMap::Run whole{.length = along.extent};
    double of_patch = cost::patch * row_share_ + scatter_time();
    for (const IndexMap::Run& run : along.map != nullptr ? along.map->runs() : std::span(&whole, 1)) {
      const Index length = run.length * (along.map != nullptr ? along.unit : 1);
      const Index parts = (length + stretch - 1) / stretch;
      of_patch += times(parts, run_time(run, length / parts));
    }
    const double patches = static_cast<double>(order_.across.extent) / static_cast<double>(rows_);
    const double tabled = pass_.table_count() > 1 ? times(along.extent * rows_, cost::tabled_element) : 0;
    return times(order_.place_count(), patches * (of_patch - tabled)) - unread_time();
  }

 private:
  /// For `n` elements of each row of a patch.
  [[nodiscard]] double run_time(const IndexMap::Run& run, Index n) const {
    if (run.fill != IndexMap::no_fill) return times(rows_, cost::border_run);
    const PassAxis& across = order_.across;
    const Index stride = run.direction * order_.along.in_stride;
    if (stride == 1) return times(rows_, write_time(n));
    const Index read = lesser(across.source_extent, larger(rows_, few_channels));
    const bool joins = order_.may_join_rows() && (order_.writes_in_place() ? across.out_stride : order_.stretch()) == n;
    return copy_time(read, n, order_.in_size, across.in_stride, stride) +
           (joins ? write_time(rows_ * n) : times(rows_, write_time(n)));
  }

  /// To transform or copy `n` adjacent elements.
  [[nodiscard]] double write_time(Index n) const {
    if (pass_.transform_count() == 0) return cost::row_run * row_share_ + times(n * order_.out_size, cost::copied_byte);
    const double tail = n < chunk ? cost::short_run : n % chunk != 0 ? cost::last_chunk : 0;
    return cost::row_run * row_share_ +
           times(pass_.transform_count(), cost::transform_call + tail + times(n, cost::transformed_element));
  }

  /// For a patch's rows, if they are not written in place.
  [[nodiscard]] double scatter_time() const {
    const PassAxis& along = order_.along;
    if (order_.writes_in_place()) return 0;
    const Index n = along.even_from(0, lesser(along.extent, order_.stretch()));
    return times(along.extent / n, order_.scatters_each_row() ? times(rows_, cost::scattered_run)
                                                              : copy_time(rows_, n, order_.out_size,
                                                                          order_.across.out_stride, along.out_stride));
  }

  /// For a `MatrixCopier`, between a patch and rows in memory that have these strides.
  static double copy_time(Index rows, Index n, Index size, Index row_stride, Index stride) {
    const bool uses_vectors = row_stride == 1 && stride != 0 && n * size >= 32 && (rows * size >= 32 || stride == rows);
    return cost::matrix_copy +
           times(rows * n, uses_vectors ? times(size, cost::transposed_byte) : cost::spaced_element);
  }

  [[nodiscard]] double unread_time() const {
    if (pass_.chain().empty()) return 0;
    const ImageAxes image = ImageAxes::of(pass_.source().shape);
    const Rect read = pass_.window_read();
    const Index pixels = image.width * image.height;
    return times(pass_.source().element_count() / pixels * (pixels - read.width * read.height), cost::unread_element);
  }

  const FusedPass& pass_;
  PassOrder order_;
  Index rows_;  // Of one patch.
  double row_share_;
};

}  // namespace qkern::inline QKERN_ISA::detail
