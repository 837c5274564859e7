#pragma once

#include <qkern/kernels/drivers/elements.hpp>
#include <qkern/kernels/drivers/strips.hpp>
#include <qkern/reference/requantize.hpp>
#include <qkern/simd/targets.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail::driver {

/// Reads and writes tiles of 32-bit codes, whatever the two tensors store.
class CodeAccess {
 public:
  CodeAccess(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, Target target)
      : in_(in, target),
        out_(out, target),
        widen_(SimdTargets::pick<WidenRow>(
            target, [&]<class Rows>(Rows) { return Rows::widen_codes(in.type.bytes, in.type.lowest < 0); })),
        narrow_(SimdTargets::pick<NarrowRow>(
            target, [&]<class Rows>(Rows) { return Rows::narrow_codes(out.type.bytes, out.type.lowest < 0); })) {}

  /// Gives `n` codes, and zeros up to a whole block.
  std::int32_t* read(Index position, Index n) {
    const Index size = in_.element_size();
    std::byte* stored = staging(size);
    in_.gather(position, n, stored);
    std::memset(stored + n * size, 0, to_size((covering_blocks(n) - n) * size));
    if (size < 4) widen_(covering_blocks(n), codes_.data(), stored);
    return codes_.data();
  }

  /// Stores the tile that `read` gave.
  void write(Index position, Index n) {
    const Index size = out_.element_size();
    if (size < 4) narrow_(covering_blocks(n), staging(size), codes_.data());
    out_.scatter(position, n, staging(size));
  }

 private:
  std::byte* staging(Index size) {
    return size < 4 ? narrow_codes_.data() : reinterpret_cast<std::byte*>(codes_.data());
  }

  Elements<const std::byte> in_;
  Elements<std::byte> out_;
  WidenRow widen_;
  NarrowRow narrow_;
  Tile<std::int32_t> codes_;
  Tile<std::byte, 2 * tile_length> narrow_codes_;
};

/// The mappings of a tile's positions, as a `RescaleRow` reads them.
class RescaleTables {
 public:
  /// Sets places `first` to `last - 1`. Place 0 starts afresh.
  void fill(Index first, Index last, const CodeMapping& mapping) {
    const std::int32_t left = std::clamp(mapping.ratio.shift, 0, 31);
    const bool has_room = -rescale_limit < mapping.zero_point && mapping.zero_point < rescale_limit;
    const std::int64_t room = has_room ? (rescale_limit >> left) - std::max(mapping.offset, -mapping.offset) : 0;
    room_ = first == 0 ? room : std::min(room_, room);
    for (Index i = first; i < last; ++i) {
      offsets_.data()[i] = static_cast<std::int32_t>(mapping.offset);
      left_shifts_.data()[i] = left;
      multipliers_.data()[i] = mapping.ratio.multiplier;
      right_shifts_.data()[i] = -std::clamp(mapping.ratio.shift, -31, 0);  // 31 already leaves 0 of what fits a row.
      zero_points_.data()[i] = mapping.zero_point;
    }
  }

  /// Whether the row is exact for codes from `-bound - 1` to `bound`.
  [[nodiscard]] bool suit(std::int64_t bound) const { return bound + 1 < room_; }

  [[nodiscard]] RescaleParameters parameters(CodeRange range) {
    return {offsets_.data(),
            left_shifts_.data(),
            multipliers_.data(),
            right_shifts_.data(),
            zero_points_.data(),
            static_cast<std::int32_t>(range.lowest),
            static_cast<std::int32_t>(range.highest)};
  }

 private:
  std::int64_t room_ = 0;
  Tile<std::int32_t> offsets_;
  Tile<std::int32_t> left_shifts_;
  Tile<std::int32_t> multipliers_;
  Tile<std::int32_t> right_shifts_;
  Tile<std::int32_t> zero_points_;
};

/// Requantizes tensors whose parameters follow at most one axis.
class Requantizer {
 public:
  /// An `axis` of -1 means none.
  Requantizer(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Requantize& how,
              FixedRounding rule, int axis, Target target)
      : in_(in.info),
        out_(out.info),
        how_(how),
        rule_(rule),
        range_(output_codes(out.type, how)),
        type_bound_(std::int64_t{1} << (8 * in.type.bytes)),
        axis_(axis),
        count_(axis < 0 ? 1 : in.info.shape[axis]),
        step_(count_ == 1 ? in.info.element_count() : step_along(in.info.shape, axis)),
        rows_(SimdTargets::pick<RowPair<RescaleRow>>(target, [&]<class Rows>(Rows) { return Rows::rescale(rule); })),
        bound_row_(SimdTargets::pick<CodeBoundRow>(target, []<class Rows>(Rows) { return Rows::code_bound(); })),
        access_(in, out, target) {}

  void run() {
    const Index total = in_.element_count();
    if (count_ > 1 && step_ < long_run) {
      return for_each_strip(count_, step_, total, [&](const Strip& strip) { run_strip(strip); });
    }
    for (Index start = 0; start < total; start += step_) {
      tables_.fill(0, 1, mapping_at(start));
      const Strip turn{start, tile_length, tile_length, start + step_};
      turn.for_each_stretch([&](Index position, Index n) { run_tile(rows_.uniform, position, n); });
    }
  }

 private:
  [[nodiscard]] CodeMapping mapping_at(Index position) const {
    reference::Coordinates at = in_.shape;  // Only the coordinate along the axis is read.
    if (axis_ >= 0) at[axis_] = position / step_ % count_;
    return reference::code_mapping(in_, out_, how_, at);
  }

  void run_strip(const Strip& strip) {
    const Index length = covering_blocks(strip.length);
    for (Index i = 0; i < length; i += step_) tables_.fill(i, std::min(length, i + step_), mapping_at(strip.first + i));
    strip.for_each_stretch([&](Index position, Index n) { run_tile(rows_.varying, position, n); });
  }

  void run_tile(RescaleRow row, Index position, Index n) {
    std::int32_t* codes = access_.read(position, n);
    if (tables_.suit(type_bound_) || tables_.suit(bound_row_(covering_blocks(n), codes))) {
      row(covering_blocks(n), codes, tables_.parameters(range_));
    } else {  // Something needs more than 32 bits.
      for (Index i = 0; i < n;) {
        const CodeMapping mapping = mapping_at(position + i);
        const Index end = std::min(n, i + step_ - (position + i) % step_);
        for (; i < end; ++i) codes[i] = mapping.apply(codes[i], rule_, range_);
      }
    }
    access_.write(position, n);
  }

  const TensorInfo& in_;
  const TensorInfo& out_;
  const Requantize& how_;
  FixedRounding rule_;
  CodeRange range_;
  std::int64_t type_bound_;  // Holds for whatever the input stores.
  int axis_;
  Index count_;  // Channels take turns of `step_` positions.
  Index step_;
  RowPair<RescaleRow> rows_;
  CodeBoundRow bound_row_;
  CodeAccess access_;
  RescaleTables tables_;
};

inline void requantize(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Requantize& how,
                       FixedRounding rule, Target target) {
  int axis = -1;
  bool has_channels = !is_blocked(in.info.quantization) && !is_blocked(out.info.quantization);
  for (const int other : {quantized_axis(in.info), quantized_axis(out.info), array_axis(how, in.info.shape.rank())}) {
    if (axis < 0) axis = other;
    has_channels = has_channels && (other < 0 || other == axis);
  }
  // Otherwise nearly every element may have a ratio of its own, and finding it is most of the work.
  if (!has_channels) return reference::requantize(in, out, how, rule);
  Requantizer(in, out, how, rule, axis, target).run();
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
