// From 8 bits to 8 bits, with the same parameters throughout, there are only 256 results to work out.
#pragma once

#include <qkern/engine/parallel.hpp>
#include <qkern/kernels/convert/driver.hpp>

#include <array>
#include <cstddef>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

/// What each stored byte becomes.
using CodeTable = std::array<std::byte, 256>;

inline constexpr CodeTable every_byte = [] {
  CodeTable bytes{};
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::byte>(i);
  return bytes;
}();

/// Null if the target is better off with a table, or has no loops.
inline RampLoop ramp_loop_for(Target target, bool signed_in, bool signed_out) {
  return SimdTargets::pick<RampLoop>(target, [&]<class Rows>(Rows) { return Rows::ramp(signed_in, signed_out); });
}

inline LookupLoop lookup_loop_for(Target target) {
  return SimdTargets::pick<LookupLoop>(target, []<class Rows>(Rows) { return Rows::lookup(); });
}

/// Whether the loop gives every entry of the table.
inline bool reproduces(RampLoop loop, Ramp ramp, const CodeTable& table) {
  CodeTable got;
  loop(256, got.data(), every_byte.data(), ramp);
  return std::memcmp(got.data(), table.data(), table.size()) == 0;
}

/// Runs a `RampLoop` or a `LookupLoop` on any length.
template <class Loop, class Map>
void map_codes(Loop loop, Map map, Index n, std::byte* out, const std::byte* in) {
  run_loop([&](auto... arguments) { loop(arguments..., map); }, n, Stream<std::byte>{out}, Stream<const std::byte>{in});
}

namespace driver {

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

/// `convert`, for two tensors of codes.
inline void convert_codes(const Source& in, const Sink& out, Target target, Executor* executor) {
  if (!suits_table(in, out)) return convert(in, out, target, executor);
  convert_by_table(in, out, target, executor,
                   [&](const Tensor<const std::byte>& codes, const Tensor<std::byte>& results) {
                     convert({{codes, in.decode}, in.loops}, {{results, out.encode, out.rounding}, out.loops}, target);
                   });
}

}  // namespace driver
}  // namespace qkern::inline QKERN_ISA::detail
