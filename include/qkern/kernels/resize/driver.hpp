#pragma once

#include <qkern/engine/access/storage.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/engine/tile.hpp>
#include <qkern/kernels/resize/checks.hpp>
#include <qkern/kernels/resize/loops.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>

namespace qkern::inline QKERN_ISA::detail {

/// Makes the rows of a resized image, one at a time.
QKERN_LAZY class Resizer {
 public:
  /// The table holds an offset for each column, and then a weight for each.
  static constexpr Index table_bytes_per_column = sizeof(Index) + sizeof(std::int32_t);

  /// The arguments have passed the kernel's checks.
  Resizer(const ImageAxes& in, const TypeFacts& type, const Resize& resize, Target target)
      : rows_{in.height, resize.height, resize.interpolation},
        columns_{in.width, resize.width, resize.interpolation},
        count_(resize.width),
        pixel_bytes_(in.channels * type.bytes),
        sign_(sign_of_codes(type)) {
    loop_ = SimdTargets::pick<ResizeLoop>(
        target, [&](auto tag) { return resize_loop_of(tag, pixel_bytes_, resize.interpolation, type.lowest < 0); });
    if (loop_ == nullptr) return;
    const auto overruns = [&](Index x) { return (in.width - columns_.tap(x).first) * pixel_bytes_ < resize_window; };
    for (loop_end_ = count_; loop_end_ > 0 && overruns(loop_end_ - 1);) --loop_end_;
  }

  /// The same, for only `count` columns of the output.
  [[nodiscard]] Resizer strip(Index first, Index count) const {
    Resizer result = *this;
    result.first_ = first;
    result.count_ = count;
    return result;
  }

  /// The upper and lower input rows for output row `y`.
  [[nodiscard]] std::array<Index, 2> sources(Index y) const {
    const ResizeTap tap = rows_.tap(y);
    return {tap.first, tap.second()};
  }

  [[nodiscard]] Index table_bytes() const { return count_ * table_bytes_per_column; }

  void fill_table(std::byte* table) const {
    auto* offsets = new (table) Index[to_size(count_)];
    auto* weights = new (offsets + count_) std::int32_t[to_size(count_)];
    for (Index i = 0; i < count_; ++i) {
      const ResizeTap tap = columns_.tap(first_ + i);
      offsets[i] = tap.first * pixel_bytes_;
      weights[i] = static_cast<std::int32_t>(tap.second_weight * 0x10001);
    }
  }

  /// Makes dense row `y` from its two dense sources.
  void produce(Index y, const std::byte* upper, const std::byte* lower, const std::byte* table, std::byte* out) const {
    const auto* offsets = reinterpret_cast<const Index*>(table);
    const ResizeSources from{upper, lower, rows_.tap(y).second_weight, offsets,
                             reinterpret_cast<const std::int32_t*>(offsets + count_)};
    if (columns_.in == columns_.out && from.lower_weight == 0) {
      return copy_bytes(out, upper + first_ * pixel_bytes_, count_ * pixel_bytes_);
    }
    Index done = lesser(count_, loop_end_ - first_);
    if (done >= least_resized_pixels) {
      loop_(done, out, from);
    } else {
      done = 0;
    }
    for (Index i = done; i < count_; ++i) make_pixel(out + i * pixel_bytes_, from, i);
  }

 private:
  QKERN_INLINE void make_pixel(std::byte* out, const ResizeSources& from, Index i) const {
    const std::byte* upper = from.upper + from.offsets[i];
    if (rows_.interpolation == Interpolation::Nearest) return copy_bytes(out, upper, pixel_bytes_);
    const std::byte* lower = from.lower + from.offsets[i];
    const ResizeTap column{0, static_cast<std::uint16_t>(from.right_weights[i])};
    const Index right = column.second() * pixel_bytes_;
    for (Index c = 0; c < pixel_bytes_; ++c) {
      out[c] = bilinear_code({upper[c], upper[right + c], lower[c], lower[right + c]}, column.second_weight,
                             from.lower_weight, sign_);
    }
  }

  ResizeAxis rows_;
  ResizeAxis columns_;
  Index first_ = 0;
  Index count_;
  Index pixel_bytes_;
  std::byte sign_;
  ResizeLoop loop_ = nullptr;
  Index loop_end_ = 0;  // The columns before this one are far enough from the input's end for `loop_`.
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::driver {

/// For images with dense rows. It works down strips of columns, whose tables fit on the stack.
QKERN_LAZY void resize(const InputImage& in, const OutputImage& out, Interpolation interpolation, const TypeFacts& type,
                       Target target, Executor* executor) {
  const Resizer<> whole(in, type, {out.width, out.height, interpolation}, target);
  const Index count = out.images * out.height;
  const int tasks = task_count(executor, count, count * out.width * out.channels);
  run_tasks(executor, tasks, count, [&](int, Index first, Index end) {
    Tile<std::byte, tile_length * Resizer<>::table_bytes_per_column> table;
    for_each_tile(out.width, [&](Index x, Index columns) {
      const Resizer<> rows = whole.strip(x, columns);
      rows.fill_table(table.data());
      for (Index row = first; row < end; ++row) {
        const Index image = row / out.height;
        const Index y = row % out.height;
        const std::array<Index, 2> sources = rows.sources(y);
        rows.produce(y, in.at(image, sources[0]), in.at(image, sources[1]), table.data(), out.at(image, y, x));
      }
    });
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY void resize_image(const InputImage& in, const OutputImage& out, Interpolation interpolation,
                             const TypeFacts& type, Target target, Executor* executor) {
  if (is_simd(target) && in.has_dense_rows() && out.has_dense_rows()) {
    driver::resize(in, out, interpolation, type, target, executor);
  } else {
    reference::resize(in, out, interpolation, type);
  }
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_resize(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Resize& resize,
                              const Context& context) {
  Checks check("resize");
  Shape resized;
  if (!check.context(context) || !check.operands(in, out, InPlace::Refused) ||
      !check_resize(check, resize, in.info, in.type, resized) || !check_same_codes(check, in, out, resized)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  resize_image(InputImage(in), OutputImage(out), resize.interpolation, in.type, check.target(), context.executor);
  return {};
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
