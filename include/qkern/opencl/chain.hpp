// Turns operations into a kernel's transforms, and their scales and amounts into its tables.
#pragma once

#include <qkern/kernels/crop/crop.hpp>
#include <qkern/kernels/permute/permute.hpp>
#include <qkern/kernels/requantize/checks.hpp>
#include <qkern/kernels/requantize/requantize.hpp>
#include <qkern/kernels/select_channels/select_channels.hpp>
#include <qkern/kernels/standardize/standardize.hpp>
#include <qkern/opencl/operations.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// With `shift = ceil(log2(d))`, the multiplier is the low 32 bits of `2^(32 + shift) / d + 1`.
constexpr Divisor divisor_of(Index value) {
  const auto d = static_cast<std::uint64_t>(value);
  const auto shift = static_cast<uint>(std::bit_width(d - 1));
  return {static_cast<uint>(d), static_cast<uint>((std::uint64_t{1} << (32 + shift)) / d + 1), shift};
}

template <class C>
constexpr Format format_of_codec() {
  Format format{};
  format.bytes = sizeof(typename C::Storage);
  if constexpr (C::quantized) {
    format.family = Integer;
    format.lowest = int{C::lowest};
    format.highest = int{C::highest};
  } else if constexpr (IsScaledFloat<C>) {
    format = {Mini, 1, 0, C::highest, C::mantissa_bits, C::bias, static_cast<uint>(C::specials)};
  } else if constexpr (std::is_base_of_v<detail_formats::Float16, C>) {
    format = {Half, 2, 0, 0, 10, 15, Ieee};
  } else if constexpr (std::is_base_of_v<detail_formats::BFloat16, C>) {
    format.family = Brain;
  } else if constexpr (std::is_base_of_v<detail_formats::Boolean, C>) {
    format.family = Flag;
  } else if constexpr (std::is_base_of_v<detail_formats::ExponentOnly, C>) {
    format.family = PowerOfTwo;
  } else {
    static_assert(std::is_base_of_v<detail_formats::Float32, C>, "qkern: a new kind of format needs its OpenCL C");
    format.family = Single;
  }
  return format;
}

inline Format format_of(DataType type) {
  Format format{};
  visit_data_type(type, [&]<DataType Type>() { format = format_of_codec<Codec<Type>>(); });
  return format;
}

/// The element that fills a constant border, as a word.
inline uint fill_word(const Fill& fill, const TensorInfo& info, Rounding rule, Affine affine) {
  Output out{{nullptr, 0, info, facts_for(info.type)}, nullptr, rule};
  visit_data_type(info.type, [&]<DataType Type>() { out.encode = &encode_one<Codec<Type>>; });
  return QKERN_BIT_CAST(uint, fill_element(fill, out, affine));
}

/// The transforms of some operations whose results are not empty. Each transform names its axis by its place in the
/// first input.
class Chain {
 public:
  explicit Chain(std::span<const Operation> operations) {
    for (int axis = 0; axis < operations.front().in->shape.rank(); ++axis) sources_.push_back(axis);
    for (const Operation& operation : operations) add(operation);
  }

  /// Has the transforms and where their tables start. The rest is for a traversal to fill in.
  [[nodiscard]] const Arguments& arguments() const { return arguments_; }
  [[nodiscard]] const std::vector<uint>& tables() const { return tables_; }
  /// For each axis of the last output, that of the first input.
  [[nodiscard]] const Dims& sources() const { return sources_; }

 private:
  void add(const Operation& operation) {
    const TensorInfo& in = *operation.in;
    if (const auto* pad = descriptor_of<Pad>(operation)) return add_pad(*pad, operation);
    if (const auto* crop = descriptor_of<Crop>(operation)) return add_pad(as_pad(*crop, in.shape), operation);
    if (const auto* permute = descriptor_of<Permute>(operation)) return add_permute(*permute, in.shape);
    if (const auto* select = descriptor_of<SelectChannels>(operation)) return add_select(select->channels());
    if (is_one_of<Requantize>(operation)) return add_rescale(operation);
    add_decode(in);
    if (const auto* by = descriptor_of<Standardize>(operation)) add_standardize(*by, in.shape);
    if (normalizes(operation)) arguments_.form.split = arguments_.form.transform_count;
    add_encode(*operation.out, operation.rounding);
  }

  /// Starts a transform, whose words come next. `axis` is one of the current tensor's, or negative.
  ChainTransform& add_transform(uint action, int axis) {
    const int index = arguments_.form.transform_count++;
    arguments_.tables[index] = static_cast<int>(tables_.size());
    ChainTransform& transform = arguments_.form.transforms[index];
    transform.action = action;
    transform.axis = axis < 0 ? int{NoAxis} : static_cast<int>(sources_[axis]);
    return transform;
  }

  template <class... Integers>
  void add_words(Integers... words) {
    tables_.insert(tables_.end(), {static_cast<uint>(words)...});
  }

  /// Starts a transform, and calls `add_channel` with each of the tensor's parameters. An empty tensor gets one
  /// channel.
  template <class AddChannel>
  ChainTransform& add_affine_transform(uint action, const TensorInfo& info, const AddChannel& add_channel) {
    const Shape grid = parameter_shape(info);
    const Index channels = product(grid, 0, grid.rank());
    const bool has_blocks = is_blocked(info.quantization) && channels > 1;
    if (has_blocks) add_blocks(info, grid);
    ChainTransform& transform = add_transform(action, channels > 1 ? quantized_axis(info) : -1);
    if (has_blocks) transform.axis = EveryAxis;
    for (Index c = 0; c < channels; ++c) add_channel(affine_at(info.quantization, c));
    if (channels == 0) add_channel(Affine{});
    return transform;
  }

  void add_blocks(const TensorInfo& info, const Shape& grid) {
    std::array<Blocks, MostAxes> by_source{};
    for (int axis = 0; axis < grid.rank(); ++axis) {
      const Index size = axis == quantized_axis(info) ? std::min(info.quantization.block_size, info.shape[axis]) : 1;
      by_source[to_size(sources_[axis])] = {divisor_of(size), static_cast<uint>(dense_stride(grid, axis))};
    }
    for (const Blocks& blocks : by_source) {
      add_words(blocks.size.value, blocks.size.multiplier, blocks.size.shift, blocks.stride);
    }
  }

  void add_decode(const TensorInfo& in) {
    if (in.type == DataType::Float32) return;
    const auto add_channel = [&](Affine affine) { add_words(bits_of(affine.scale), affine.zero_point); };
    add_affine_transform(DoDecode, in, add_channel).format = format_of(in.type);
  }

  /// It leaves out what the type does not read, so that presets share programs.
  void add_encode(const TensorInfo& out, Rounding rule) {
    if (out.type == DataType::Float32) return;
    const bool multiplies = rule.scaling == Scaling::Reciprocal && facts_for(out.type).takes_scale;
    ChainTransform& transform = add_affine_transform(DoEncode, out, [&](Affine affine) {
      const float reciprocal = rounded_to(affine.scale_type, 1.0f / affine.scale);
      const bool inverts = multiplies && is_finite(reciprocal);
      add_words(bits_of(inverts ? reciprocal : affine.scale), affine.zero_point, inverts);
    });
    transform.format = format_of(out.type);
    transform.format.lowest += out.quantization.is_narrow ? 1 : 0;
    transform.multiplies = multiplies ? 1 : 0;
    transform.scale_family = format_of(out.quantization.scale_type).family;
    transform.rounds_product =
        multiplies && transform.scale_family != Single && rule.input_type == out.quantization.scale_type;
    const uint family = transform.format.family;
    if (family == Integer) transform.rule = rule.ties == Ties::AwayFromZero ? 1 : 0;
    if (family == PowerOfTwo) transform.rule = detail_formats::ExponentOnly::carry(rule.exponent);
    if (family == PowerOfTwo || family == Mini)
      transform.saturates = saturates(rule.overflow, out.type == DataType::Float8E4M3FN);
  }

  void add_standardize(const Standardize& by, const Shape& shape) {
    const auto channels = std::max<std::size_t>({by.mean.size(), by.stddev.size(), 1});
    add_transform(DoStandardize, channels > 1 ? resolve_axis(by.axis, shape.rank()) : -1);
    for (std::size_t c = 0; c < channels; ++c) {
      const auto word = [c](std::span<const float> values, float absent) {
        return bits_of(values.empty() ? absent : values[values.size() == 1 ? 0 : c]);
      };
      add_words(word(by.mean, 0), word(by.stddev, 1));
    }
  }

  void add_rescale(const Operation& operation) {
    const Tensor<const std::byte> in{nullptr, 0, *operation.in, facts_for(operation.in->type)};
    const Tensor<std::byte> out{nullptr, 0, *operation.out, facts_for(operation.out->type)};
    const IntegerRescaling chosen =
        integer_rescaling(in, out, descriptor_of<Requantize>(operation), operation.rounding.rescaling);
    const CodeRange range = output_codes(out.type, out.info.quantization, chosen.how);
    const int axis = rescaled_axis(operation);
    ChainTransform& transform = add_transform(DoRescale, axis);
    transform.format = format_of(in.info.type);
    transform.rule = static_cast<uint>(chosen.rule);

    Dims at = in.info.shape;  // Only the coordinate along the axis is read.
    for (Index c = 0; c < (axis < 0 ? 1 : in.info.shape[axis]); ++c) {
      if (axis >= 0) at[axis] = c;
      const CodeMapping mapping = reference::mapping_at(in.info, out.info, chosen.how, at);
      add_words(mapping.offset, mapping.offset >> 32, mapping.ratio.multiplier, mapping.ratio.shift, mapping.zero_point,
                range.lowest, range.highest);
    }
  }

  void add_pad(const Pad& pad, const Operation& operation) {
    const TensorInfo& in = *operation.in;
    const TensorInfo& out = *operation.out;
    const bool converts = transfer_for(in, out, pad) == Transfer::Convert;
    if (converts) add_decode(in);
    for (int axis = 0; axis < in.shape.rank(); ++axis) {
      const PadAxis along = PadAxis::of(pad, in.shape, axis);
      if (along.kept == in.shape[axis] && along.kept == along.padded_extent()) continue;
      add_transform(DoBorder, axis).rule = static_cast<uint>(pad.mode);
      add_words(along.cropped, along.kept, along.before);
    }
    if (converts) add_encode(out, operation.rounding);
    if (pad.mode != PadMode::Constant) return;
    add_affine_transform(DoFill, out,
                         [&](Affine affine) { add_words(fill_word(pad.fill, out, operation.rounding, affine)); });
  }

  void add_permute(const Permute& permute, const Shape& shape) {
    Checks check("permute");
    Dims order;
    check_permute(check, permute, shape, order);
    const Dims before = sources_;
    for (int axis = 0; axis < order.rank(); ++axis) sources_[axis] = before[static_cast<int>(order[axis])];
  }

  void add_select(const Dims& channels) {
    add_transform(DoSelect, sources_.rank() - 1);
    for (const Index channel : channels) add_words(channel);
  }

  Arguments arguments_{};
  std::vector<uint> tables_;
  Dims sources_;
};

}  // namespace qkern::inline QKERN_ISA::detail::ocl
