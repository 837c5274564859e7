#pragma once

#include <qkern/engine/parallel.hpp>
#include <qkern/engine/stage.hpp>
#include <qkern/kernels/color/checks.hpp>
#include <qkern/kernels/color/reference.hpp>
#include <qkern/simd/ops.hpp>

#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Converts `n` pixels: any even number from `least_yuv_pixels` up.
using YuvLoop = void (*)(Index n, std::byte* rgb, const std::byte* luma, const std::byte* chroma,
                         const YuvWeights& weights);
inline constexpr Index least_yuv_pixels = 64;

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/kernels/color/loops.inl"
#include <qkern/simd/for_each_target.inl>

namespace qkern::inline QKERN_ISA::detail {

/// Makes rows of RGB, one at a time, from a frame that has its chroma below its luma.
QKERN_LAZY class YuvRows final : public RowMaker {
 public:
  YuvRows(const Shape& out, const YuvToRgb& conversion, Target target)
      : RowMaker(out), out_(ImageAxes::of(out)), weights_(yuv_weights(conversion)) {
    if (out_.width < least_yuv_pixels) return;
    loop_ = SimdTargets::pick<YuvLoop>(target, [&](auto tag) { return yuv_loop_of(tag, weights_.v_is_first); });
  }

  [[nodiscard]] std::array<Index, 2> sources(Index y) const override { return {y, out_.height + y / 2}; }

  void make(Index /*y*/, const std::byte* luma, const std::byte* chroma, std::byte* out) const override {
    if (loop_ != nullptr) return loop_(out_.width, out, luma, chroma, weights_);
    for (Index x = 0; x < out_.width; ++x) store_rgb(out + 3 * x, 1, luma[x], chroma[x & ~1], chroma[x | 1], weights_);
  }

 private:
  ImageAxes out_;
  YuvWeights weights_;
  YuvLoop loop_ = nullptr;
};

/// The rows of a frame from `first` on, as pairs of bytes.
inline InputImage chroma_below(const InputImage& frame, Index first) {
  InputImage chroma = frame.part(0, first, frame.width / 2, first / 2);
  chroma.channels = 2;
  chroma.strides.channels = frame.strides.width;
  chroma.strides.width = 2 * frame.strides.width;
  return chroma;
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::driver {

/// For images with dense rows.
QKERN_LAZY void yuv_to_rgb(const InputImage& luma, const InputImage& chroma, const OutputImage& out,
                           const YuvToRgb& conversion, Target target, Executor* executor) {
  const YuvRows<> rows({out.height, out.width, 3}, conversion, target);
  const Index count = out.images * out.height;
  run_tasks(executor, task_count(executor, count, count * out.width * 3), count, [&](int, Index first, Index end) {
    for (Index row = first; row < end; ++row) {
      const Index image = row / out.height;
      const Index y = row % out.height;
      rows.make(y, luma.at(image, y), chroma.at(image, y / 2), out.at(image, y));
    }
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver

namespace qkern::detail_abi::inline QKERN_HOME {

/// `plane` holds the chroma, or is null if `in` does.
QKERN_ENTRY Status run_yuv_to_rgb(const Tensor<const std::byte>& in, const Tensor<const std::byte>* plane,
                                  const Tensor<std::byte>& out, const YuvToRgb& conversion, const Context& context) {
  Checks check("yuv_to_rgb");
  Shape shape;
  if (!check.context(context) || !check.operands(in, out, InPlace::Refused) ||
      !check_yuv(check, conversion, in.info, plane == nullptr ? Chroma::Below : Chroma::Apart, shape) ||
      !check_same_codes(check, in, out, shape)) {
    return check.status();
  }
  if (Checks second("yuv_to_rgb: chroma"); plane != nullptr && !check_chroma(second, *plane, out)) {
    return second.status();
  }
  if (check.nothing_to_write()) return {};
  const InputImage luma(in);
  const OutputImage rgb(out);
  const InputImage chroma = plane == nullptr ? chroma_below(luma, rgb.height) : InputImage(*plane);
  if (is_simd(check.target()) && luma.has_dense_rows() && chroma.has_dense_rows() && rgb.has_dense_rows()) {
    driver::yuv_to_rgb(luma, chroma, rgb, conversion, check.target(), context.executor);
  } else {
    reference::yuv_to_rgb(luma, chroma, rgb, conversion);
  }
  return {};
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
