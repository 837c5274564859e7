// Spreads out, piece by piece, the scales and zero points that have no short period.
#pragma once

#include <qkern/engine/access/affine_piece.hpp>
#include <qkern/engine/access/channel_parameters.hpp>
#include <qkern/engine/access/storage.hpp>
#include <qkern/formats/loops.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

using AffineTables = ParameterTables<float, std::int32_t>;

/// A slab is all the elements along the quantized axis and the axes after it, and a slice is those of one index.
/// Parameters that are not blocked count as blocks of one slice, which every slab shares.
class BlockParameters {
 public:
  BlockParameters(const TensorInfo& info, Target target, const AffineTables& tables)
      : quantization_(info.quantization), target_(target), tables_(tables) {
    if (!quantization_.has_axis || info.element_count() == 0) return;
    const int axis = quantized_axis(info);
    const Channels channels = Channels::along(info.shape, axis);
    const bool blocked = is_blocked(quantization_);
    block_size_ = blocked ? lesser(quantization_.block_size, channels.count) : 1;
    block_length_ = block_size_ * channels.stride;
    slab_length_ = channels.count * channels.stride;
    per_block_ = blocked ? channels.stride : 1;
    per_slab_ = blocked ? (channels.count + block_size_ - 1) / block_size_ * per_block_ : 0;
    has_bundles_ = per_block_ == 1 && block_length_ % bundle_length == 0 &&
                   (slab_length_ % bundle_length == 0 || slab_length_ >= long_slab);
    applies_ = blocked || !quantization_.scale_bits.empty() ||
               (has_bundles_ && channels.stride < uniform_stride && 2 * slab_length_ > tables.length);
  }

  /// Whether this serves the tensor better than `ChannelParameters` does.
  [[nodiscard]] bool applies() const { return applies_; }

  /// The longest piece from `position`, of at most `n` elements.
  AffinePiece at(Index position, Index n) {
    Range range{position / slab_length_, position % slab_length_, n, 1};
    if (has_bundles_ && range.first % bundle_length == 0) {
      if (slab_length_ % bundle_length != 0) n = lesser(n, slab_length_ - range.first);
      range.unit = bundle_length;
      range.first /= bundle_length;
    } else if (has_bundles_) {
      n = lesser(n, bundle_length - range.first % bundle_length);  // Up to the start of the next bundle.
    } else if (per_block_ >= uniform_stride) {
      n = lesser(n, per_block_ - range.first % per_block_);  // Within a slice, they are read in place.
    }
    n = lesser(n, tables_.length * range.unit);
    range.count = range.in_units(n);
    return {scales(range), zero_points(range), n, range.unit == 1 ? Spacing::PerElement : Spacing::PerBundle};
  }

 private:
  /// A slab that ends within a bundle takes a call of its own, which pays from this length on.
  static constexpr Index long_slab = 256;

  /// `count` units of `unit` elements, from unit `first` of a slab.
  struct Range {
    Index slab;
    Index first;
    Index count;
    Index unit;

    [[nodiscard]] Index in_units(Index n) const { return unit == 1 ? n : (n + bundle_length - 1) / bundle_length; }
  };

  const float* scales(const Range& range) {
    if (quantization_.scale_bits.empty()) return spread(quantization_.scales.data(), range, tables_.first);
    ParameterTable<std::uint16_t> table;
    const std::uint16_t* bits = spread(quantization_.scale_bits.data(), range, table.data());
    const auto widen =
        SimdTargets::pick<WidenScalesLoop>(target_, [](auto tag) { return widen_scales_loop_of(lender_to(tag)); });
    const Index whole = whole_chunks(range.count);
    widen(whole, tables_.first, bits, quantization_.scale_type);
    if (whole < range.count) {
      ChunkOf<std::uint16_t> last;
      widen(chunk, tables_.first + whole, completed<std::uint16_t>(last, bits + whole, range.count - whole, 0),
            quantization_.scale_type);
    }
    return tables_.first;
  }

  const std::int32_t* zero_points(const Range& range) {
    std::int32_t* table = tables_.second;
    if (!quantization_.zero_points.empty()) return spread(quantization_.zero_points.data(), range, table);
    if (range.count > shared_zero_points_) repeat(quantization_.zero_point, shared_zero_points_ = range.count, table);
    return table;
  }

  /// A value for each unit: in `table`, or else where they lie.
  template <class T>
  const T* spread(const T* values, const Range& range, T* table) const {
    return reinterpret_cast<const T*>(
        spread(reinterpret_cast<const std::byte*>(values), sizeof(T), range, reinterpret_cast<std::byte*>(table)));
  }

  QKERN_NOINLINE const std::byte* spread(const std::byte* values, Index size, const Range& range,
                                         std::byte* table) const {
    const Index block_units = range.in_units(block_length_);
    Index slab_units = range.in_units(slab_length_);
    // If slabs hold whole blocks, the parameters of one continue straight into those of the next. All the slabs can
    // then be treated as one.
    if (per_slab_ * block_units == slab_units * per_block_) slab_units = range.first + range.count;
    const std::byte* slab = values + range.slab * per_slab_ * size;
    for (Index i = 0, first = range.first; i < range.count;
         i += slab_units - first, first = 0, slab += per_slab_ * size) {
      const Index n = lesser(range.count - i, slab_units - first);
      if (n == range.count && (block_units == per_block_ || (per_block_ > 1 && first % per_block_ + n <= per_block_))) {
        return slab + (first / block_units * per_block_ + first % per_block_) * size;
      }
      if (per_block_ > 1) {
        repeat_slices(slab, size, first, n, table + i * size);
      } else {
        (size == 2 ? repeat_each_of<std::uint16_t> : repeat_each_of<std::uint32_t>)(slab, block_units, first, n,
                                                                                    table + i * size);
      }
    }
    return table;
  }

  /// For a slab where each element of a slice has its own parameters, and the block's other slices repeat them.
  QKERN_NOINLINE void repeat_slices(const std::byte* slab, Index size, Index first, Index n, std::byte* to) const {
    const std::byte* values = slab + first / block_length_ * per_block_ * size;
    Index slices_left = block_size_ - first % block_length_ / per_block_;
    for (Index i = 0, inner = first % per_block_; i < n; i += per_block_ - inner, inner = 0) {
      copy_bytes(to + i * size, values + inner * size, lesser(per_block_ - inner, n - i) * size);
      if (--slices_left > 0) continue;
      values += per_block_ * size;
      slices_left = block_size_;
    }
  }

  const Quantization& quantization_;
  Target target_;
  AffineTables tables_;
  bool applies_ = false;
  bool has_bundles_ = false;  // Whether one value can serve each `bundle_length` elements of a slab.
  Index block_size_ = 1;      // In slices.
  Index block_length_ = 1;    // In elements.
  Index slab_length_ = 1;
  Index per_block_ = 1;  // How many parameters a block has, and a slab.
  Index per_slab_ = 0;
  Index shared_zero_points_ = 0;  // How many places of the table hold the one zero point.
};

}  // namespace qkern::inline QKERN_ISA::detail
