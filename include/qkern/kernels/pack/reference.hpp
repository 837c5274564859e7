#pragma once

#include <qkern/engine/element.hpp>
#include <qkern/kernels/pack/job.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail::reference {

inline void store_weight_code(const Tensor<std::byte>& codes, Index place, std::int32_t code) {
  if (codes.type.is_packed()) return store_packed(codes, place, static_cast<std::byte>(code));
  codes.data[place] = static_cast<std::byte>(code);
}

inline std::uint8_t load_weight_code(const Tensor<const std::byte>& codes, Index place) {
  return static_cast<std::uint8_t>(codes.type.is_packed() ? load_packed(codes, place) : codes.data[place]);
}

/// Where a weight's code is stored.
inline Index code_place(const weights::Scheme& scheme, const weights::Grid& grid, Index row, Index column) {
  return grid.code_of(row, column) ^ (scheme.starts_in_high_nibble ? 1 : 0);
}

inline float load_at(const Input& in, Index position) { return load(in, coordinates_of(in.info.shape, position)); }

inline Reach tensor_reach(const Input& in) {
  Reach reach;
  for_each_element(in.info.shape, [&](const Coordinates& at) { reach.include(load(in, at)); });
  return reach;
}

/// The scaling of a block whose reach is known.
inline weights::BlockScaling choose_scaling(const weights::PackJob& job, Index tier, Index block, Reach reach) {
  const weights::Grid& grid = job.grid;
  const Index column = block * grid.block_length;
  const float first = reach.peak() == 0 ? load_at(job.in, grid.position_of(grid.first_row(tier), column)) : 0;
  const bool is_short = column + grid.block_length > grid.columns;
  return job.choose({reach, first, is_short, job.in.info.type, job.global_scale}, job.scheme);
}

QKERN_NOINLINE inline void pack_block(const weights::PackJob& job, Index tier, Index block) {
  const weights::Scheme& scheme = job.scheme;
  const weights::Grid& grid = job.grid;
  const Index top = grid.first_row(tier);
  const Index bottom = grid.first_row(tier + 1);
  const Index left = block * grid.block_length;

  Reach reach;
  for (Index row = top; row < bottom; ++row) {
    for (Index column = left; column < lesser(left + grid.block_length, grid.columns); ++column) {
      reach.include(load_at(job.in, grid.position_of(row, column)));
    }
  }
  const weights::BlockScaling scaling = choose_scaling(job, tier, block, reach);

  job.encode_scale(scaling.scale, scale_address(job.out.scales, scheme, grid.scale_of(tier, block)), {}, {});
  if (scheme.has_zero_points) {
    const Tensor<std::byte> zero_points = code_array(job.out.zero_points, scheme);
    store_weight_code(zero_points, grid.zero_point_of(tier, block), scaling.zero_point);
    if (block + 1 == grid.tier_blocks && block + 1 < grid.tier_zero_points) {
      store_weight_code(zero_points, grid.zero_point_of(tier, block + 1), scheme.middle_code);
    }
  }

  const std::int32_t padding = scheme.row_end == weights::RowEnd::Padded ? 0 : scheme.middle_code;
  for (Index row = top; row < bottom; ++row) {
    for (Index column = left; column < lesser(left + grid.block_length, grid.row_codes); ++column) {
      const std::int32_t code =
          column < grid.columns ? job.encode(load_at(job.in, grid.position_of(row, column)), scaling, scheme) : padding;
      store_weight_code(code_array(job.out.data, scheme), code_place(scheme, grid, row, column), code);
    }
  }
}

inline void pack(const weights::PackJob& job) {
  for (Index tier = 0; tier < job.grid.tiers(); ++tier) {
    for (Index block = 0; block < job.grid.tier_blocks; ++block) pack_block(job, tier, block);
  }
}

/// Unpacks `n` weights of a row.
QKERN_NOINLINE inline void unpack_run(const weights::UnpackJob& job, Index row, Index first, Index n) {
  const weights::Scheme& scheme = job.scheme;
  const weights::Grid& grid = job.grid;
  const Index tier = grid.tier_of(row);
  for (Index column = first; column < first + n; ++column) {
    const Index block = column / grid.block_length;
    const float stored = job.decode_scale(scale_address(job.in.scales, scheme, grid.scale_of(tier, block)), {});
    const Affine affine{rounded_product(job.global_scale, stored),
                        scheme.has_zero_points
                            ? load_weight_code(code_array(job.in.zero_points, scheme), grid.zero_point_of(tier, block))
                            : scheme.middle_code};
    const float weight =
        job.decode(load_weight_code(code_array(job.in.data, scheme), code_place(scheme, grid, row, column)), affine);
    // CPUs differ on the bits of a NaN that they compute.
    const bool is_computed_nan = is_nan(weight) && !is_finite(affine.scale);
    store(job.out, coordinates_of(job.out.info.shape, grid.position_of(row, column)),
          is_computed_nan ? float_of(f32_quiet_nan) : weight);
  }
}

inline void unpack(const weights::UnpackJob& job) {
  for (Index row = 0; row < job.grid.rows; ++row) unpack_run(job, row, 0, job.grid.columns);
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
