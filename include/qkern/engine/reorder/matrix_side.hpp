#pragma once

#include <qkern/engine/copy/nest.hpp>
#include <qkern/engine/reorder/loops.hpp>

#include <array>

namespace qkern::inline QKERN_ISA::detail {

/// The elements along one side of the matrix: neighbours in one tensor, and the starts of rows in the other.
/// Its last axis is cut into pieces, so that every piece has its rows at the same offsets.
class MatrixSide {
 public:
  /// A side stops taking axes once it has a cache line of the smallest elements.
  static constexpr Index enough = cache_line;

  /// The members of a `CopyAxis` that stride through the first of those tensors, and through the second.
  MatrixSide(const CopyNest& nest, Index CopyAxis::* own, Index CopyAxis::* other)
      : own_(own), other_(other), stride_(nest.least_stride(own)) {}

  // The current piece: where it starts in each tensor, and its elements.
  Index from = 0;
  Index to = 0;
  Index count = 0;

  [[nodiscard]] Index length() const { return unit_ * last_.count; }
  /// From each of its elements to the next.
  [[nodiscard]] Index stride() const { return stride_; }
  /// The most elements that a piece has.
  [[nodiscard]] Index piece_length() const { return unit_ * piece_; }

  /// The turns of the last axis on either side of the current piece.
  [[nodiscard]] Index turns_before() const { return start_; }
  [[nodiscard]] Index turns_after() const { return last_.count - start_ - count / unit_; }

  /// The elements between the rows that it starts in the other tensor, or 0 if they are not evenly spaced.
  [[nodiscard]] Index spacing() const { return unit_ == 1 ? absolute(last_.*other_) : 0; }

  /// Takes the axis of `nest` that continues this side, if there is one and the side is shorter than `wanted`.
  QKERN_NOINLINE bool extend(CopyNest& nest, Index wanted = enough) {
    const int level = nest.find(own_, length() * stride_);
    if (level == nest.depth() || length() >= wanted) return false;
    inner_.add_outer(last_.count, last_.from_stride, last_.to_stride);
    unit_ = length();
    last_ = nest.take(level);
    return true;
  }

  /// Makes pieces of `least` to `most` elements. The first is `lead` elements shorter.
  QKERN_NOINLINE void cut(Index least, Index most, Index lead) {
    if (unit_ > 1) most = lesser(most, std::ssize(offsets_));
    least_ = lesser((least + unit_ - 1) / unit_, last_.count);
    piece_ = clamped(most / unit_, least_, last_.count);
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

  /// Rows of several axes are not evenly spaced.
  QKERN_NOINLINE void list_offsets(Index size) {
    for (Index i = 0; unit_ > 1 && i < unit_; ++i, inner_.advance()) {
      Index offset = other_ == &CopyAxis::from_stride ? inner_.from : inner_.to;
      for (Index k = i; k < piece_length(); k += unit_, offset += last_.*other_) offsets_[to_size(k)] = offset * size;
    }
  }

  /// The axes that copy the piece of `across` in each row of this piece, between its tensor and a buffer.
  [[nodiscard]] QKERN_NOINLINE CopyNest staging(const MatrixSide& across, Index pitch) const {
    CopyAxis row{across.count, 1, 1};
    row.*other_ = across.stride_;
    CopyNest nest;
    nest.add_outer(row.count, row.from_stride, row.to_stride);
    for (int level = 0; level <= inner_.depth(); ++level) {
      CopyAxis axis =
          level < inner_.depth() ? inner_[level] : CopyAxis{count / unit_, last_.from_stride, last_.to_stride};
      axis.*own_ = pitch;
      pitch *= axis.count;
      nest.add_outer(axis.count, axis.from_stride, axis.to_stride);
    }
    return nest;
  }

 private:
  /// A piece that would be too short overlaps its neighbour.
  QKERN_NOINLINE void go_to(Index first) {
    first_ = first;
    const Index turns = larger(lesser(first + piece_, last_.count) - larger(first, 0), least_);
    start_ = clamped(first, 0, last_.count - turns);
    from = start_ * last_.from_stride;
    to = start_ * last_.to_stride;
    count = turns * unit_;
  }

  Index CopyAxis::* own_;
  Index CopyAxis::* other_;
  Index stride_;
  CopyNest inner_;  // All axes but the last.
  CopyAxis last_ = CopyNest::once;
  Index unit_ = 1;  // The elements in one turn of the last axis. What follows is in turns.
  Index piece_ = 1;
  Index least_ = 1;
  Index origin_ = 0;
  Index first_ = 0;
  Index start_ = 0;  // Where the piece does start, once it is moved within the side.
  std::array<Index, 256> offsets_;
};

}  // namespace qkern::inline QKERN_ISA::detail
