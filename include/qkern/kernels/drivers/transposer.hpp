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
class MatrixSide {
 public:
  /// The members of a `CopyLoop` that step through the first of those tensors, and through the second.
  MatrixSide(Index CopyLoop::* own, Index CopyLoop::* other) : own_(own), other_(other) {}

  [[nodiscard]] Index length() const { return unit_ * last_.count; }
  [[nodiscard]] Index piece_length() const { return unit_ * piece_; }
  /// From one row to the next, if the side is one loop, and otherwise 0.
  [[nodiscard]] Index stride() const { return unit_ == 1 ? last_.*other_ : 0; }

  /// Takes the loop of `nest` that continues this side, unless that is already long enough.
  QKERN_NOINLINE bool extend(CopyNest& nest) {
    const int level = nest.find(own_, length());
    if (level == nest.depth() || length() >= enough) return false;
    inner_.add_outer(last_.count, last_.from_step, last_.to_step);
    unit_ = length();
    last_ = nest.take(level);
    return true;
  }

  /// Cuts the last loop, into pieces of at most `most` elements, which must be `enough` or the whole side.
  /// Where there are many, the first is made shorter so that the others start on a cache line, as `start` may not.
  QKERN_NOINLINE void cut(Index most, const std::byte* start, Index size) {
    piece_ = std::min(last_.count, most / unit_);
    const Index into_line = static_cast<Index>(reinterpret_cast<std::uintptr_t>(start) % cache_line_bytes) / size;
    first_ = origin_ = unit_ == 1 && last_.count > 4 * piece_ ? -into_line : 0;
  }

  /// Moves on to the next piece. After the last, it returns false and is back at the first.
  bool advance() {
    first_ = first_ + piece_ < last_.count ? first_ + piece_ : origin_;
    return first_ != origin_;
  }

  /// Where a piece starts in each tensor, and its elements.
  struct Piece {
    Index from;
    Index to;
    Index length;
  };

  /// The current piece. A short one overlaps its neighbour, to have `least` elements if the side does.
  [[nodiscard]] QKERN_NOINLINE Piece piece(Index least) const {
    Index turns = std::min(first_ + piece_, last_.count) - std::max<Index>(first_, 0);
    if (turns * unit_ < least) turns = std::min((least + unit_ - 1) / unit_, piece_);
    const Index first = std::clamp<Index>(first_, 0, last_.count - turns);
    return {first * last_.from_step, first * last_.to_step, turns * unit_};
  }

  /// The loops that copy `rows` rows of `n` elements between their tensor and a buffer that holds them `pitch` apart.
  [[nodiscard]] QKERN_NOINLINE CopyNest staging(Index rows, Index n, Index pitch) const {
    CopyNest nest;
    nest.add_outer(n, 1, 1);
    for (int level = 0; level <= inner_.depth(); ++level) {
      CopyLoop loop = level < inner_.depth() ? inner_[level] : CopyLoop{rows / unit_, last_.from_step, last_.to_step};
      loop.*own_ = pitch;
      pitch *= loop.count;
      nest.add_outer(loop.count, loop.from_step, loop.to_step);
    }
    return nest;
  }

  /// Lists where each output row of a piece starts, in bytes.
  QKERN_NOINLINE void list_offsets(Index size, Index* offsets) const {
    CopyNest rows = inner_;
    for (Index i = 0; i < unit_; ++i, rows.advance()) offsets[i] = rows.to * size;
    for (Index i = unit_; i < piece_length(); ++i) offsets[i] = offsets[i - unit_] + last_.to_step * size;
  }

  /// Two of the tallest tiles.
  static constexpr Index enough = 64;

 private:
  Index CopyLoop::* own_;
  Index CopyLoop::* other_;
  CopyNest inner_;  // All loops but the last.
  CopyLoop last_ = CopyNest::once;
  Index unit_ = 1;  // The elements in one turn of the last loop. The rest are in turns.
  Index piece_ = 1;
  Index origin_ = 0;
  Index first_ = 0;
};

/// Transposes a patch that stays in L1 at a time. Its height counts input rows, and its width output rows.
class Transposer {
 public:
  Transposer(const PermuteJob& job, const CopyNest& nest) : job_(job), repeats_(nest), size_(job.in.type.bytes) {
    for (bool extended = true; extended;) {  // The shorter side gets first choice.
      const bool is_narrow = width_.length() < height_.length();
      extended = (is_narrow ? width_ : height_).extend(repeats_) || (is_narrow ? height_ : width_).extend(repeats_);
    }
  }

  /// Whether there is a matrix, and it is faster in vectors than element by element.
  [[nodiscard]] bool applies() const {
    return width_.length() > 1 && height_.length() > 1 && width_.length() * height_.length() >= 128;
  }

  void run() {
    plan();
    Tile<std::byte, buffer_bytes> buffer;
    MatrixSide& inner = patch_.follows_input ? width_ : height_;
    MatrixSide& outer = patch_.follows_input ? height_ : width_;
    do {
      move_patch(buffer.data(), buffer.data() + buffer_bytes / 2);
    } while (inner.advance() || outer.advance() || repeats_.advance());
  }

 private:
  static constexpr Index patch_bytes = 32768;
  static constexpr Index buffer_bytes = patch_bytes + 128 * cache_line_bytes;
  static constexpr Index widest = 512;
  /// A larger input is unlikely to be in cache.
  static constexpr Index cached_bytes = Index{8} << 20;

  /// Rows a large power of two apart share a few cache sets, and evict each other before a line is used up.
  [[nodiscard]] bool collides(const MatrixSide& side) const { return side.stride() * size_ % 512 == 0; }

  QKERN_NOINLINE void plan() {
    // The rows need whole vectors of whole bytes, and an evenly spaced input. Where a tensor does not have those, a
    // copy on the stack does. There, a vector that overruns a short row reads the next, or writes what the next then
    // replaces.
    stages_output_ = job_.in.type.is_packed() || width_.length() < job_.rows.least_out_rows ||
                     height_.length() < job_.rows.least_in_rows;
    stages_input_ = stages_output_ || collides(height_);
    // Rows that collide must be finished a line at a time. Otherwise it is faster to read in order.
    patch_.follows_input = !stages_input_ && !collides(width_);

    // These shapes measured best. A side of one line keeps the other side's streams few and long.
    Index height = size_ == 1 && height_.length() > 128 ? MatrixSide::enough : 128;
    Index elements = patch_bytes / size_;
    if (stages_output_) {
      elements /= 2;
      height = width_.length() <= 32 ? elements / 32 : MatrixSide::enough;
    } else if (patch_.follows_input) {
      height = size_ == 1 ? 256 : MatrixSide::enough;
    }
    height_.cut(height, job_.out.data + bytes_for(repeats_.to, job_.out.type), size_);
    const Index lines = elements / std::max(height_.piece_length(), job_.rows.least_in_rows) / MatrixSide::enough;
    const Index width = std::clamp<Index>(lines * MatrixSide::enough, MatrixSide::enough, widest);
    width_.cut(width, job_.in.data + bytes_for(repeats_.from, job_.in.type), size_);

    // A spare line after each staged row spreads a column over all cache sets.
    in_pitch_ = width_.piece_length() + (stages_output_ ? 0 : cache_line_bytes / size_);
    patch_.in_stride = (stages_input_ ? in_pitch_ : height_.stride()) * size_;
    patch_.out_offsets = out_offsets_.data();
    if (stages_output_) {
      const Index count = std::max(width_.piece_length(), job_.rows.least_out_rows);
      for (Index j = 0; j < count; ++j) out_offsets_[to_size(j)] = j * height_.piece_length() * size_;
    } else {
      width_.list_offsets(size_, out_offsets_.data());
    }
    patch_.next_stride = height_.stride() * size_;
    prefetches_ = !stages_output_ && job_.in.capacity > cached_bytes;
  }

  QKERN_NOINLINE void move_patch(std::byte* staged_in, std::byte* staged_out) {
    const MatrixSide::Piece down = height_.piece(job_.rows.least_in_rows);
    const MatrixSide::Piece across = width_.piece(job_.rows.least_out_rows);
    const Index from = repeats_.from + down.from + across.from;
    const Index to = repeats_.to + down.to + across.to;
    if (stages_input_) {
      CopyNest nest = height_.staging(down.length, across.length, in_pitch_);
      nest.from = from;
      job_.copier.copy(job_.in, buffer_for(staged_in, job_.in), nest);
    }
    if (prefetches_) {
      const Index next = from + (patch_.follows_input ? across.length : down.length * height_.stride());
      patch_.next = job_.in.data + std::min(next * size_, job_.in.capacity);
    }
    patch_.in = stages_input_ ? staged_in : job_.in.data + from * size_;
    patch_.out = stages_output_ ? staged_out : job_.out.data + to * size_;
    patch_.in_rows = std::max(down.length, job_.rows.least_in_rows);
    patch_.out_rows = std::max(across.length, job_.rows.least_out_rows);
    job_.rows.transpose(patch_);
    if (stages_output_) {
      CopyNest nest = width_.staging(across.length, down.length, height_.piece_length());
      nest.to = to;
      job_.copier.copy(buffer_for<const std::byte>(staged_out, job_.out), job_.out, nest);
    }
  }

  const PermuteJob& job_;
  CopyNest repeats_;
  Index size_;
  MatrixSide width_{&CopyLoop::from_step, &CopyLoop::to_step};
  MatrixSide height_{&CopyLoop::to_step, &CopyLoop::from_step};
  Transposition patch_{};
  std::array<Index, widest> out_offsets_;
  Index in_pitch_ = 0;
  bool stages_input_ = false;
  bool stages_output_ = false;
  bool prefetches_ = false;
};

}  // namespace qkern::inline QKERN_ISA::detail::driver
