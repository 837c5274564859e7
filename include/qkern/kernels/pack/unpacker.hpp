// The driver of `unpack`.
#pragma once

#include <qkern/engine/access/reader_writer.hpp>
#include <qkern/engine/checks.hpp>
#include <qkern/kernels/pack/patches.hpp>
#include <qkern/kernels/pack/reference.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace qkern::inline QKERN_ISA::detail::weights {

struct UnpackLoops {
  DecodeLoop widen_scales;
  DecodeLoop decode;  // It takes a scale and a zero point for each bundle.
};

/// Unpacks patches on one thread.
QKERN_LAZY class Unpacker {
 public:
  Unpacker(const UnpackJob& job, const Sink& out, const UnpackLoops& loops, Target target, Traffic traffic)
      : job_(job),
        loops_(loops),
        target_(target),
        writer_(out, target),
        traffic_(writer_.is_plain() ? traffic : Traffic::Cached),
        codes_(code_array(job.in.data, job.scheme), nibble_loops_on<Unused...>(target)),
        stored_zero_points_(code_array(job.in.zero_points, job.scheme), nibble_loops_on<Unused...>(target)) {
    repeat(job.scheme.middle_code, piece_blocks, zero_points_.data());
  }

  void unpack(const BlockPatch& patch) {
    const bool are_loops_exact = load_scales(patch);
    if (job_.scheme.has_zero_points) load_zero_points(patch);
    patch.for_each_piece(job_.grid, [&](Index row, Index column, Index n) {
      are_loops_exact ? decode(row, column, n) : reference::unpack_run(job_, row, column, n);
    });
  }

 private:
  /// Gives each bundle of a piece the value of its block.
  template <class T>
  void spread(const T* values, const BlockPatch& patch, T* bundles) const {
    const Index per_block = lesser(job_.grid.block_length + bundle_length - 1, piece_length) / bundle_length;
    repeat_each(values, per_block, 0, patch.blocks * per_block, bundles);
  }

  /// Returns whether the loops are exact for them.
  bool load_scales(const BlockPatch& patch) {
    const Index size = facts_for(job_.scheme.scale_type).bytes;
    const Index count = covering_chunks(patch.blocks);
    std::memcpy(bytes_.data(),
                scale_address(job_.in.scales, job_.scheme, job_.grid.scale_of(patch.tier, patch.first_block)),
                to_size(patch.blocks * size));
    std::memset(bytes_.data() + patch.blocks * size, 0, to_size((count - patch.blocks) * size));

    Tile<float, piece_blocks> scales;
    const float one = 1;
    loops_.widen_scales(count, scales.data(), bytes_.data(), &one, nullptr, Traffic::Cached, Spacing::Uniform);
    for (Index first = 0; first < count; first += chunk) {
      for (Index k = 0; k < chunk; ++k) scales.values[first + k] *= job_.global_scale;
    }
    spread(scales.data(), patch, scales_.data());
    const std::span<const float> used(scales.data(), to_size(patch.blocks));
    return first_outside<std::uint32_t>(used, ~f32_sign, 0, f32_infinity - 1) < 0 &&
           loops_are_exact(target_, per_axis(0, used));
  }

  void load_zero_points(const BlockPatch& patch) {
    stored_zero_points_.read(job_.grid.zero_point_of(patch.tier, patch.first_block), 1, patch.blocks, bytes_.data());
    Tile<std::int32_t, piece_blocks> zero_points;
    for (Index k = 0; k < patch.blocks; ++k) zero_points.values[k] = static_cast<std::int32_t>(bytes_.values[k]);
    spread(zero_points.data(), patch, zero_points_.data());
  }

  void decode(Index row, Index column, Index n) {
    const Index position = job_.grid.position_of(row, column);
    codes_.read(job_.grid.code_of(row, column), 1, n, bytes_.data());
    float* const weights = writer_.destination(position, n, weights_.data());
    const AffinePiece piece{scales_.data(), zero_points_.data(), n, Spacing::PerBundle};
    piece.run(loops_.decode, Stream<float>{weights}, Stream<const std::byte>{bytes_.data()}, traffic_, piece.spacing);
    writer_.write(position, n, weights);
  }

  const UnpackJob& job_;
  UnpackLoops loops_;
  Target target_;
  WithScratch<Writer, short_scratch> writer_;
  Traffic traffic_;
  Storage<const std::byte> codes_;
  Storage<const std::byte> stored_zero_points_;
  Tile<float, piece_blocks + 8> scales_;  // For each bundle. `repeat_each` writes a few more.
  Tile<std::int32_t, piece_blocks + 8> zero_points_;
  Tile<std::byte, piece_length> bytes_;
  Tile<float, piece_length> weights_;
};

}  // namespace qkern::inline QKERN_ISA::detail::weights

namespace qkern::inline QKERN_ISA::detail::driver {

QKERN_LAZY void unpack(weights::UnpackJob job, const Sink& out, const weights::UnpackLoops& loops, Target target,
                       Executor* executor) {
  job.grid = with_rows_joined(job.grid, job.scheme);
  const weights::BlockPatches patches(job.grid, job.scheme);
  const Traffic traffic = traffic_for(out.info.element_count());
  patches.share(executor, [&](Index first, Index end) {
    weights::Unpacker<Unused...> unpacker(job, out, loops, target, traffic);
    for (Index number = first; number < end; ++number) unpacker.unpack(patches[number]);
    if (traffic != Traffic::Cached) finish_streams(target);
  });
  if (patches.leaves_last_block()) {
    const Index n = job.grid.columns % job.grid.block_length;
    reference::unpack_run(job, 0, job.grid.columns - n, n);
  }
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
