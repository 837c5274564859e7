// Walks the groups of a normalization or a softmax, a few at a time, in one of two ways:
// - Along: a piece lies within one group, and its elements share that group's constants.
// - Across: a piece is a row of many narrow groups side by side, so each lane has its own constants. Short rows are
//   folded, several into one piece. Contiguous groups of less than a block also go this way, which saves their tails.
// Nothing is gathered either way.
#pragma once

#include <qkern/kernels/drivers/parallel.hpp>
#include <qkern/kernels/drivers/real_access.hpp>
#include <qkern/reference/grouping.hpp>

#include <algorithm>

namespace qkern::inline QKERN_ISA::detail::driver {

/// The most groups in a batch, and the most lanes in a piece that runs across them.
inline constexpr Index batch_lanes = tile_length / 2;

/// The longest piece. Every target keeps at least 16 sums of it, so none adds more than 64 terms in f32.
inline constexpr Index piece_length = 1024;

/// Small groups are batched up to this many elements. They stay in L1 between passes, and the CPU overlaps their square
/// roots and divisions.
inline constexpr Index batch_elements = 3 * piece_length;

/// One constant for each group of a batch, laid out as its pieces need it.
using GroupConstants = Tile<float, batch_lanes>;

/// Consecutive positions.
struct GroupPiece {
  Index position;
  Index length;
  Index slot;     // Where its first element's constants are.
  Index earlier;  // How many elements of the batch come before it.
};

class GroupBatch {
 public:
  /// Starts before the first batch, of a tensor that is not empty.
  explicit GroupBatch(const Grouping& grouping)
      : grouping_(grouping),
        across_(grouping.width < (grouping.rows > 1 ? long_run : block)),
        capacity_(across_ ? batch_lanes / grouping.width
                          : std::clamp<Index>(batch_elements / grouping.size(), 1, batch_lanes)),
        fold_(across_ ? rows_per_piece(grouping) : 1),
        end_(grouping.count()),
        end_row_(grouping.rows) {}

  /// Calls `visit(walk)` with shares of the batches. The batches stay as they are, and so does the order of each sum.
  template <class Visit>
  void share_batches(Executor* executor, const Tensor<std::byte>& out, Index cost, const Visit& visit) const {
    const Index per_sample = (grouping_.groups + capacity_ - 1) / capacity_;
    const auto first_group = [&](Index batch) {
      return batch / per_sample * grouping_.groups + batch % per_sample * capacity_;
    };
    for_each_share(if_bytes_divide(executor, out, grouping_.width), grouping_.samples * per_sample, 1,
                   out.info.element_count() * cost, [&](Index first, Index end) {
                     GroupBatch walk = *this;
                     walk.first_ = first_group(first);
                     walk.end_ = first_group(end);
                     visit(walk);
                   });
  }

  /// Calls `visit(walk)` with shares of the rows of every batch, for a kernel that sums nothing.
  template <class Visit>
  void share_rows(Executor* executor, const Visit& visit) const {
    for_each_share(executor, grouping_.rows, fold_, grouping_.count() * grouping_.size(), [&](Index first, Index end) {
      GroupBatch walk = *this;
      walk.first_row_ = first;
      walk.end_row_ = end;
      visit(walk);
    });
  }

  /// Moves to the next batch, if there is one.
  bool next() {
    first_ += count_;
    if (first_ == end_) return false;
    count_ = std::min(capacity_, grouping_.groups - first_ % grouping_.groups);  // It stays within a sample.
    return true;
  }

  [[nodiscard]] bool is_across() const { return across_; }
  /// False for all but one of the walks that `share_rows` gives.
  [[nodiscard]] bool has_first_row() const { return first_row_ == 0; }
  /// The number in the tensor of this batch's group 0.
  [[nodiscard]] Index first() const { return first_; }
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] bool is_small() const { return count_ * grouping_.size() <= batch_elements; }

  template <class Visit>
  void for_each_piece(const Visit& visit) const {
    Index earlier = 0;
    for (Index group = 0; group < (across_ ? 1 : count_); ++group) {
      Index start = grouping_.start(first_ + group) + first_row_ * grouping_.line();
      for (Index row = first_row_; row < end_row_; row += fold_, start += fold_ * grouping_.line()) {
        const Index n = grouping_.width * (across_ ? count_ * std::min(fold_, grouping_.rows - row) : 1);
        for (Index done = 0; done < n; done += piece_length) {
          visit(GroupPiece{start + done, std::min(piece_length, n - done), group, earlier + done});
        }
        earlier += n;
      }
    }
  }

  /// Calls `visit(slot)` for each place that holds a group's constant.
  template <class Visit>
  void for_each_slot(Index group, const Visit& visit) const {
    if (!across_ || fold_ * grouping_.width == 1) return visit(group);
    for (Index row = 0; row < fold_; ++row) {
      const Index start = row * grouping_.line() + group * grouping_.width;
      for (Index slot = start; slot < start + grouping_.width; ++slot) visit(slot);
    }
  }

  [[nodiscard]] float get(GroupConstants& constants, Index group) const {
    return constants.data()[across_ ? group * grouping_.width : group];
  }

  void set(GroupConstants& constants, Index group, float value) const {
    for_each_slot(group, [&](Index slot) { constants.data()[slot] = value; });
  }

  /// Sets every slot in use, and the spare ones up to a whole block.
  void fill(GroupConstants& constants, float value) const {
    const Index slots = across_ ? fold_ * count_ * grouping_.width : count_;
    for (float* first = constants.data(); first < constants.data() + slots; first += block) {
      for (Index i = 0; i < block; ++i) first[i] = value;
    }
  }

  /// The constants of a piece, from its element `done` on.
  [[nodiscard]] Stream<const float> of(GroupConstants& constants, const GroupPiece& piece, Index done = 0) const {
    return across_ ? Stream<const float>{constants.data() + done}
                   : Stream<const float>{constants.data() + piece.slot, 0};
  }

 private:
  /// Each lane costs scalar work once, so it should serve several rows. Pieces of whole blocks need no tails.
  static Index rows_per_piece(const Grouping& grouping) {
    const Index most = std::max<Index>(std::min(batch_lanes / grouping.line(), grouping.rows / 8), 1);
    for (Index rows = most; rows > most / 2; --rows) {
      if (rows * grouping.line() % block == 0) return rows;
    }
    return most;
  }

  Grouping grouping_;
  bool across_;
  Index capacity_;
  Index fold_;
  Index first_ = 0;
  Index count_ = 0;
  Index end_;
  Index first_row_ = 0;
  Index end_row_;
};

}  // namespace qkern::inline QKERN_ISA::detail::driver
