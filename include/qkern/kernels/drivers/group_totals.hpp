// Reduces each group of a batch. A few dozen terms are summed in f32, and those sums in f64, so that the error does not
// grow with the size of a group.
#pragma once

#include <qkern/kernels/drivers/group_batch.hpp>

#include <cstring>

namespace qkern::inline QKERN_ISA::detail::driver {

template <Reduction Kind>
class GroupTotals {
 public:
  GroupTotals(const GroupBatch& batch, Target target)
      : batch_(batch),
        rows_(
            SimdTargets::pick<ReductionRows>(target, []<class Rows>(Rows) { return Rows::template reduce<Kind>(); })) {}

  /// Reduces `values_of(piece)` over the batch's pieces. Only `Reduction::Moments` takes pivots, one per slot.
  template <class ValuesOf>
  void reduce(const ValuesOf& values_of, const float* pivots = nullptr) {
    for (Index group = 0; group < batch_.count(); ++group) totals_.data()[group] = nothing;
    if (!batch_.is_across()) {
      return batch_.for_each_piece([&](const GroupPiece& piece) { add_along(piece, values_of(piece), pivots); });
    }
    batch_.for_each_piece([&](const GroupPiece& piece) { add_across(piece.length, values_of(piece), pivots); });
    if (terms_ > 0) empty_lanes();
  }

  [[nodiscard]] const Totals& operator[](Index group) { return totals_.data()[group]; }

 private:
  static constexpr bool has_pivots = Kind == Reduction::Moments;
  static constexpr float identity = reduction_identity(Kind);
  static constexpr Index terms_per_lane = 48;
  static constexpr Totals nothing{static_cast<double>(identity), 0};

  static void merge(Totals& total, const Totals& part) {
    if constexpr (has_linear(Kind)) total.linear = combined<Kind>(total.linear, part.linear);
    if constexpr (has_squares(Kind)) total.squares += part.squares;
  }

  // A tail is completed with values that add nothing: the identity, or else the pivots.

  void add_along(const GroupPiece& piece, const float* x, const float* pivots) {
    Totals& total = totals_.data()[piece.slot];
    const float pivot = has_pivots ? pivots[piece.slot] : identity;
    const Index whole = whole_blocks(piece.length);
    if (whole > 0) merge(total, rows_.along(whole, x, pivot));
    if (whole == piece.length) return;
    if (Kind == Reduction::Maximum && whole > 0) {  // It does no harm to see an element twice.
      return merge(total, rows_.along(block, x + piece.length - block, pivot));
    }
    BlockOf<float> tail;
    merge(total, rows_.along(block, completed(tail, x + whole, piece.length - whole, pivot), pivot));
  }

  void add_across(Index n, const float* x, const float* pivots) {
    if (terms_ == 0) {
      if constexpr (has_linear(Kind)) batch_.fill(linear_, identity);
      if constexpr (has_squares(Kind)) batch_.fill(squares_, 0);
    }
    const Index whole = whole_blocks(n);
    if (whole > 0) rows_.across(whole, linear_.data(), squares_.data(), x, pivots);
    if (const Index rest = n - whole; rest > 0) {
      BlockOf<float> tail;
      completed(tail, x + whole, rest, identity);
      if constexpr (has_pivots) std::memcpy(tail.data() + rest, pivots + n, to_size(block - rest) * sizeof(float));
      rows_.across(block, linear_.data() + whole, squares_.data() + whole, tail.data(),
                   has_pivots ? pivots + whole : nullptr);
    }
    if (++terms_ == terms_per_lane) empty_lanes();
  }

  void empty_lanes() {
    for (Index group = 0; group < batch_.count(); ++group) {
      Totals total = totals_.data()[group];
      batch_.for_each_slot(group, [&](Index slot) {
        merge(total, {has_linear(Kind) ? static_cast<double>(linear_.data()[slot]) : 0,
                      has_squares(Kind) ? static_cast<double>(squares_.data()[slot]) : 0});
      });
      totals_.data()[group] = total;
    }
    terms_ = 0;
  }

  const GroupBatch& batch_;
  ReductionRows rows_;
  Index terms_ = 0;  // In each lane of `linear_` and `squares_`.
  GroupConstants linear_;
  GroupConstants squares_;
  Tile<Totals, batch_lanes> totals_;
};

}  // namespace qkern::inline QKERN_ISA::detail::driver
