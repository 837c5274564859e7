// Presents a tensor's scales and zero points to the rows.
#pragma once

#include <qkern/kernels/drivers/channel_parameters.hpp>
#include <qkern/kernels/operands.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// The parameters of `length` consecutive positions. If they are per block or cyclic, it ends where one does.
struct AffinePiece {
  const float* scales;
  const std::int32_t* zero_points;
  Index length;
  Spacing spacing;

  [[nodiscard]] Affine at(Index i) const {
    const Index index = spacing == Spacing::Uniform ? 0 : spacing == Spacing::PerBlock ? i / block : i;
    return {scales[index], zero_points[index]};
  }

  /// Runs `row(n, out, in, scales, zero_points, constants...)` on the whole piece.
  template <class Row, class Out, class In, class... Constants>
  QKERN_NOINLINE void run(Row row, const Stream<Out>& out, const Stream<const In>& in, Constants... constants) const {
    const Index stride = spacing == Spacing::PerElement ? 1 : 0;
    run_row([&](auto... arguments) { row(arguments..., constants...); }, length, out, in,
            Stream<const float>{scales, stride}, Stream<const std::int32_t>{zero_points, stride});
  }
};

/// Blocked parameters, and any with f16 scales. They have no short period, so they are spread out tile by tile.
class BlockParameters {
 public:
  BlockParameters(const TensorInfo& info, Target target) : quantization_(info.quantization), target_(target) {
    if (!applies()) return;
    const int axis = quantized_axis(info);
    const bool blocked = is_blocked(quantization_);
    channels_ = Channels::along(info.shape, axis);
    block_size_ = blocked ? std::min(quantization_.block_size, channels_.count) : 1;
    per_block_ = blocked ? channels_.step : 1;
    per_line_ = blocked ? parameter_shape(info)[axis] * channels_.step : 0;
  }

  [[nodiscard]] bool applies() const { return is_blocked(quantization_) || !quantization_.f16_scales.empty(); }

  AffinePiece at(Index position, Index n) {
    // Where each of the rows' blocks lies within one of the tensor's, a value for each of those is enough.
    const bool per_block = channels_.step == 1 && (block_size_ | channels_.count | position) % block == 0 && n >= block;
    const Index unit = per_block ? block : 1;
    const Index first = per_block ? position / block : position;
    const Index count = std::min(per_block ? n / block : n, tile_length);
    const float* scales = scales_.data();
    if (quantization_.f16_scales.empty()) {
      scales = spread(quantization_.scales, unit, first, count, scales_.data());
    } else {
      ParameterTable<std::uint16_t> table;
      const auto* halves = spread(quantization_.f16_scales, unit, first, count, table.data());
      const float one = 1;
      const std::int32_t zero = 0;
      AffinePiece{&one, &zero, count, Spacing::Uniform}.run(
          decode_rows<Codec<DataType::Float16>>(target_).uniform, Stream<float>{scales_.data()},
          Stream<const std::byte>{reinterpret_cast<const std::byte*>(halves), 2}, Traffic::Cached);
    }
    return {scales, zero_points(unit, first, count), count * unit, per_block ? Spacing::PerBlock : Spacing::PerElement};
  }

 private:
  const std::int32_t* zero_points(Index unit, Index first, Index count) {
    if (!quantization_.zero_points.empty())
      return spread(quantization_.zero_points, unit, first, count, zero_points_.data());
    if (count > shared_zero_points_) repeat(quantization_.zero_point, shared_zero_points_ = count, zero_points_.data());
    return zero_points_.data();
  }

  /// A value for each of `n` units of `unit` elements, from unit `position` on: in `table`, or else where they lie.
  template <class T>
  QKERN_NOINLINE const T* spread(std::span<const T> values, Index unit, Index position, Index n, T* table) const {
    if (is_blocked(quantization_) && block_size_ == unit) return values.data() + position;
    const Index line_length = channels_.count * channels_.step / unit;
    const Index block_length = block_size_ * channels_.step / unit;
    Index in_line = position % line_length;
    Index in_block = in_line % block_length;
    const T* line = values.data() + position / line_length * per_line_;
    const T* first = line + in_line / block_length * per_block_;
    for (Index i = 0; i < n;) {
      Index count = std::min({n - i, block_length - in_block, line_length - in_line});
      if (per_block_ == 1) {
        repeat(*first, count, table + i);
      } else {  // Each element of a step has its own parameters, and the block's other steps repeat them.
        const Index inner = in_block % per_block_;
        count = std::min(count, per_block_ - inner);
        std::memcpy(table + i, first + inner, to_size(count) * sizeof(T));
      }
      i += count;
      in_line += count;
      in_block += count;
      if (in_line == line_length) {
        first = line += per_line_;
        in_line = in_block = 0;
      } else if (in_block == block_length) {
        first += per_block_;
        in_block = 0;
      }
    }
    return table;
  }

  const Quantization& quantization_;
  Target target_;
  Channels channels_;
  Index block_size_ = 1;
  Index per_block_ = 1;  // How many parameters a block has, and a line: all the blocks along the axis.
  Index per_line_ = 0;
  Index shared_zero_points_ = 0;  // How many places of the table hold the one zero point.
  ParameterTable<float> scales_;
  ParameterTable<std::int32_t> zero_points_;
};

/// The parameters of a tensor that is not empty, of any kind.
class AffineParameters {
 public:
  QKERN_NOINLINE AffineParameters(const TensorInfo& info, Target target)
      : blocks_(info, target),
        channels_(info.quantization.scales, info.quantization.scale, info.quantization.zero_points,
                  info.quantization.zero_point,
                  info.quantization.has_axis ? Channels::along(info.shape, quantized_axis(info)) : Channels{},
                  info.element_count()) {}

  /// The longest piece from `position`, of at most `n` elements, that one call of a row can take.
  QKERN_NOINLINE AffinePiece at(Index position, Index n, bool may_cycle) {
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
