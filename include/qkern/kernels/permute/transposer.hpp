// A copy whose innermost axes disagree is a matrix transpose: some axes make rows that are contiguous in the input,
// others make rows that are contiguous in the output, and the rest repeat the job. Several short axes can make up one
// row, so small extents still fill vectors.
#pragma once

#include <qkern/engine/copy/copier.hpp>
#include <qkern/kernels/permute/matrix_side.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail::driver {

struct PermuteJob {
  const Tensor<const std::byte>& in;
  const Tensor<std::byte>& out;
  const ReorderLoops& loops;
  Copier copier;
};

/// Transposes a patch at a time. Its height counts input rows, and its width output rows.
class Transposer {
 public:
  Transposer(const PermuteJob& job, const CopyNest& nest) : job_(job), repeats_(nest), size_(job.in.type.bytes) {
    for (bool extended = true; extended;) {  // The shorter side gets first choice.
      const bool is_narrow = width_.length() < height_.length();
      extended = (is_narrow ? width_ : height_).extend(repeats_) || (is_narrow ? height_ : width_).extend(repeats_);
    }
    is_staged_ = job.in.type.is_packed() || width_.length() < job.loops.least_out_rows ||
                 height_.length() < job.loops.least_in_rows;
    // Rows that already need offsets may as well be long, so that fewer cache lines are written in parts.
    if (!is_staged_ && height_.spacing() == 0) height_.extend(repeats_, 2 * MatrixSide::enough);
  }

  /// Whether there is a matrix, and it is faster in vectors than element by element.
  [[nodiscard]] bool applies() const {
    return !is_staged_ || (width_.length() > 1 && height_.length() > 1 && width_.length() * height_.length() >= 128);
  }

  void run() { is_staged_ ? run_staged() : needs_whole_lines() ? run_by_lines() : run_direct(); }

 private:
  static constexpr Index line_run = 8 * cache_line;
  static constexpr Index patch_row_bytes = 4096;
  static constexpr Index staged_bytes = 16384;

  QKERN_NOINLINE bool advance() { return width_.advance() || height_.advance() || repeats_.advance(); }
  [[nodiscard]] Index from() const { return repeats_.from + height_.from + width_.from; }
  [[nodiscard]] Index to() const { return repeats_.to + height_.to + width_.to; }

  /// How many elements lie before `start` in its cache line. Without them, later pieces start on a line.
  [[nodiscard]] Index lead(const std::byte* start) const {
    return static_cast<Index>(reinterpret_cast<std::uintptr_t>(start) % cache_line) / size_;
  }

  /// Whether both tensors fit in half of the cache. If not, the output is better kept out of it.
  [[nodiscard]] bool is_cached() const { return job_.in.info.element_count() * size_ < cache_bytes() / 4; }

  [[nodiscard]] bool has_aligned_out_rows() const {
    return width_.spacing() > 0 && width_.spacing() * size_ % cache_line == 0;
  }

  /// Stores that bypass the cache need whole lines, several of a row at a time. So do rows that straddle lines and
  /// crowd a few cache sets, which would be evicted half written.
  [[nodiscard]] bool needs_whole_lines() const {
    if (job_.loops.write_lines == nullptr || height_.spacing() == 0 || height_.length() * size_ < line_run / 2)
      return false;
    return !is_cached() ||
           (width_.spacing() > 0 && !has_aligned_out_rows() && crowds_cache_sets(width_.spacing() * size_));
  }

  /// Makes patches of up to `height` by `width`, which start on cache lines where they can.
  QKERN_NOINLINE void cut_patches(Index height, Index width) {
    height_.cut(job_.loops.least_in_rows, height, lead(job_.out.data + repeats_.to * size_));
    width_.cut(job_.loops.least_out_rows, width, lead(job_.in.data + repeats_.from * size_));
    height_.list_offsets(size_);
    width_.list_offsets(size_);
  }

  [[nodiscard]] MatrixRows<const std::byte> in_rows() const {
    return height_.rows(job_.in.data + from() * size_, size_);
  }
  [[nodiscard]] MatrixRows<std::byte> out_rows() const { return width_.rows(job_.out.data + to() * size_, size_); }

  void run_direct() {
    // A short patch reads few streams, which suits the cache. Memory needs longer stretches of each output row.
    const Index lines = !is_cached() ? 8 : size_ == 4 ? 2 : 4;
    cut_patches(lines * cache_line / size_, patch_row_bytes / size_);
    do {
      job_.loops.transpose({in_rows(), out_rows(), !is_cached() && height_.spacing() > 0});
    } while (advance());
  }

  /// Each patch goes through the stack. Beyond the cache it is streamed, which saves reading a line before writing it.
  QKERN_NOINLINE void run_by_lines() {
    constexpr Index width = 64;
    constexpr Index pitch = line_run + cache_line;
    cut_patches(line_run / size_, width);
    // Where rows differ in their place in a line, a patch runs on into the next, to complete the last line of each.
    const Index overlap = has_aligned_out_rows() ? 0 : (cache_line - 1) / size_;
    const bool streams = !is_cached();
    Tile<std::byte, width * pitch> patch;
    do {
      MatrixRows in = in_rows();
      in.count += lesser(overlap, height_.turns_after());
      job_.loops.transpose({in, {patch.data(), width_.count, pitch, nullptr}, streams});
      job_.loops.write_lines({out_rows(), patch.data(), pitch, in.count * size_,
                              overlap == 0 || height_.turns_before() == 0,
                              overlap == 0 || height_.turns_after() <= overlap, streams});
    } while (advance());
    if (streams) finish_streams(job_.copier.target());
  }

  /// The vector loops need whole vectors of whole bytes. Where the tensors do not have those, dense copies on the stack
  /// do. There, a vector that overruns a short row reads the next, or writes what the next then replaces.
  QKERN_NOINLINE void run_staged() {
    const ReorderLoops& loops = job_.loops;
    const Index elements = staged_bytes / size_;
    constexpr Index tallest = 128;  // A cache line of 4-bit codes.
    const Index height = job_.in.type.is_packed() ? tallest : MatrixSide::enough;
    height_.cut(loops.least_in_rows, width_.length() <= 32 ? elements / 32 : height, 0);
    width_.cut(loops.least_out_rows, elements / larger(height_.piece_length(), larger(loops.least_in_rows, 32)), 0);
    // Short rows stay packed, so that they are one run. Long ones are set apart, so that they share no cache set.
    constexpr Index gap_bytes = 32;
    const Index pitch = width_.piece_length() + (width_.piece_length() >= MatrixSide::enough ? gap_bytes / size_ : 0);
    Tile<std::byte, staged_bytes + tallest * gap_bytes> in;
    Tile<std::byte, staged_bytes + cache_line> out;
    do {
      CopyNest reads = height_.staging(width_.count, pitch);
      reads.from = from();
      job_.copier.copy(job_.in, buffer_for(in.data(), job_.in), reads);
      loops.transpose(
          {{in.data(), larger(height_.count, loops.least_in_rows), pitch * size_, nullptr},
           {out.data(), larger(width_.count, loops.least_out_rows), height_.piece_length() * size_, nullptr},
           false});
      CopyNest writes = width_.staging(height_.count, height_.piece_length());
      writes.to = to();
      job_.copier.copy(buffer_for<const std::byte>(out.data(), job_.out), job_.out, writes);
    } while (advance());
  }

  const PermuteJob& job_;
  CopyNest repeats_;
  Index size_;
  MatrixSide width_{&CopyAxis::from_stride, &CopyAxis::to_stride};
  MatrixSide height_{&CopyAxis::to_stride, &CopyAxis::from_stride};
  bool is_staged_;
};

}  // namespace qkern::inline QKERN_ISA::detail::driver
