// A copy whose innermost axes disagree is a matrix transpose: some axes make rows that are contiguous in the input,
// others make rows that are contiguous in the output, and the rest repeat the job. Several short axes can make up one
// row, so small extents still fill vectors.
#pragma once

#include <qkern/engine/reorder/matrix_side.hpp>
#include <qkern/engine/tensor.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// Transposes a patch at a time. Its height counts input rows, and its width output rows.
class Transposer {
 public:
  QKERN_NOINLINE Transposer(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const ReorderLoops& loops,
                            const CopyNest& nest)
      : in_(in), out_(out), loops_(loops), repeats_(nest), size_(in.type.bytes) {
    for (bool extended = true; extended;) {  // The shorter side gets first choice.
      const bool is_narrow = width_.length() < height_.length();
      extended = (is_narrow ? width_ : height_).extend(repeats_) || (is_narrow ? height_ : width_).extend(repeats_);
    }
    // Rows that already need offsets may as well be long, so that fewer cache lines are written in parts.
    if (fills_vectors() && height_.spacing() == 0) height_.extend(repeats_, 2 * MatrixSide::enough);
  }

  /// Whether the tensors have the whole vectors of whole bytes that `run_direct` needs.
  [[nodiscard]] bool fills_vectors() const { return !in_.type.is_packed() && has_long_sides() && !has_gaps(); }

  /// If it `streams`, `finish_streams` must follow.
  QKERN_NOINLINE void run_direct(bool streams = false) {
    // A short patch reads few streams, which suits the cache. Memory needs longer stretches of each output row.
    const Index lines = streams ? 2 : !is_cached() ? 8 : size_ == 4 ? 2 : 4;
    cut_patches(lines * cache_line / size_, patch_row_bytes / size_);
    do {
      loops_.transpose({in_rows(), out_rows(), !is_cached() && height_.spacing() > 0, streams});
    } while (advance());
  }

 protected:
  [[nodiscard]] bool has_long_sides() const {
    return width_.length() >= loops_.least_out_rows && height_.length() >= loops_.least_in_rows;
  }
  [[nodiscard]] bool has_gaps() const { return width_.stride() > 1 || height_.stride() > 1; }

  QKERN_NOINLINE bool advance() { return width_.advance() || height_.advance() || repeats_.advance(); }
  [[nodiscard]] Index from() const { return repeats_.from + height_.from + width_.from; }
  [[nodiscard]] Index to() const { return repeats_.to + height_.to + width_.to; }

  /// Whether both tensors fit in half of the cache. If not, the output is better kept out of it.
  [[nodiscard]] bool is_cached() const { return in_.info.element_count() * size_ < cache_bytes() / 4; }

  /// Makes patches of up to `height` by `width`, which start on cache lines where they can.
  QKERN_NOINLINE void cut_patches(Index height, Index width) {
    height_.cut(loops_.least_in_rows, height, lead(out_.data + repeats_.to * size_));
    width_.cut(loops_.least_out_rows, width, lead(in_.data + repeats_.from * size_));
    height_.list_offsets(size_);
    width_.list_offsets(size_);
  }

  [[nodiscard]] MatrixRows<const std::byte> in_rows() const { return height_.rows(in_.data + from() * size_, size_); }
  [[nodiscard]] MatrixRows<std::byte> out_rows() const { return width_.rows(out_.data + to() * size_, size_); }

  const Tensor<const std::byte>& in_;
  const Tensor<std::byte>& out_;
  const ReorderLoops& loops_;
  CopyNest repeats_;
  Index size_;
  MatrixSide width_{repeats_, &CopyAxis::from_stride, &CopyAxis::to_stride};
  MatrixSide height_{repeats_, &CopyAxis::to_stride, &CopyAxis::from_stride};

 private:
  static constexpr Index patch_row_bytes = 4096;

  /// How many elements lie before `start` in its cache line. Without them, later pieces start on a line.
  [[nodiscard]] Index lead(const std::byte* start) const {
    return static_cast<Index>(reinterpret_cast<std::uintptr_t>(start) % cache_line) / size_;
  }
};

}  // namespace qkern::inline QKERN_ISA::detail
