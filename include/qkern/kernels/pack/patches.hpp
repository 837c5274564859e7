// How the two drivers cut a grid into work.
#pragma once

#include <qkern/engine/parallel.hpp>
#include <qkern/kernels/pack/grid.hpp>
#include <qkern/kernels/pack/loops.hpp>

namespace qkern::inline QKERN_ISA::detail::weights {

/// Whether the loops can take several blocks of this length at once.
constexpr bool shares_pieces(Index block_length) {
  return is_power_of_two_in(block_length, bundle_length, piece_length / blocks_at_once);
}

/// The same blocks as one long row, if nothing is stored between rows. Short rows then fill whole pieces.
inline Grid with_rows_joined(const Grid& grid, const Scheme& scheme) {
  const bool has_gaps =
      grid.columns % grid.block_length != 0 || (scheme.has_zero_points && grid.tier_zero_points != grid.tier_blocks);
  return has_gaps || grid.block_rows > 1 ? grid : grid_of(scheme, 1, grid.rows * grid.columns, grid.block_length);
}

/// Consecutive blocks of one tier: as many as share a piece, or else one.
struct BlockPatch {
  Index tier;
  Index first_block;
  Index blocks;

  /// Calls `visit(row, column, n)` for each piece.
  template <class Visit>
  void for_each_piece(const Grid& grid, const Visit& visit) const {
    const Index end = lesser((first_block + blocks) * grid.block_length, grid.columns);
    for (Index row = grid.first_row(tier), bottom = grid.first_row(tier + 1); row < bottom; ++row) {
      for (Index column = first_block * grid.block_length; column < end; column += piece_length) {
        visit(row, column, lesser(piece_length, end - column));
      }
    }
  }
};

/// The patches of a grid that is not empty. No two share a byte of any array.
class BlockPatches {
 public:
  /// It leaves out a last block that is short and not padded, which only the reference takes.
  BlockPatches(const Grid& grid, const Scheme& scheme)
      : grid_(grid),
        blocks_(scheme.row_end == RowEnd::Ignored ? grid.columns / grid.block_length : grid.tier_blocks),
        most_(shares_pieces(grid.block_length) ? piece_length / grid.block_length : 1),
        per_tier_((blocks_ + most_ - 1) / most_) {}

  [[nodiscard]] bool leaves_last_block() const { return blocks_ < grid_.tier_blocks; }

  /// Calls `visit(first, end)` for shares of the patches' numbers.
  void share(Executor* executor, ShareVisitor visit) const {
    for_each_share(executor, grid_.tiers() * per_tier_, 1, grid_.rows * grid_.columns, visit);
  }

  [[nodiscard]] BlockPatch operator[](Index number) const {
    const Index first_block = number % per_tier_ * most_;
    return {number / per_tier_, first_block, lesser(most_, blocks_ - first_block)};
  }

 private:
  Grid grid_;
  Index blocks_;  // Of a tier.
  Index most_;    // In a patch.
  Index per_tier_;
};

/// The target's loops for moving codes to and from a byte each.
QKERN_LAZY PackingLoops nibble_loops_on(Target target) {
  return SimdTargets::pick<PackingLoops>(target, [](auto tag) { return packing_loops<4>(tag); });
}

}  // namespace qkern::inline QKERN_ISA::detail::weights
