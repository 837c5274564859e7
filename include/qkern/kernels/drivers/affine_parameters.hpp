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

using AffinePiece = ChannelParameters<float, std::int32_t>::Piece;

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
    n = std::min(n, tile_length);
    spread(quantization_.zero_points, quantization_.zero_point, position, n, zero_points_.data());
    if (quantization_.f16_scales.empty()) {
      spread(quantization_.scales, 1.0f, position, n, scales_.data());
    } else {
      Table<std::uint16_t> halves;
      spread(quantization_.f16_scales, std::uint16_t{0}, position, n, halves.data());
      std::memset(halves.data() + n, 0, sizeof(std::uint16_t) * block);
      decode_rows<Codec<DataType::Float16>>(target_).uniform(whole_blocks(n + block - 1), scales_.data(),
                                                             reinterpret_cast<const std::byte*>(halves.data()), nullptr,
                                                             nullptr);
    }
    return {{scales_.data()}, {zero_points_.data()}, n};
  }

 private:
  template <class T>
  using Table = Tile<T, tile_length + block>;

  /// Writes in chunks of a fixed size, which compile to vector stores. A table has room for the excess.
  template <class T>
  static void repeat(T value, Index n, T* to) {
    constexpr Index chunk = 16;
    for (Index i = 0; i < n; i += chunk) {
      QKERN_UNROLL
      for (Index k = 0; k < chunk; ++k) to[i + k] = value;
    }
  }

  template <class T>
  void spread(std::span<const T> values, T absent, Index position, Index n, T* table) const {
    if (values.empty()) return repeat(absent, n, table);
    const Index line_length = channels_.count * channels_.step;
    const Index block_length = block_size_ * channels_.step;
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
  }

  const Quantization& quantization_;
  Target target_;
  Channels channels_;
  Index block_size_ = 1;
  Index per_block_ = 1;  // How many parameters a block has, and a line: all the blocks along the axis.
  Index per_line_ = 0;
  Table<float> scales_;
  Table<std::int32_t> zero_points_;
};

/// The parameters of a tensor that is not empty, of any kind.
class AffineParameters {
 public:
  using Piece = AffinePiece;

  AffineParameters(const TensorInfo& info, Target target)
      : blocks_(info, target),
        channels_(info.quantization.scales, info.quantization.scale, info.quantization.zero_points,
                  info.quantization.zero_point,
                  info.quantization.has_axis ? Channels::along(info.shape, quantized_axis(info)) : Channels{},
                  info.element_count()) {}

  /// The longest piece from `position`, of at most `n` elements, that one call of a row can take.
  Piece at(Index position, Index n) { return blocks_.applies() ? blocks_.at(position, n) : channels_.at(position, n); }

 private:
  BlockParameters blocks_;
  ChannelParameters<float, std::int32_t> channels_;
};

}  // namespace qkern::inline QKERN_ISA::detail
