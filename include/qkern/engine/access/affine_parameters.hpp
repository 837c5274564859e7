// Presents a tensor's scales and zero points to the loops.
#pragma once

#include <qkern/engine/access/block_parameters.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// The parameters of a tensor, of any kind. Only one of its two members is in use, so they share the tables.
class AffineParameters {
 public:
  QKERN_NOINLINE AffineParameters(const TensorInfo& info, Target target, const AffineTables& tables)
      : blocks_(info, target, tables),
        channels_(info.quantization.scales, single_scale(info.quantization), info.quantization.zero_points,
                  info.quantization.zero_point,
                  info.quantization.has_axis ? Channels::along(info.shape, quantized_axis(info)) : Channels{},
                  info.element_count(), tables) {}

  /// The longest piece from `position`, of at most `n` elements, that one call of a loop can take.
  AffinePiece at(Index position, Index n, bool may_cycle) {
    if (blocks_.applies()) return blocks_.at(position, n);
    const auto piece = channels_.at(position, n);
    if (may_cycle && n >= 4 * tile_length && piece.is_varying() && piece.length == tile_length &&
        channels_.repeats_each_tile()) {
      return {piece.first.data, piece.second.data, n - n % tile_length, Spacing::Cyclic};
    }
    return {piece.first.data, piece.second.data, piece.length,
            piece.is_varying() ? Spacing::PerElement : Spacing::Uniform};
  }

 private:
  BlockParameters blocks_;
  ChannelParameters<float, std::int32_t> channels_;
};

}  // namespace qkern::inline QKERN_ISA::detail
