// The driver of `pack`.
#pragma once

#include <qkern/engine/access/reader_writer.hpp>
#include <qkern/kernels/pack/patches.hpp>
#include <qkern/kernels/pack/reference.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail::weights {

/// Reads pieces of the weights, and finds the reach of their blocks.
QKERN_LAZY class BlockReader {
 public:
  BlockReader(const Source& in, Target target, BlockReachLoop loop) : reader_(in, target), loop_(loop) {}

  /// A piece, with zeros after it up to a multiple of `unit`. The last piece is remembered.
  const float* read(Index position, Index n, Index unit) {
    if (position == position_) return values_;
    position_ = position;
    const Index padding = -n & (unit - 1);
    if (padding == 0) return values_ = reader_.read(position, n, tile_.data());
    reader_.read_into(position, n, tile_.data());
    std::memset(tile_.data() + n, 0, to_size(padding) * sizeof(float));
    return values_ = tile_.data();
  }

  /// Widens the reaches of a piece's blocks, whose length `shares_pieces`.
  void measure_blocks(Index position, Index n, BlockTables& tables) {
    const Index unit = blocks_at_once << tables.shift;
    loop_({(n + (-n & (unit - 1))) >> tables.shift, Index{1} << tables.shift}, tables, read(position, n, unit));
  }

  /// Widens the first reach to take in a whole piece. It uses the next few as well.
  void measure_piece(Index position, Index n, BlockTables& tables) {
    constexpr Index unit = blocks_at_once * bundle_length;
    loop_({blocks_at_once, rounded_up(n, unit) / blocks_at_once}, tables, read(position, n, unit));
    Reach reach;
    for (Index k = 0; k < blocks_at_once; ++k) reach.include({tables.belows[k], tables.aboves[k]});
    tables.belows[0] = reach.below;
    tables.aboves[0] = reach.above;
  }

 private:
  WithScratch<Reader, short_scratch> reader_;
  BlockReachLoop loop_;
  Tile<float, piece_length> tile_;
  Index position_ = -1;
  const float* values_ = nullptr;
};

/// The reach of a whole tensor that is not empty.
QKERN_LAZY QKERN_NOINLINE Reach tensor_reach(const Source& in, BlockReachLoop loop, Target target, Executor* executor) {
  const Index count = in.info.element_count();
  const int tasks = task_count(executor, count / piece_length, count / 2);
  Reach found[most_tasks];  // NOLINT(modernize-avoid-c-arrays): see `Tile`.
  const auto measure = [&](int task, Index first, Index end) {
    BlockReader<Unused...> reader(in, target, loop);
    BlockTables tables;
    for (; first < end; first += piece_length) reader.measure_piece(first, lesser(piece_length, end - first), tables);
    found[task].include({tables.belows[0], tables.aboves[0]});
  };
  run_tasks(executor, tasks, count, measure, piece_length);
  for (int task = 1; task < tasks; ++task) found[0].include(found[task]);
  return found[0];
}

/// Packs patches on one thread.
QKERN_LAZY class Packer {
 public:
  Packer(const PackJob& job, const Source& in, const PackLoops& loops, EncodeLoop narrow_scales, Target target)
      : job_(job),
        loops_(loops),
        narrow_scales_(narrow_scales),
        shares_pieces_(shares_pieces(job.grid.block_length)),
        reader_(in, target, loops.reach),
        codes_(code_array(job.out.data, job.scheme), nibble_loops_on<Unused...>(target)),
        zero_points_(code_array(job.out.zero_points, job.scheme), nibble_loops_on<Unused...>(target)) {
    while (Index{1} << tables_.shift != (shares_pieces_ ? job.grid.block_length : piece_length)) ++tables_.shift;
  }

  void pack(const BlockPatch& patch) {
    measure(patch);
    if (!choose(patch)) {
      for (Index k = 0; k < patch.blocks; ++k) reference::pack_block(job_, patch.tier, patch.first_block + k);
      return;
    }
    store_scales(patch);
    if (job_.scheme.has_zero_points) store_zero_points(patch);
    patch.for_each_piece(job_.grid, [&](Index row, Index column, Index n) { encode(row, column, n); });
  }

 private:
  void measure(const BlockPatch& patch) {
    const std::size_t bytes = to_size(covering_vectors(patch.blocks)) * sizeof(std::int32_t);
    std::memset(tables_.belows, 0, bytes);
    std::memset(tables_.aboves, 0, bytes);
    patch.for_each_piece(job_.grid, [&](Index row, Index column, Index n) {
      const Index position = job_.grid.position_of(row, column);
      shares_pieces_ ? reader_.measure_blocks(position, n, tables_) : reader_.measure_piece(position, n, tables_);
    });
  }

  /// Returns whether the loops are exact for these blocks: whether each is all zeros, or has an ordinary peak.
  bool choose(const BlockPatch& patch) {
    const bool has_loop = loops_.choose != nullptr;
    if (has_loop && loops_.choose(patch.blocks, tables_, job_.scheme, job_.global_scale)) return true;
    for (Index k = 0; k < patch.blocks; ++k) {
      const Reach reach{tables_.belows[k], tables_.aboves[k]};
      if (reach.peak() != 0 && !is_ordinary(reach.peak())) return false;
      if (reach.peak() != 0 && has_loop) continue;
      const BlockScaling scaling = reference::choose_scaling(job_, patch.tier, patch.first_block + k, reach);
      tables_.scales[k] = scaling.scale;
      tables_.reciprocals[k] = scaling.reciprocal;
      tables_.zero_points[k] = scaling.zero_point;
    }
    return true;
  }

  void store_scales(const BlockPatch& patch) {
    narrow_scales_(covering_chunks(patch.blocks), bytes_.data(), tables_.scales, nullptr, nullptr, {}, Traffic::Cached);
    copy_bytes(scale_address(job_.out.scales, job_.scheme, job_.grid.scale_of(patch.tier, patch.first_block)),
               bytes_.data(), patch.blocks * facts_for(job_.scheme.scale_type).bytes);
  }

  void store_zero_points(const BlockPatch& patch) {
    for (Index first = 0; first < patch.blocks; first += chunk) {  // A loop of constant length compiles to vectors.
      for (Index k = 0; k < chunk; ++k)
        bytes_.values[first + k] = static_cast<std::byte>(tables_.zero_points[first + k]);
    }
    bytes_.values[patch.blocks] = static_cast<std::byte>(job_.scheme.middle_code);
    zero_points_.write(job_.grid.zero_point_of(patch.tier, patch.first_block), 1,
                       rounded_up(patch.blocks, codes_per_byte(job_.scheme)), bytes_.data());
  }

  void encode(Index row, Index column, Index n) {
    const Grid& grid = job_.grid;
    const Index position = grid.position_of(row, column);
    const NextPiece next{job_.in.data, position + (grid.block_rows > 1 ? grid.columns : n), job_.in.type.bytes};
    loops_.encode(covering_chunks(n), bytes_.data(), reader_.read(position, n, chunk), tables_, job_.scheme, next);
    const Index stored = column + n == grid.columns ? grid.row_codes - column : n;
    if (stored > n) std::memset(bytes_.data() + n, 0, to_size(stored - n));
    codes_.write(grid.code_of(row, column), 1, stored, bytes_.data());
  }

  const PackJob& job_;
  PackLoops loops_;
  EncodeLoop narrow_scales_;
  bool shares_pieces_;
  BlockReader<Unused...> reader_;
  Storage<std::byte> codes_;
  Storage<std::byte> zero_points_;
  BlockTables tables_;
  Tile<std::byte, piece_length> bytes_;
};

}  // namespace qkern::inline QKERN_ISA::detail::weights

namespace qkern::inline QKERN_ISA::detail::driver {

QKERN_LAZY void pack(weights::PackJob job, const Source& in, const weights::PackLoops& loops, EncodeLoop narrow_scales,
                     Target target, Executor* executor) {
  job.grid = with_rows_joined(job.grid, job.scheme);
  const weights::BlockPatches patches(job.grid, job.scheme);
  patches.share(executor, [&](Index first, Index end) {
    weights::Packer<Unused...> packer(job, in, loops, narrow_scales, target);
    for (Index number = first; number < end; ++number) packer.pack(patches[number]);
  });
  if (patches.leaves_last_block()) reference::pack_block(job, 0, job.grid.tier_blocks - 1);
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
