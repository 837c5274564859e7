// Reduces each group of a batch. A few dozen terms are summed in f32, and those sums in f64, so that the error does not
// grow with the size of a group.
#pragma once

#include <qkern/engine/groups/batch.hpp>

namespace qkern::inline QKERN_ISA::detail::driver {

class GroupTotals {
 public:
  /// Calls `add(piece, totals)` for each piece, which acts as a `ReduceLoop` does. Returns one total per group.
  template <Reduction Kind, class Add>
  Totals collect(const GroupBatch& batch, const Add& add) {
    const Totals totals = latest();
    Index terms = 0;  // In each slot.
    bool merged = false;
    batch.for_each_piece([&](const GroupPiece& piece) {
      if (terms > 0 && (!batch.is_across() || terms + piece.runs.count > 48)) {
        merge_slots<Kind>(batch, merged);
        merged = true;
        terms = 0;
      }
      if (terms == 0 && batch.is_across()) {
        if constexpr (has_linear(Kind)) batch.fill(linear_, reduction_identity(Kind));
        if constexpr (has_squares(Kind)) batch.fill(squares_, 0);
      }
      add(piece, totals);
      terms += piece.runs.count;
    });
    if (!merged && batch.slots_are_groups()) return totals;

    merge_slots<Kind>(batch, merged);
    for (Index group = 0; group < batch.count(); ++group) {
      if constexpr (has_linear(Kind)) totals.linear[group] = static_cast<float>(wide_.data()[group].linear);
      if constexpr (has_squares(Kind)) totals.squares[group] = static_cast<float>(wide_.data()[group].squares);
    }
    return totals;
  }

  /// What `collect` last returned.
  Totals latest() { return {linear_.data(), squares_.data()}; }

  /// For a kernel that is given its totals.
  GroupConstants& linear() { return linear_; }
  GroupConstants& squares() { return squares_; }

 private:
  struct Wide {
    double linear;
    double squares;
  };

  template <Reduction Kind>
  QKERN_NOINLINE void merge_slots(const GroupBatch& batch, bool has_earlier) {
    for (Index group = 0; group < batch.count(); ++group) {
      Wide total = has_earlier ? wide_.data()[group] : Wide{static_cast<double>(reduction_identity(Kind)), 0};
      batch.for_each_slot(group, [&](Index slot) {
        if constexpr (has_linear(Kind)) {
          const auto part = static_cast<double>(linear_.data()[slot]);
          total.linear = Kind != Reduction::Maximum ? total.linear + part : total.linear > part ? total.linear : part;
        }
        if constexpr (has_squares(Kind)) total.squares += static_cast<double>(squares_.data()[slot]);
      });
      wide_.data()[group] = total;
    }
  }

  GroupConstants linear_;
  GroupConstants squares_;
  Tile<Wide, batch_slots> wide_;
};

}  // namespace qkern::inline QKERN_ISA::detail::driver
