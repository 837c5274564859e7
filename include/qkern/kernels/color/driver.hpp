#pragma once

#include <qkern/engine/parallel.hpp>
#include <qkern/kernels/color/reference.hpp>
#include <qkern/simd/targets.hpp>

#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Makes rows of RGB, one at a time. It is a template so that only a file that uses it compiles its rows.
template <class Targets>
class BasicYuvRows {
 public:
  /// `in` is a whole frame, chroma included, that passed the kernel's checks.
  BasicYuvRows(const TensorInfo& in, const YuvToRgb& conversion, Target target)
      : BasicYuvRows(ImageAxes::of(in.shape).width, ImageAxes::of(in.shape).height / 3 * 2, conversion, target) {}

  /// From the extents of the output.
  BasicYuvRows(Index width, Index height, const YuvToRgb& conversion, Target target)
      : width_(width), height_(height), weights_(yuv_weights(conversion)) {
    if (width < least_yuv_pixels) return;
    loop_ = Targets::template pick<YuvLoop>(target, [&]<class Rows>(Rows) {
      return weights_.v_is_first ? Rows::template yuv<true> : Rows::template yuv<false>;
    });
  }

  /// The frame's rows of luma and of chroma for output row `y`.
  [[nodiscard]] std::array<Index, 2> sources(Index y) const { return {y, height_ + y / 2}; }

  /// It needs no table.
  [[nodiscard]] Index table_bytes() const { return 0; }
  void fill_table(std::byte* /*table*/) const {}

  /// Makes a dense row from its two dense sources.
  void produce(Index /*y*/, const std::byte* luma, const std::byte* chroma, const std::byte* /*table*/,
               std::byte* out) const {
    if (loop_ != nullptr) return loop_(width_, out, luma, chroma, weights_);
    for (Index x = 0; x < width_; ++x) store_rgb(out + 3 * x, 1, luma[x], chroma[x & ~1], chroma[x | 1], weights_);
  }

 private:
  Index width_;
  Index height_;
  YuvWeights weights_;
  YuvLoop loop_ = nullptr;
};

using YuvRows = BasicYuvRows<SimdTargets>;

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::driver {

/// For images with dense rows.
template <class Targets>
void yuv_to_rgb(const InputImage& luma, const InputImage& chroma, const OutputImage& out, const YuvToRgb& conversion,
                Target target, Executor* executor) {
  const BasicYuvRows<Targets> rows(out.width, out.height, conversion, target);
  const Index count = out.images * out.height;
  run_tasks(executor, task_count(executor, count, count * out.width * 3), count, [&](int, Index first, Index end) {
    for (Index row = first; row < end; ++row) {
      const Index image = row / out.height;
      const Index y = row % out.height;
      rows.produce(y, luma.at(image, y), chroma.at(image, y / 2), nullptr, out.at(image, y));
    }
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
