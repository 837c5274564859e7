// A short cut past the checks and the driver, for a small conversion to or from f32. It refuses nothing: a call that
// it does not take goes the usual way.
#pragma once

#include <qkern/core/context.hpp>
#include <qkern/engine/operands.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::detail_abi {

/// Two arrays that have passed every check.
template <class In, class Out>
struct SmallCall {
  Index count;
  const In* in;
  Out* out;
  Index code_bytes;
  const Quantization* quantization;
};

}  // namespace qkern::detail_abi

namespace qkern::detail_abi::inline QKERN_HOME {

/// These return false, having written nothing, unless the context asks for one thread of a SIMD target, and the
/// thread is in the default floating-point mode.
QKERN_INLINED_ENTRY bool run_small_encode(const SmallCall<float, std::byte>& call,
                                          const LoopsByTarget<EncodeLoop>& loops, const Rounding& rule,
                                          const Context& context);
QKERN_INLINED_ENTRY bool run_small_decode(const SmallCall<std::byte, float>& call,
                                          const LoopsByTarget<DecodeLoop>& loops, const Context& context);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA::detail {

/// From this many elements on, the checks are lost in the work.
inline constexpr std::uint64_t small_count = 1 << 17;

/// Not zero if a tensor has strides, or any parameters but one f32 scale and a zero point. It takes no branch.
QKERN_INLINE std::size_t complications(const TensorInfo& info) {
  const Quantization& q = info.quantization;
  static_assert(DataType::Float32 == DataType{});
  const int flags = int{q.has_axis} | int{q.is_narrow} | static_cast<int>(q.scale_type) | int{info.shape.truncated()};
  return q.scales.size() | q.zero_points.size() | q.scale_bits.size() | to_size(q.block_size) |
         to_size(flags | info.strides.rank());
}

QKERN_INLINE bool has_no_parameters(const Quantization& q) { return !has_single_scale(q) && q.zero_point == 0; }

/// Whether a type and its parameters need no more checks: integer codes with a moderate scale, or else, for a cast, a
/// float with no scale.
template <Scale Use>
QKERN_INLINE bool are_simple(const TypeFacts& type, const Quantization& q) {
  constexpr std::uint32_t least_scale = bits_of(1 / moderate_scale);
  if constexpr (Use == Scale::Absent) return !type.quantized && type.bytes > 0 && has_no_parameters(q);
  return type.quantized && bits_of(q.scale) - least_scale <= bits_of(moderate_scale) - least_scale &&
         codes_of(type).contains(q.zero_point);
}

/// The number of elements, if f32 values and their codes are two small arrays that would pass every check. Else 0.
template <Scale Use, class Reals, class Codes>
QKERN_INLINE Index count_if_simple(const Reals& reals, const Codes& codes, const TypeFacts& type) {
  const Shape& shape = reals.info().shape;
  if (SimdTargets::empty || reals.info().type != DataType::Float32 ||
      (complications(reals.info()) | complications(codes.info())) != 0 ||
      !has_no_parameters(reals.info().quantization) || type.is_packed() ||
      !are_simple<Use>(type, codes.info().quantization) || shape.rank() != codes.info().shape.rank()) {
    return 0;
  }
  std::uint64_t count = 1;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const auto extent = static_cast<std::uint64_t>(shape[axis]);
    count *= extent;
    if (shape[axis] != codes.info().shape[axis] || (extent | count) >= small_count) return 0;
  }
  const auto real_start = reinterpret_cast<std::uintptr_t>(reals.buffer().data());
  const auto code_start = reinterpret_cast<std::uintptr_t>(codes.buffer().data());
  const std::uint64_t code_bytes = count * to_size(type.bytes);
  if (real_start + 4 * count > code_start && code_start + code_bytes > real_start) return 0;
  if ((real_start % 4 | (code_start & to_size(type.bytes - 1))) != 0 || real_start == 0 || code_start == 0) return 0;
  return 4 * count <= reals.buffer().size_bytes() && code_bytes <= codes.buffer().size_bytes()
             ? static_cast<Index>(count)
             : 0;
}

/// The facts of a built-in type, and those of no type for a block type or a user's.
template <class View>
QKERN_INLINE const TypeFacts& built_in_facts_of([[maybe_unused]] const View& view) {
  if constexpr (is_typed_view<View>) {
    return element_facts_for(View::type);
  } else {
    return element_facts_for(view.info().type);
  }
}

/// What the loops get for a cast.
inline constexpr Quantization unit_scale{.scale = 1};

template <Scale Use, class In, class Out>
QKERN_INLINE bool encode_if_small(const In& in, const Out& out, const Rounding& rule, const Context& context) {
  const TypeFacts& type = built_in_facts_of(out);
  const Index count = count_if_simple<Use>(in, out, type);
  return count > 0 && run_small_encode({count, data_of<const float>(in), data_of<std::byte>(out), type.bytes,
                                        Use == Scale::Absent ? &unit_scale : &out.info().quantization},
                                       *encoding_of_view<Use>(out).loops, rule, context);
}

template <Scale Use, class In, class Out>
QKERN_INLINE bool decode_if_small(const In& in, const Out& out, const Context& context) {
  const TypeFacts& type = built_in_facts_of(in);
  const Index count = count_if_simple<Use>(out, in, type);
  return count > 0 && run_small_decode({count, data_of<const std::byte>(in), data_of<float>(out), type.bytes,
                                        Use == Scale::Absent ? &unit_scale : &in.info().quantization},
                                       *decoding_of_view(in).loops, context);
}

template <class In, class Out>
QKERN_INLINE bool cast_if_small(const In& in, const Out& out, const Rounding& rule, const Context& context) {
  if (out.info().type == DataType::Float32) return decode_if_small<Scale::Absent>(in, out, context);
  // Not every float's loops are exact for a rule that multiplies.
  return rule.scaling == Scaling::Divide && encode_if_small<Scale::Absent>(in, out, rule, context);
}

}  // namespace qkern::inline QKERN_ISA::detail
