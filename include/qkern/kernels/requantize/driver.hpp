#pragma once

#include <qkern/engine/access/elements.hpp>
#include <qkern/engine/access/uncrossed.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/engine/strips.hpp>
#include <qkern/formats/loops.hpp>
#include <qkern/kernels/requantize/by_table.hpp>
#include <qkern/kernels/requantize/checks.hpp>
#include <qkern/kernels/requantize/loops.hpp>
#include <qkern/kernels/requantize/mappings.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail::driver {

/// Reads and writes tiles of 32-bit codes, whatever the two tensors store.
QKERN_LAZY class CodeAccess {
 public:
  CodeAccess(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const RequantizeLoops& loops,
             Target target)
      : in_(in, target, packing_loops_on(target, in.type.bits)),
        out_(out, target, packing_loops_on(target, out.type.bits)),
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
    const auto left = static_cast<std::int32_t>(clamped(mapping.ratio.shift, 0, 31));
    const bool has_room =
        mapping.ratio.multiplier >= 0 && -rescale_limit < mapping.zero_point && mapping.zero_point < rescale_limit;
    const std::int64_t room = has_room ? (rescale_limit >> left) - larger(mapping.offset, -mapping.offset) : 0;
    room_ = first == 0 ? room : lesser(room_, room);
    for (Index i = first; i < last; ++i) {
      offsets_.data()[i] = static_cast<std::int32_t>(mapping.offset);
      left_shifts_.data()[i] = left;
      multipliers_.data()[i] = mapping.ratio.multiplier;
      // A shift of 31 already leaves 0 of what fits a loop.
      right_shifts_.data()[i] = -static_cast<std::int32_t>(clamped(mapping.ratio.shift, -31, 0));
      zero_points_.data()[i] = mapping.zero_point;
    }
  }

  /// Repeats the first `period` places until there are `n`.
  void repeat(Index period, Index n) {
    for (Tile<std::int32_t>* table : {&offsets_, &left_shifts_, &multipliers_, &right_shifts_, &zero_points_}) {
      repeat_period(table->data(), period, n);
    }
  }

  /// Whether the loop is exact for codes from `-bound - 1` to `bound`.
  [[nodiscard]] bool suit(std::int64_t bound) const { return bound + 1 < room_; }

  [[nodiscard]] RescaleParameters parameters(Spacing spacing, CodeRange range) {
    return {spacing,
            offsets_.data(),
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

  /// Does positions `first` to `end - 1`. `first` is a multiple of the `period_of` the mappings.
  void run(Index first, Index end) {
    const Index stride = mappings_.stride();
    if (mappings_.has_short_turns()) return run_periods(mappings_.count(), stride, first, end);
    for (Index length = 0; first < end; first += length) {
      if (mappings_.repeats_slices()) {
        length = lesser(end - first, mappings_.slices_alike(first) * stride);
        run_periods(stride, 1, first, first + length);
      } else if (mappings_.has_channels()) {
        length = lesser(end - first, stride - first % stride);
        mappings_.for_each_run(first, 1,
                               [&](Index, Index, const CodeMapping& mapping) { tables_.fill(0, 1, mapping); });
        for_each_tile(length, [&](Index done, Index n) { run_tile(Spacing::Uniform, first + done, n); });
      } else {
        length = lesser(end - first, tile_length);
        fill_tables(first, length, length, mappings_.has_bundles() ? bundle_length : 1);
        run_tile(mappings_.has_bundles() ? Spacing::PerBundle : Spacing::PerElement, first, length);
      }
    }
  }

  static Index period_of(const Mappings& mappings) {
    if (mappings.has_short_turns()) return mappings.count() * mappings.stride();
    return mappings.repeats_slices() ? mappings.stride() : tile_length / 4;
  }

 private:
  /// For `count` mappings that take turns of `stride` positions.
  void run_periods(Index count, Index stride, Index first, Index end) {
    for_each_strip(count, stride, end - first, [&](const Strip& strip) {
      fill_tables(first + strip.first, lesser(strip.length, count * stride), strip.length, 1);
      strip.for_each_stretch([&](Index position, Index n) { run_tile(Spacing::PerElement, first + position, n); });
    });
  }

  /// Gives each `unit` of `n` positions a place in the tables. The mappings repeat after `period`.
  QKERN_NOINLINE void fill_tables(Index position, Index period, Index n, Index unit) {
    const auto in_units = [unit](Index positions) { return unit == 1 ? positions : positions / bundle_length; };
    mappings_.for_each_run(position, period, [&](Index first, Index last, const CodeMapping& mapping) {
      tables_.fill(in_units(first), in_units(last), mapping);
    });
    tables_.repeat(in_units(period), in_units(covering_chunks(n)));
  }

  void run_tile(Spacing spacing, Index position, Index n) {
    std::int32_t* codes = access_.read(position, n);
    if (tables_.suit(type_bound_) || tables_.suit(loops_.code_bound(covering_chunks(n), codes))) {
      loops_.rescale(covering_chunks(n), codes, tables_.parameters(spacing, range_));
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
  const Index periods = out.type.is_packed() ? 4 : 1;  // Enough to end on a byte.
  const Index cut = periods * Requantizer<>::period_of(Mappings(in.info, out.info, how));
  const Index count = in.info.element_count();
  for_each_share(if_bytes_divide(executor, out, cut), count, cut, 2 * count,
                 [&](Index first, Index end) { Requantizer<>(in, out, how, rule, target).run(first, end); });
}

QKERN_LAZY void requantize_in_memory_order(const Tensor<const std::byte>& in, const Tensor<std::byte>& out,
                                           IntegerRescaling& chosen, Target target, Executor* executor) {
  TensorInfo transposed;
  const Tensor<const std::byte> codes = uncrossed<Unused...>(in, out, transposed, target, executor);
  const Dims order = better_order(out.info, codes.info);
  chosen.how.axis = place_in(order, chosen.how.axis);
  requantize(reordered(codes, order), reordered(out, order), chosen.how, chosen.rule, target, executor);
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
  IntegerRescaling chosen = integer_rescaling(in, out, how, rescaling);
  if constexpr (UsesLoops) {
    if (is_simd(check.target())) {
      driver::requantize_in_memory_order(in, out, chosen, check.target(), context.executor);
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
