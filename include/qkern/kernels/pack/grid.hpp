// Where the blocks of a tensor lie, and where their codes and parameters are stored.
#pragma once

#include <qkern/formats/type_facts.hpp>
#include <qkern/kernels/pack/packed.hpp>
#include <qkern/kernels/pack/scheme.hpp>

namespace qkern::inline QKERN_ISA::detail::weights {

/// The weights as a matrix. A *tier* is the rows that share their scales.
struct Grid {
  Index rows;
  Index columns;
  Index block_rows;
  Index block_length;
  Index tier_blocks;       // The blocks in a tier.
  Index row_codes;         // The codes that are stored for a row, with their padding.
  Index tier_zero_points;  // Likewise.
  Index matrix_rows = 1;   // No tier crosses from one matrix of a stack to the next, so the last of each may be short.

  [[nodiscard]] Index matrix_tiers() const { return (matrix_rows + block_rows - 1) / block_rows; }
  [[nodiscard]] Index tiers() const { return tier_of(rows); }
  [[nodiscard]] Index tier_of(Index row) const {
    return block_rows == 1 ? row : row / matrix_rows * matrix_tiers() + row % matrix_rows / block_rows;
  }
  /// A tier ends where the next starts.
  [[nodiscard]] Index first_row(Index tier) const {
    return block_rows == 1 ? tier : tier / matrix_tiers() * matrix_rows + tier % matrix_tiers() * block_rows;
  }
  [[nodiscard]] Index position_of(Index row, Index column) const { return row * columns + column; }
  /// These three give places in the arrays, in elements.
  [[nodiscard]] Index code_of(Index row, Index column) const { return row * row_codes + column; }
  [[nodiscard]] Index scale_of(Index tier, Index block) const { return tier * tier_blocks + block; }
  [[nodiscard]] Index zero_point_of(Index tier, Index block) const { return tier * tier_zero_points + block; }
};

inline Index codes_per_byte(const Scheme& scheme) { return 8 / facts_for(scheme.code_type).bits; }

inline Grid grid_of(const Scheme& scheme, Index rows, Index columns, Index block_length) {
  const Index blocks = (columns + block_length - 1) / block_length;
  const Index per_byte = codes_per_byte(scheme);
  const Index row_codes = rounded_up(columns, scheme.row_end == RowEnd::Padded ? block_length : per_byte);
  return {rows, columns, scheme.block_rows, block_length, blocks, row_codes, rounded_up(blocks, per_byte)};
}

/// For a shape that has the axes which the scheme needs.
QKERN_NOINLINE inline Grid grid_of(const Scheme& scheme, const Shape& shape) {
  const int split = scheme.row_end == RowEnd::Ignored ? 0 : shape.rank() - 1;
  const Index columns = product(shape, split, shape.rank());
  const Index block_length = scheme.block_length == whole_row ? larger(columns, 1) : scheme.block_length;
  Grid grid = grid_of(scheme, product(shape, 0, split), columns, block_length);
  if (scheme.block_rows > 1) grid.matrix_rows = shape[split - 1];
  return grid;
}

/// The shapes are those of each format's runtime.
QKERN_NOINLINE inline PackedInfo info_of(const Scheme& scheme, const Shape& shape) {
  const Grid grid = grid_of(scheme, shape);
  const Index per_byte = codes_per_byte(scheme);
  PackedInfo info{.data = {scheme.code_type, shape},
                  .scales = {scheme.scale_type, shape},
                  .zero_points = {DataType::QAsymmU8, {0}},
                  .global_scale = {DataType::Float32, scheme.global_steps != 0 ? Shape{} : Shape{0}}};
  if (scheme.row_end == RowEnd::Ignored) {
    info.data = {DataType::QAsymmU8, {grid.row_codes / per_byte, 1}};
    info.scales.shape = {grid.tier_blocks};
    return info;
  }
  const int last = shape.rank() - 1;
  info.scales.shape[last] = grid.tier_blocks;
  if (grid.block_rows > 1) info.scales.shape[last - 1] = grid.matrix_tiers();
  if (scheme.row_end == RowEnd::Padded) {
    info.data = {DataType::QAsymmU8, info.scales.shape};
    info.data.shape.push_back(grid.block_length / per_byte);
  }
  if (scheme.has_zero_points) {
    info.zero_points.shape = info.scales.shape;
    info.zero_points.shape[last] = grid.tier_zero_points / per_byte;
  }
  return info;
}

}  // namespace qkern::inline QKERN_ISA::detail::weights
