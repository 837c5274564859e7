// A copy whose innermost axes disagree is a matrix transpose: some loops make rows that are contiguous in the input,
// others make rows that are contiguous in the output, and the rest repeat the job. Several short loops can make up one
// row, so small extents still fill vectors.
#pragma once

#include <qkern/kernels/drivers/copier.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail::driver {

struct PermuteJob {
  const Tensor<const std::byte>& in;
  const Tensor<std::byte>& out;
  const ReorderRows& rows;
  Copier copier;
};

/// The elements along one side of the matrix: adjacent in one tensor, and the starts of rows in the other.
/// Its last loop is cut into pieces, so that every piece has its rows at the same offsets.
class MatrixSide {
 public:
  /// A side stops taking loops once it has a cache line of the smallest elements.
  static constexpr Index enough = cache_line;

  /// The members of a `CopyLoop` that step through the first of those tensors, and through the second.
  MatrixSide(Index CopyLoop::* own, Index CopyLoop::* other) : own_(own), other_(other) {}

  // The current piece: where it starts in each tensor, and its elements.
  Index from = 0;
  Index to = 0;
  Index count = 0;

  [[nodiscard]] Index length() const { return unit_ * last_.count; }
  /// The most elements that a piece has.
  [[nodiscard]] Index piece_length() const { return unit_ * piece_; }

  /// Whether the rows that it starts in the other tensor are evenly spaced, by a multiple of so many elements.
  [[nodiscard]] bool starts_rows_every(Index multiple) const { return unit_ == 1 && last_.*other_ % multiple == 0; }

  /// Takes the loop of `nest` that continues this side, if there is one and the side needs it.
  QKERN_NOINLINE bool extend(CopyNest& nest) {
    const int level = nest.find(own_, length());
    if (level == nest.depth() || length() >= enough) return false;
    inner_.add_outer(last_.count, last_.from_step, last_.to_step);
    unit_ = length();
    last_ = nest.take(level);
    return true;
  }

  /// Makes pieces of `least` to `most` elements. The first is `lead` elements shorter.
  QKERN_NOINLINE void cut(Index least, Index most, Index lead) {
    if (unit_ > 1) most = std::min<Index>(most, std::ssize(offsets_));
    least_ = std::min((least + unit_ - 1) / unit_, last_.count);
    piece_ = std::clamp(most / unit_, least_, last_.count);
    origin_ = unit_ == 1 && last_.count > piece_ ? -lead : 0;
    go_to(origin_);
  }

  /// Moves on to the next piece. After the last, it returns false and is back at the first.
  bool advance() {
    if (piece_ == last_.count) return false;
    go_to(first_ + piece_ < last_.count ? first_ + piece_ : origin_);
    return first_ != origin_;
  }

  /// The rows that the piece starts in the other tensor. Call `list_offsets` first.
  template <class Byte>
  [[nodiscard]] MatrixRows<Byte> rows(Byte* start, Index size) const {
    return {start, count, last_.*other_ * size, unit_ > 1 ? offsets_.data() : nullptr};
  }

  /// Rows of several loops are not evenly spaced.
  QKERN_NOINLINE void list_offsets(Index size) {
    for (Index i = 0; unit_ > 1 && i < unit_; ++i, inner_.advance()) {
      Index offset = other_ == &CopyLoop::from_step ? inner_.from : inner_.to;
      for (Index k = i; k < piece_length(); k += unit_, offset += last_.*other_) offsets_[to_size(k)] = offset * size;
    }
  }

  /// The loops that copy `n` elements of each row of the piece between its tensor and a buffer.
  [[nodiscard]] QKERN_NOINLINE CopyNest staging(Index n, Index pitch) const {
    CopyNest nest;
    nest.add_outer(n, 1, 1);
    for (int level = 0; level <= inner_.depth(); ++level) {
      CopyLoop loop = level < inner_.depth() ? inner_[level] : CopyLoop{count / unit_, last_.from_step, last_.to_step};
      loop.*own_ = pitch;
      pitch *= loop.count;
      nest.add_outer(loop.count, loop.from_step, loop.to_step);
    }
    return nest;
  }

 private:
  /// A piece that would be too short overlaps its neighbour.
  QKERN_NOINLINE void go_to(Index first) {
    first_ = first;
    const Index turns = std::max(std::min(first + piece_, last_.count) - std::max<Index>(first, 0), least_);
    const Index start = std::clamp<Index>(first, 0, last_.count - turns);
    from = start * last_.from_step;
    to = start * last_.to_step;
    count = turns * unit_;
  }

  Index CopyLoop::* own_;
  Index CopyLoop::* other_;
  CopyNest inner_;  // All loops but the last.
  CopyLoop last_ = CopyNest::once;
  Index unit_ = 1;  // The elements in one turn of the last loop. What follows is in turns.
  Index piece_ = 1;
  Index least_ = 1;
  Index origin_ = 0;
  Index first_ = 0;
  std::array<Index, 512> offsets_;
};

/// Transposes a patch at a time. Its height counts input rows, and its width output rows.
class Transposer {
 public:
  Transposer(const PermuteJob& job, const CopyNest& nest) : job_(job), repeats_(nest), size_(job.in.type.bytes) {
    for (bool extended = true; extended;) {  // The shorter side gets first choice.
      const bool is_narrow = width_.length() < height_.length();
      extended = (is_narrow ? width_ : height_).extend(repeats_) || (is_narrow ? height_ : width_).extend(repeats_);
    }
    is_staged_ = job.in.type.is_packed() || width_.length() < job.rows.least_out_rows ||
                 height_.length() < job.rows.least_in_rows;
  }

  /// Whether there is a matrix, and it is faster in vectors than element by element.
  [[nodiscard]] bool applies() const {
    return !is_staged_ || (width_.length() > 1 && height_.length() > 1 && width_.length() * height_.length() >= 128);
  }

  void run() { is_staged_ ? run_staged() : run_direct(); }

 private:
  /// A larger input is unlikely to be in cache.
  static constexpr Index cached_bytes = Index{8} << 20;
  /// From this size on, the output bypasses the cache, which saves reading each of its lines before it is written.
  /// Such stores need whole lines, several of a row at a time, so each patch goes through the stack.
  static constexpr Index streamed_bytes = Index{12} << 20;
  static constexpr Index streamed_rows = 64;
  static constexpr Index streamed_run = 4 * cache_line;
  static constexpr Index patch_row_bytes = 4096;
  static constexpr Index staged_bytes = 16384;

  bool advance() { return width_.advance() || height_.advance() || repeats_.advance(); }
  [[nodiscard]] Index from() const { return repeats_.from + height_.from + width_.from; }
  [[nodiscard]] Index to() const { return repeats_.to + height_.to + width_.to; }

  /// How many elements lie before `start` in its cache line. Without them, later pieces start on a line.
  [[nodiscard]] Index lead(const std::byte* start) const {
    return static_cast<Index>(reinterpret_cast<std::uintptr_t>(start) % cache_line) / size_;
  }

  void run_direct() {
    const Index bytes = job_.in.info.element_count() * size_;
    const bool is_cached = bytes <= cached_bytes;
    const bool streams = job_.rows.stream != nullptr && bytes >= streamed_bytes &&
                         height_.length() * size_ >= streamed_run && width_.starts_rows_every(cache_line / size_);
    // A short patch reads few streams, which suits the cache. Memory needs longer stretches of each output row.
    const Index row_bytes = streams ? streamed_run : (!is_cached ? 8 : size_ == 4 ? 2 : 4) * cache_line;
    height_.cut(job_.rows.least_in_rows, row_bytes / size_, lead(job_.out.data + repeats_.to * size_));
    width_.cut(job_.rows.least_out_rows, streams ? streamed_rows : patch_row_bytes / size_,
               lead(job_.in.data + repeats_.from * size_));
    height_.list_offsets(size_);
    width_.list_offsets(size_);
    constexpr Index pitch = streamed_run + cache_line;
    Tile<std::byte, streamed_rows * pitch> patch;
    do {
      const MatrixRows in = height_.rows(job_.in.data + from() * size_, size_);
      const MatrixRows out = width_.rows(job_.out.data + to() * size_, size_);
      job_.rows.transpose({in, streams ? MatrixRows<std::byte>{patch.data(), out.count, pitch, nullptr} : out,
                           !is_cached && in.offsets == nullptr});
      if (streams) job_.rows.stream(out, patch.data(), pitch, in.count * size_);
    } while (advance());
    if (streams) finish_streams(job_.copier.target());
  }

  /// The rows need whole vectors of whole bytes. Where the tensors do not have those, dense copies on the stack do.
  /// There, a vector that overruns a short row reads the next, or writes what the next then replaces.
  void run_staged() {
    const ReorderRows& rows = job_.rows;
    const Index elements = staged_bytes / size_;
    height_.cut(rows.least_in_rows, width_.length() <= 32 ? elements / 32 : MatrixSide::enough, 0);
    width_.cut(rows.least_out_rows, elements / std::max(height_.piece_length(), Index{32}), 0);
    // Short rows stay packed, so that they are one run. Long ones are set apart, so that they share no cache set.
    constexpr Index gap_bytes = 32;
    const Index pitch = width_.piece_length() + (width_.piece_length() >= MatrixSide::enough ? gap_bytes / size_ : 0);
    Tile<std::byte, staged_bytes + MatrixSide::enough * gap_bytes> in;
    Tile<std::byte, staged_bytes + cache_line> out;
    do {
      CopyNest reads = height_.staging(width_.count, pitch);
      reads.from = from();
      job_.copier.copy(job_.in, buffer_for(in.data(), job_.in), reads);
      rows.transpose(
          {{in.data(), std::max(height_.count, rows.least_in_rows), pitch * size_, nullptr},
           {out.data(), std::max(width_.count, rows.least_out_rows), height_.piece_length() * size_, nullptr},
           false});
      CopyNest writes = width_.staging(height_.count, height_.piece_length());
      writes.to = to();
      job_.copier.copy(buffer_for<const std::byte>(out.data(), job_.out), job_.out, writes);
    } while (advance());
  }

  const PermuteJob& job_;
  CopyNest repeats_;
  Index size_;
  MatrixSide width_{&CopyLoop::from_step, &CopyLoop::to_step};
  MatrixSide height_{&CopyLoop::to_step, &CopyLoop::from_step};
  bool is_staged_;
};

}  // namespace qkern::inline QKERN_ISA::detail::driver
