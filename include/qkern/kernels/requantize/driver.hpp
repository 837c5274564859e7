#pragma once

#include <qkern/engine/access/elements.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/engine/strips.hpp>
#include <qkern/formats/loops.hpp>
#include <qkern/kernels/requantize/by_table.hpp>
#include <qkern/kernels/requantize/checks.hpp>
#include <qkern/kernels/requantize/loops.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail::driver {

/// Reads and writes tiles of 32-bit codes, whatever the two tensors store.
QKERN_LAZY class CodeAccess {
 public:
  CodeAccess(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const RequantizeLoops& loops,
             Target target)
      : in_(in, packing_loops_on(target, in.type.bits)),
        out_(out, packing_loops_on(target, out.type.bits)),
        widen_(loops.widen),
        narrow_(loops.narrow) {}

  /// Gives `n` codes, and zeros up to a whole chunk.
  std::int32_t* read(Index position, Index n) {
    const Index size = in_.element_size();
    std::byte* stored = staging(size);
    in_.gather(position, n, stored);
    std::memset(stored + n * size, 0, to_size((covering_chunks(n) - n) * size));
    if (size < 4) widen_(covering_chunks(n), codes_.data(), stored);
    return codes_.data();
  }

  /// Stores the tile that `read` gave.
  void write(Index position, Index n) {
    const Index size = out_.element_size();
    if (size < 4) narrow_(covering_chunks(n), staging(size), codes_.data());
    out_.scatter(position, n, staging(size));
  }

 private:
  std::byte* staging(Index size) {
    return size < 4 ? narrow_codes_.data() : reinterpret_cast<std::byte*>(codes_.data());
  }

  Elements<const std::byte> in_;
  Elements<std::byte> out_;
  WidenLoop widen_;
  NarrowLoop narrow_;
  Tile<std::int32_t> codes_;
  Tile<std::byte, 2 * tile_length> narrow_codes_;
};

/// The mappings of a tile's positions, as a `RescaleLoop` reads them.
class RescaleTables {
 public:
  /// Sets places `first` to `last - 1`. Place 0 starts afresh.
  void fill(Index first, Index last, const CodeMapping& mapping) {
    const std::int32_t left = std::clamp<std::int32_t>(mapping.ratio.shift, 0, 31);
    const bool has_room =
        mapping.ratio.multiplier >= 0 && -rescale_limit < mapping.zero_point && mapping.zero_point < rescale_limit;
    const std::int64_t room = has_room ? (rescale_limit >> left) - std::max(mapping.offset, -mapping.offset) : 0;
    room_ = first == 0 ? room : std::min(room_, room);
    for (Index i = first; i < last; ++i) {
      offsets_.data()[i] = static_cast<std::int32_t>(mapping.offset);
      left_shifts_.data()[i] = left;
      multipliers_.data()[i] = mapping.ratio.multiplier;
      right_shifts_.data()[i] =
          -std::clamp<std::int32_t>(mapping.ratio.shift, -31, 0);  // 31 already leaves 0 of what fits a loop.
      zero_points_.data()[i] = mapping.zero_point;
    }
  }

  /// Whether the loop is exact for codes from `-bound - 1` to `bound`.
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

/// Which `CodeMapping` holds at each position. The input, the output and the arrays may each follow an axis.
class Mappings {
 public:
  Mappings(const TensorInfo& in, const TensorInfo& out, const Requantize& how)
      : in_(in),
        out_(out),
        how_(how),
        variations_{{variation_of(quantized_axis(in), in.quantization.block_size),
                     variation_of(quantized_axis(out), out.quantization.block_size),
                     variation_of(array_axis(how, in.shape.rank()), 0)}},
        channels_(variations_[0]) {
    for (const Variation& other : variations_) {
      if (channels_.axis < 0) channels_ = other;
      has_channels_ = has_channels_ && other.block_size == 0 && (other.axis < 0 || other.axis == channels_.axis);
    }
  }

  /// Whether there is at most one axis, and no block. Then `count()` channels take turns of `stride()` positions.
  [[nodiscard]] bool has_channels() const { return has_channels_; }
  [[nodiscard]] Index count() const { return channels_.extent; }
  [[nodiscard]] Index stride() const { return channels_.extent == 1 ? in_.element_count() : channels_.stride; }
  [[nodiscard]] bool has_short_turns() const { return has_channels() && count() > 1 && stride() < long_run; }

  [[nodiscard]] CodeMapping at(Index position) const {
    if (!has_channels_) return reference::code_mapping(in_, out_, how_, reference::coordinates_of(in_.shape, position));
    reference::Coordinates place = in_.shape;  // Only the coordinate along the axis is read.
    if (channels_.axis >= 0) place[channels_.axis] = position / channels_.stride % channels_.extent;
    return reference::code_mapping(in_, out_, how_, place);
  }

  /// Calls `visit(first, last, mapping)` for each run that shares a mapping, counting from `position` up to `n`.
  template <class Visit>
  void for_each_run(Index position, Index n, const Visit& visit) const {
    for (Index first = 0; first < n;) {
      Index length = n - first;
      for (const Variation& variation : variations_) length = variation.constant_for(position + first, length);
      visit(first, first + length, at(position + first));
      first += length;
    }
  }

 private:
  struct Variation {
    int axis = -1;
    Index extent = 1;
    Index stride = 1;
    Index block_size = 0;

    /// How many positions from this one on, up to `limit`, are sure to share their parameters.
    [[nodiscard]] Index constant_for(Index position, Index limit) const {
      if (block_size == 0) return extent == 1 ? limit : std::min(limit, stride - position % stride);
      const Index index = position % extent;
      return stride > 1 ? 1 : std::min({limit, block_size - index % block_size, extent - index});
    }
  };

  [[nodiscard]] Variation variation_of(int axis, Index block_size) const {
    return axis < 0 ? Variation{} : Variation{axis, in_.shape[axis], dense_stride(in_.shape, axis), block_size};
  }

  const TensorInfo& in_;
  const TensorInfo& out_;
  const Requantize& how_;
  std::array<Variation, 3> variations_;
  Variation channels_;
  bool has_channels_ = true;
};

QKERN_LAZY class Requantizer {
 public:
  Requantizer(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Requantize& how,
              FixedRounding rule, Target target)
      : mappings_(in.info, out.info, how),
        rule_(rule),
        range_(output_codes(out.type, out.info.quantization, how)),
        type_bound_(std::int64_t{1} << in.type.bits),
        loops_(SimdTargets::pick<RequantizeLoops>(
            target, [&](auto tag) { return requantize_loops(tag, in.type, out.type, rule); })),
        access_(in, out, loops_, target) {}

  /// Does positions `first` to `end - 1`. If channels take short turns, `first` must start one of channel 0's.
  void run(Index first, Index end) {
    const Index stride = mappings_.stride();
    if (!mappings_.has_channels()) {
      for_each_tile(end - first, [&](Index done, Index n) { run_strip({first + done, n, n, first + done + n}); });
    } else if (mappings_.has_short_turns()) {
      for_each_strip(mappings_.count(), stride, end - first,
                     [&](const Strip& strip) { run_strip({first + strip.first, strip.length, strip.stride, end}); });
    } else {
      for (Index start = first; start < end;) {
        const Index length = std::min(end - start, stride - start % stride);
        tables_.fill(0, 1, mappings_.at(start));
        for_each_tile(length, [&](Index done, Index n) { run_tile(loops_.rescale.uniform, start + done, n); });
        start += length;
      }
    }
  }

 private:
  void run_strip(const Strip& strip) {
    mappings_.for_each_run(strip.first, strip.length, [&](Index first, Index last, const CodeMapping& mapping) {
      tables_.fill(first, last == strip.length ? covering_chunks(last) : last, mapping);
    });
    strip.for_each_stretch([&](Index position, Index n) { run_tile(loops_.rescale.varying, position, n); });
  }

  void run_tile(RescaleLoop loop, Index position, Index n) {
    std::int32_t* codes = access_.read(position, n);
    if (tables_.suit(type_bound_) || tables_.suit(loops_.code_bound(covering_chunks(n), codes))) {
      loop(covering_chunks(n), codes, tables_.parameters(range_));
    } else {  // Something needs more than 32 bits, or a scale is negative.
      mappings_.for_each_run(position, n, [&](Index first, Index last, const CodeMapping& mapping) {
        for (Index i = first; i < last; ++i) codes[i] = mapping.apply(codes[i], rule_, range_);
      });
    }
    access_.write(position, n);
  }

  Mappings mappings_;
  FixedRounding rule_;
  CodeRange range_;
  std::int64_t type_bound_;  // Holds for whatever the input stores.
  RequantizeLoops loops_;
  CodeAccess<Unused...> access_;
  RescaleTables tables_;
};

QKERN_LAZY void requantize(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Requantize& how,
                           FixedRounding rule, Target target, Executor* executor) {
  if (suits_table(in, out) && array_axis(how, in.info.shape.rank()) < 0) {
    return convert_by_table(in, out, target, executor,
                            [&](const Tensor<const std::byte>& codes, const Tensor<std::byte>& results) {
                              Requantizer<>(codes, results, how, rule, target).run(0, 256);
                            });
  }
  const Mappings mappings(in.info, out.info, how);
  const Index periods = out.type.is_packed() ? 4 : 1;  // Enough to end on a byte.
  const Index cut = mappings.has_short_turns() ? periods * mappings.count() * mappings.stride() : tile_length;
  const Index count = in.info.element_count();
  for_each_share(if_bytes_divide(executor, out, cut), count, cut, 2 * count,
                 [&](Index first, Index end) { Requantizer<>(in, out, how, rule, target).run(first, end); });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver

namespace qkern::inline QKERN_ISA::detail {

/// `how` is null for the call that takes no `Requantize`. Without `UsesLoops`, only the reference is compiled.
template <bool UsesLoops>
Status requantize_in_integers(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Requantize* how,
                              Rescaling rescaling, const Context& context) {
  Checks check("requantize");
  if (!check_offloadable(check, context) || !check.same_shape_operands(in, out, InPlace::Allowed) ||
      !check_integer_type(check, "in", in.type) || !check_integer_type(check, "out", out.type) ||
      (how != nullptr && !check_requantize(check, *how, rescaling, out)) ||
      ((how == nullptr || uses_scales(*how)) && !check.converts(in, out))) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  if (offload(check, context, how, in, out, {.rescaling = rescaling})) return check.status();
  const IntegerRescaling chosen = integer_rescaling(in, out, how, rescaling);
  if constexpr (UsesLoops) {
    if (is_simd(check.target())) {
      driver::requantize(in, out, chosen.how, chosen.rule, check.target(), context.executor);
      return {};
    }
  }
  reference::requantize(in, out, chosen.how, chosen.rule);
  return {};
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

/// `how` is null for the call that takes no `Requantize`.
QKERN_ENTRY Status run_requantize(const Tensor<const std::byte>& in, const Tensor<std::byte>& out,
                                  const Requantize* how, Rescaling rescaling, const Context& context) {
  return requantize_in_integers<true>(in, out, how, rescaling, context);
}

QKERN_ENTRY Status run_requantize_through_float(const Source& in, const Sink& out, const Context& context) {
  return check_and_convert<&driver::convert_codes<>>(Conversion::Requantize, in, out, context);
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
