// Copies the pixels of an image with any strides into dense rows. Turning an image only changes its strides, so this is
// also what turns it.
#pragma once

#include <qkern/engine/copy/series_copier.hpp>
#include <qkern/engine/image.hpp>
#include <qkern/engine/operands.hpp>
#include <qkern/engine/reorder/matrix_copier.hpp>
#include <qkern/engine/reorder/pixel_loops.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY class PixelGatherer {
 public:
  /// A transpose needs this many rows at once to use whole vectors and most of each cache line.
  static constexpr Index band_rows = 32;

  /// For one image.
  PixelGatherer(const InputImage& from, Target target)
      : from_(from),
        loops_(any_reorder_loops_on(target, from.element_bytes)),
        copier_({from.element_bytes, from.channels, from.strides.channels, from.strides.width}, target,
                !transposes(from) && !from.has_dense_rows()) {
    if (transposes(from)) {
      const Index spacing = absolute(from.strides.height) * from.element_bytes;
      transpose_ = from.pixel_bytes() != 3 ? any_reorder_loops_on(target, from.pixel_bytes())->transpose
                                           : SimdTargets::pick<TransposeLoop>(target, [&](auto tag) {
                                               return transpose_pixels_loop_of(lender_to(tag), spacing);
                                             });
    }
  }

  /// Whether the pixels of a column lie side by side, and suit a loop. Rows should then be copied a band at a time.
  static bool transposes(const InputImage& from) {
    const Index spacing = absolute(from.strides.height) * from.element_bytes;
    return (from.channels == 1 || from.strides.channels == 1) && spacing <= 4 && from.width >= least_transposed &&
           (spacing == from.pixel_bytes() || (spacing == 4 && from.pixel_bytes() == 3));
  }

  /// Writes `count` rows from `first`, `pitch` bytes apart.
  void copy(Index first, Index count, std::byte* to, Index pitch) const {
    Index done = 0;
    Index end = 0;
    if (transpose_ != nullptr) {
      // The loop for 3 bytes reads into the two pixels that follow in memory.
      const Index spare = from_.pixel_bytes() == 3 ? 2 : 0;
      const bool ascends = from_.strides.height > 0;
      done = ascends ? 0 : larger(spare - first, 0);
      end = ascends ? lesser(count, from_.height - spare - first) : count;
      if (end - done < (spare > 0 ? 4 : segment_bytes / from_.pixel_bytes())) done = end = 0;
      const Index lowest = ascends ? done : end - 1;
      if (done < end) {
        transpose_({{from_.at(0, first + lowest), from_.width, from_.strides.width * from_.element_bytes, nullptr},
                    {to + lowest * pitch, end - done, ascends ? pitch : -pitch, nullptr},
                    false});
      }
    }
    for (Index y = 0; y < count; ++y) {
      if (y < done || y >= end) copy_row(from_.at(0, first + y), to + y * pitch);
    }
  }

 private:
  /// The input rows that the widest transpose of bytes takes.
  static constexpr Index least_transposed = chunk;

  void copy_row(const std::byte* row, std::byte* to) const {
    if (from_.has_dense_rows()) return copy_bytes(to, row, from_.width * from_.pixel_bytes());
    if (from_.strides.width != 1) return copier_.gather(from_.channels, from_.width, to, row);
    MatrixCopier(from_.element_bytes, loops_)(from_.channels, from_.width, {to, 1, from_.channels},
                                              {row, from_.strides.channels, 1});
  }

  InputImage from_;
  const ReorderLoops* loops_;
  SeriesCopier copier_;
  TransposeLoop transpose_ = nullptr;
};

}  // namespace qkern::inline QKERN_ISA::detail
