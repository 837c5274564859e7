// Walks the groups of a normalization or a softmax, a few at a time, in one of three ways:
// - Along: a piece holds one run of each group of the batch, and the elements of a run share their constants.
// - Across: a run is a row of many narrow groups side by side, so each of its elements has a slot of its own for
//   totals and constants. Short rows are folded, several into one run.
// - Transposed: groups that are too small to fill vectors are transposed into a buffer, and walked across there.
#pragma once

#include <qkern/engine/groups/grouping.hpp>
#include <qkern/engine/groups/loops.hpp>
#include <qkern/engine/parallel.hpp>

#include <cstring>

namespace qkern::inline QKERN_ISA::detail::driver {

/// The most groups in a batch, and the most slots in a run across them.
inline constexpr Index batch_slots = tile_length / 2;

/// Small groups are batched up to this many elements, and so stay in the cache between passes. No piece is longer.
inline constexpr Index batch_elements = 4 * summed_length;

/// From this length on, a batch is a single group, so that it stays in L1.
inline constexpr Index least_relayed_run = 384;

/// One value for each group of a batch, or for each slot.
using GroupConstants = Tile<float, batch_slots>;

/// How a kernel goes over each batch.
enum class Passes : std::uint8_t {
  One,  // It sums nothing.
  Several,
  Relayed,  // Several, by a `Relay` where that suits.
};

/// Consecutive positions.
struct GroupPiece {
  Index position;
  Runs runs;
  Index earlier;  // How many elements of the batch come before it.
};

class GroupBatch {
 public:
  /// Starts before the first batch, of a tensor that is not empty. `longest_run` is at most `batch_elements`.
  GroupBatch(const Grouping& grouping, Passes passes, Index longest_run = summed_length)
      : grouping_(grouping),
        longest_run_(longest_run),
        is_transposed_(passes != Passes::One && suits_transposing(grouping)),
        across_(is_transposed_ || grouping.width == 1 ||
                (grouping.rows > 1 &&
                 (passes != Passes::One ? grouping.width < long_run : grouping.row_length() <= batch_slots))),
        capacity_(is_transposed_ ? groups_transposed(grouping)
                  : across_      ? batch_slots / grouping.width
                                 : groups_along(grouping, passes)),
        neighbours_(is_transposed_ ? grouping.count() : grouping.groups),
        fold_(across_ && !is_transposed_ ? rows_per_run(grouping) : 1),
        slots_per_group_(across_ && !is_transposed_ ? fold_ * grouping.width : 1),
        depth_(grouping.groups <= capacity_ ? lesser(batch_elements / (fold_ * grouping.row_length()), 16) : 1),
        end_(grouping.count()),
        end_row_(grouping.rows) {}

  /// Calls `visit(walk)` with shares of the batches. The batches stay as they are, and so does the order of each sum.
  template <class Visit>
  void share_batches(Executor* executor, const Tensor<std::byte>& out, Index cost, const Visit& visit) const {
    const Index per_sample = batches_per_sample();
    const auto first_group = [&](Index batch) {
      return batch / per_sample * neighbours_ + batch % per_sample * capacity_;
    };
    for_each_share(if_bytes_divide(executor, out, grouping_.width), end_ / neighbours_ * per_sample, 1,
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
    const Index place = first_ < neighbours_ ? first_ : first_ % neighbours_;
    count_ = lesser(capacity_, neighbours_ - place);
    return true;
  }

  [[nodiscard]] bool is_across() const { return across_; }
  [[nodiscard]] bool is_transposed() const { return is_transposed_; }
  /// Whether the whole tensor is so few transposed groups that narrower vectors suit it better. Each lane has a group
  /// to itself, so they give the same bits.
  [[nodiscard]] bool has_few_groups() const { return is_transposed_ && neighbours_ < 2 * widest_lanes; }
  /// If it is transposed, the matrix that it makes in the tensor. Each run is a sample, or a group if those are
  /// contiguous.
  [[nodiscard]] Runs samples() const {
    const Index groups = groups_per_run(grouping_);
    return {count_ / groups, groups * grouping_.size()};
  }
  /// The number in the tensor of one of this batch's groups. Transposing changes their order.
  [[nodiscard]] Index number_of(Index group) const {
    if (!is_transposed_ || grouping_.rows == 1) return first_ + group;
    return first_ + group % samples().count * grouping_.groups + group / samples().count;
  }
  /// False for all but one of the walks that `share_rows` gives.
  [[nodiscard]] bool has_first_row() const { return first_row_ == 0; }
  /// The least number that this batch's groups have in the tensor.
  [[nodiscard]] Index first() const { return first_; }
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index elements() const { return count_ * grouping_.size(); }
  [[nodiscard]] Index batches_per_sample() const { return (neighbours_ + capacity_ - 1) / capacity_; }
  /// The positions from this batch to the next, within a sample.
  [[nodiscard]] Index distance_to_next() const { return count_ * grouping_.width; }

  /// Whether the next batch has the same pieces, that much further on, and they suit an `OverlappedLoop`.
  [[nodiscard]] bool suits_overlap() const {
    return !across_ && grouping_.width >= least_overlapped_run && grouping_.samples == 1 && first_ + 2 * count_ <= end_;
  }

  /// Whether, besides, each batch is one group in one run, as a `Relay` needs.
  [[nodiscard]] bool suits_relay() const {
    return capacity_ == 1 && grouping_.rows == 1 && grouping_.width <= longest_run_;
  }
  /// If so, how many groups of this walk come after this one.
  [[nodiscard]] Index groups_after() const { return end_ - first_ - 1; }
  void skip(Index groups) { first_ += groups; }

  template <class Visit>
  void for_each_piece(const Visit& visit) const {
    const Index width = grouping_.width;
    Index earlier = 0;
    Index start = grouping_.start(first_) + first_row_ * grouping_.row_length();
    for (Index row = first_row_; row < end_row_;) {
      // Across groups, one piece takes several rows. Along them, a long row takes several pieces.
      const Index folded = across_ ? lesser(fold_, end_row_ - row) : 1;
      const Runs whole = is_transposed_ ? Runs{grouping_.size(), count_}
                         : across_      ? Runs{lesser(depth_, (end_row_ - row) / folded), folded * count_ * width}
                                        : Runs{count_, width};
      for (Index done = 0, length = 0; done < whole.length; done += length) {
        length = piece_length(whole.length - done);
        visit(GroupPiece{start + done, {whole.count, length}, earlier + done});
      }
      const Index rows = across_ ? whole.count * folded : 1;
      row += rows;
      start += rows * grouping_.row_length();
      earlier += rows * count_ * width;
    }
  }

  /// Whether each group has one slot, and that is its own number.
  [[nodiscard]] bool slots_are_groups() const { return slots_per_group_ == 1; }

  /// Calls `visit(slot)` for each slot of a group.
  template <class Visit>
  void for_each_slot(Index group, const Visit& visit) const {
    if (slots_are_groups()) return visit(group);
    for (Index row = 0; row < fold_; ++row) {
      const Index start = row * grouping_.row_length() + group * grouping_.width;
      for (Index slot = start; slot < start + grouping_.width; ++slot) visit(slot);
    }
  }

  /// The groups' values by slot: where they are if that is the same, and else in `slots`. They may lie in `slots`
  /// already, since no slot comes before its group.
  QKERN_NOINLINE const float* spread(const float* values, GroupConstants& slots) const {
    if (slots_are_groups()) return values;
    for (Index group = count_ - 1; group >= 0; --group) {
      for_each_slot(group, [&slots, value = values[group]](Index slot) { slots.data()[slot] = value; });
    }
    return slots.data();
  }

  /// Sets every slot in use, and the spare ones up to a multiple of 8.
  QKERN_NOINLINE void fill(GroupConstants& constants, float value) const {
    const Index n = count_ * slots_per_group_;
    if (n > 64 && bits_of(value) == 0) {
      std::memset(constants.data(), 0, to_size(covering_vectors(n)) * sizeof(float));
    } else {
      repeat(value, n, constants.data());
    }
  }

 private:
  /// The length of the next piece of a row that has `left` elements to go. The last piece is at least a vector long.
  [[nodiscard]] Index piece_length(Index left) const {
    return left <= longest_run_ ? left : left < longest_run_ + widest_lanes ? longest_run_ - chunk : longest_run_;
  }

  static Index groups_per_run(const Grouping& grouping) { return grouping.rows == 1 ? 1 : grouping.groups; }

  /// A transposed batch takes half of the buffer. The other half holds it in the tensor's order.
  static Index groups_transposed(const Grouping& grouping) {
    const Index groups = groups_per_run(grouping);
    const Index runs = lesser(batch_slots / groups, batch_elements / 2 / (groups * grouping.size()));
    return (runs - runs % widest_lanes) * groups;
  }

  /// Whether the groups are short and contiguous, or are the columns of small samples.
  static bool suits_transposing(const Grouping& grouping) {
    if (grouping.rows == 1) return 1 < grouping.width && grouping.width < 32;
    return grouping.width == 1 && grouping.rows <= 64 && groups_transposed(grouping) > 0;
  }

  /// The loops that find constants take 8 groups at a time.
  static Index groups_along(const Grouping& grouping, Passes passes) {
    if (grouping.width > summed_length ||
        (passes == Passes::Relayed && grouping.rows == 1 && grouping.width >= least_relayed_run))
      return 1;
    const Index most =
        clamped(batch_elements / (passes != Passes::One ? grouping.size() : grouping.width), 1, batch_slots);
    return most < 8 ? most : most - most % 8;
  }

  /// Each slot costs scalar work once, so it should serve several rows. Runs of whole chunks need no tails.
  static Index rows_per_run(const Grouping& grouping) {
    const Index most = larger(lesser(batch_slots / grouping.row_length(), grouping.rows / 8), 1);
    for (Index rows = most; rows > most / 2; --rows) {
      if (rows * grouping.row_length() % chunk == 0) return rows;
    }
    return most;
  }

  Grouping grouping_;
  Index longest_run_;
  bool is_transposed_;
  bool across_;
  Index capacity_;
  Index neighbours_;  // No batch crosses a multiple of this many groups, which is usually a sample.
  Index fold_;        // Across groups, the rows in a run.
  Index slots_per_group_;
  Index depth_;  // Across groups, the most runs in a piece. Only a batch of whole rows has them end to end.
  Index first_ = 0;
  Index count_ = 0;
  Index end_;
  Index first_row_ = 0;
  Index end_row_;
};

}  // namespace qkern::inline QKERN_ISA::detail::driver
