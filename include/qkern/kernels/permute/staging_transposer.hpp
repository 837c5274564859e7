// The transposes that go through large buffers on the stack, for which only a permute has room.
#pragma once

#include <qkern/engine/copy/copier.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail::driver {

struct PermuteJob {
  const Tensor<const std::byte>& in;
  const Tensor<std::byte>& out;
  const ReorderLoops& loops;
  Copier copier;
};

class StagingTransposer : Transposer {
 public:
  StagingTransposer(const PermuteJob& job, const CopyNest& nest)
      : Transposer(job.in, job.out, job.loops, nest), copier_(job.copier) {}

  /// Whether there is a matrix, and it is faster in vectors than element by element.
  [[nodiscard]] bool applies() const {
    return has_long_sides() ||
           (!has_gaps() && width_.length() > 1 && height_.length() > 1 && width_.length() * height_.length() >= 128);
  }

  void run() {
    if (!fills_vectors()) return run_staged();
    const bool streams = streams_squares();
    if (!streams && needs_whole_lines()) {
      run_by_lines();
    } else {
      run_direct(streams);
    }
    if (!is_cached()) finish_streams(copier_.target());
  }

 private:
  static constexpr Index line_run = 8 * cache_line;
  static constexpr Index staged_bytes = 16384;

  [[nodiscard]] bool has_aligned_out_rows() const {
    return width_.spacing() > 0 && width_.spacing() * size_ % cache_line == 0;
  }

  /// Whether whole squares should go straight to memory.
  [[nodiscard]] bool streams_squares() const {
    return loops_.has_whole_squares && !is_cached() && has_aligned_out_rows() && size_ >= least_streamed_size &&
           width_.length() * size_ >= 4 * cache_line;
  }

  /// Stores that bypass the cache need whole lines, several of a row at a time. So do rows that straddle lines and
  /// crowd a few cache sets, which would be evicted half written, and whole squares whose rows share one or two sets.
  [[nodiscard]] bool needs_whole_lines() const {
    if (loops_.write_lines == nullptr || height_.spacing() == 0 || height_.length() * size_ < line_run / 2)
      return false;
    if (!is_cached()) return true;
    const Index stride = width_.spacing() * size_;
    return has_aligned_out_rows() ? loops_.has_whole_squares && stride % 2048 == 0 : crowds_cache_sets(stride);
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
      loops_.transpose({in, {patch.data(), width_.count, pitch, nullptr}, streams});
      loops_.write_lines({out_rows(), patch.data(), pitch, in.count * size_,
                          overlap == 0 || height_.turns_before() == 0, overlap == 0 || height_.turns_after() <= overlap,
                          streams});
    } while (advance());
  }

  /// The vector loops need whole vectors of adjacent bytes. Where the tensors do not have those, dense copies on
  /// the stack do. There, a vector that overruns a short row reads the next, or writes what the next then replaces.
  QKERN_NOINLINE void run_staged() {
    const Index elements = staged_bytes / size_;
    constexpr Index tallest = 128;  // A cache line of 4-bit codes.
    const Index height = in_.type.is_packed() ? tallest : MatrixSide::enough;
    height_.cut(loops_.least_in_rows, width_.length() <= 32 ? elements / 32 : height, 0);
    width_.cut(loops_.least_out_rows, elements / larger(height_.piece_length(), larger(loops_.least_in_rows, 32)), 0);
    // Short rows stay packed, so that they are one run. Long ones are set apart, so that they share no cache set,
    // unless the loops move whole lines, which need no help.
    constexpr Index gap_bytes = 32;
    const bool is_spread = width_.piece_length() >= MatrixSide::enough && !loops_.has_whole_squares;
    const Index pitch = width_.piece_length() + (is_spread ? gap_bytes / size_ : 0);
    Tile<std::byte, staged_bytes + tallest * gap_bytes> in;
    Tile<std::byte, staged_bytes + cache_line> out;
    do {
      CopyNest reads = height_.staging(width_, pitch);
      reads.from = from();
      copier_.copy(in_, buffer_for(in.data(), in_), reads);
      loops_.transpose(
          {{in.data(), larger(height_.count, loops_.least_in_rows), pitch * size_, nullptr},
           {out.data(), larger(width_.count, loops_.least_out_rows), height_.piece_length() * size_, nullptr},
           false});
      CopyNest writes = width_.staging(height_, height_.piece_length());
      writes.to = to();
      copier_.copy(buffer_for<const std::byte>(out.data(), out_), out_, writes);
    } while (advance());
  }

  const Copier& copier_;
};

}  // namespace qkern::inline QKERN_ISA::detail::driver
