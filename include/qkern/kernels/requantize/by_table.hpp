// Requantizes between 8-bit tensors by working out each of the 256 codes once.
#pragma once

#include <qkern/engine/parallel.hpp>
#include <qkern/engine/tables/code_table.hpp>
#include <qkern/kernels/convert/driver.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail::driver {

inline bool suits_table(const Tensor<const std::byte>& in, const Tensor<std::byte>& out) {
  const auto suits = [](const auto& tensor) {
    return tensor.type.bits == 8 && !tensor.info.quantization.has_axis && Layout(tensor.info).is_dense();
  };
  return out.info.element_count() >= 8 * 256 && suits(in) && suits(out);
}

/// Has `convert(codes, results)` work out each code once, and gives every element its result.
/// Nearly always, the ramp that the parameters describe gives the same 256, and is faster than looking them up.
template <class Convert>
void convert_by_table(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, Target target,
                      Executor* executor, const Convert& convert) {
  const Quantization& from = in.info.quantization;
  const Quantization& to = out.info.quantization;
  CodeTable table;
  const TensorInfo codes{in.info.type, {256}, from};
  const TensorInfo results{out.info.type, {256}, to};
  convert({every_byte.data(), 256, codes, in.type}, {table.data(), 256, results, out.type});

  const float ratio = single_scale(from) / single_scale(to);
  const float slope = -512 < ratio && ratio < 512 ? ratio : 512;  // Keeps the ramp within the range of a conversion.
  const Ramp ramp{slope, static_cast<float>(to.zero_point) - slope * static_cast<float>(from.zero_point)};
  const RampLoop ramp_loop = ramp_loop_for(target, in.type.lowest < 0, out.type.lowest < 0);
  const bool is_ramp = ramp_loop != nullptr && reproduces(ramp_loop, ramp, table);
  share_positions(executor, out, is_ramp ? 1 : 2, [&](Index first, Index end) {
    if (is_ramp) return map_codes(ramp_loop, ramp, end - first, out.data + first, in.data + first);
    map_codes(lookup_loop_for(target), table.data(), end - first, out.data + first, in.data + first);
  });
}

QKERN_LAZY void convert_codes_in_order(const Source& in, const Sink& out, Target target, Executor* executor) {
  if (!suits_table(in, out)) return convert(in, out, target, executor);
  convert_by_table(in, out, target, executor,
                   [&](const Tensor<const std::byte>& codes, const Tensor<std::byte>& results) {
                     convert({{codes, in.decode}, in.loops}, {{results, out.encode, out.rounding}, out.loops}, target);
                   });
}

/// `convert`, for two tensors of codes.
QKERN_LAZY void convert_codes(const Source& in, const Sink& out, Target target, Executor* executor) {
  const Dims order = better_order(out.info, in.info);
  convert_codes_in_order<Unused...>(reordered(in, order), reordered(out, order), target, executor);
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
