// A short cut past the checks and the driver, for a small quantize or dequantize.
#pragma once

#include <qkern/engine/access/affine_piece.hpp>
#include <qkern/engine/operands.hpp>
#include <qkern/kernels/convert/descriptor.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail::driver {

/// From this many elements on, the checks are lost in the work.
inline constexpr Index small_count = Index{1} << 17;

/// Whether a tensor has no strides and no parameters but one f32 scale and a zero point.
QKERN_INLINE bool is_simple(const TensorInfo& info) {
  const Quantization& q = info.quantization;
  const std::size_t arrays = q.scales.size() | q.zero_points.size() | q.scale_bits.size() | to_size(q.block_size);
  return arrays == 0 && !q.has_axis && q.scale_type == DataType::Float32 && !q.is_narrow && !has_strides(info) &&
         !info.shape.truncated();
}

/// The number of elements, if f32 values and integer codes are two small arrays that would pass every check. Else 0.
template <class Reals, class Codes>
QKERN_INLINE Index count_if_simple(const Reals& reals, const Codes& codes) {
  const Shape& shape = reals.info.shape;
  const Quantization& none = reals.info.quantization;
  const Quantization& q = codes.info.quantization;
  constexpr std::uint32_t least_scale = bits_of(0x1p-100f);  // Every target's loops are exact from here to 2^100.
  if (reals.info.type != DataType::Float32 || !is_simple(reals.info) || has_single_scale(none) ||
      none.zero_point != 0 || !codes.type.quantized || codes.type.is_packed() || codes.info.type >= DataType::User0 ||
      !is_simple(codes.info) || bits_of(q.scale) - least_scale > bits_of(0x1p100f) - least_scale ||
      !codes_of(codes.type).contains(q.zero_point) || shape.rank() != codes.info.shape.rank()) {
    return 0;
  }
  Index count = 1;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != codes.info.shape[axis] || static_cast<std::uint64_t>(shape[axis]) >= small_count) return 0;
    count *= shape[axis];
    if (count >= small_count) return 0;
  }
  const auto real_start = reinterpret_cast<std::uintptr_t>(reals.data);
  const auto code_start = reinterpret_cast<std::uintptr_t>(codes.data);
  const Index code_bytes = count * codes.type.bytes;
  const bool are_apart =
      real_start + to_size(4 * count) <= code_start || code_start + to_size(code_bytes) <= real_start;
  const bool are_aligned = real_start % 4 == 0 && (code_start & to_size(codes.type.bytes - 1)) == 0;
  return are_apart && are_aligned && real_start != 0 && code_start != 0 && 4 * count <= reals.capacity &&
                 code_bytes <= codes.capacity
             ? count
             : 0;
}

/// Does the commonest small calls, whose full checks would cost more than their work. It refuses nothing: if it returns
/// false, it has written nothing, and the call goes the usual way.
QKERN_INLINE bool convert_if_simple(Conversion conversion, const Source& in, const Sink& out, const Context& context) {
  const bool encodes = conversion == Conversion::Quantize;
  const Index n = encodes                                ? count_if_simple(in, out)
                  : conversion == Conversion::Dequantize ? count_if_simple(out, in)
                                                         : 0;
  if (n == 0 || (context.executor != nullptr && n >= context.executor->least_task_work())) return false;
  const Target target = context.target == Target::Auto ? SimdTargets::fastest() : context.target;
  if ((context.target == Target::Auto ? !is_simd(target) : !SimdTargets::supports(target)) ||
      (encodes ? out.loops == nullptr : in.loops == nullptr))
    return false;

  const DefaultFloatMode mode;
  const Quantization& q = (encodes ? out.info : in.info).quantization;
  const AffinePiece piece{&q.scale, &q.zero_point, n, Spacing::Uniform};
  if (encodes) {
    piece.run(out.loops->on(target)->uniform, Stream<std::byte>{out.data, out.type.bytes},
              Stream<const float>{reinterpret_cast<const float*>(in.data)}, out.rounding, Traffic::Cached);
  } else {
    piece.run(in.loops->on(target)->uniform, Stream<float>{reinterpret_cast<float*>(out.data)},
              Stream<const std::byte>{in.data, in.type.bytes}, Traffic::Cached, Spacing::Uniform);
  }
  return true;
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
