// Requantizes between 8-bit tensors by working out each of the 256 codes once.
#pragma once

#include <qkern/engine/access/uncrossed.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/engine/tables/code_table.hpp>
#include <qkern/kernels/convert/driver.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail::driver {

inline bool suits_table(const Tensor<const std::byte>& in, const Tensor<std::byte>& out) {
  const auto suits = [](const auto& tensor) { return tensor.type.bits == 8 && !tensor.info.quantization.has_axis; };
  return out.info.element_count() >= 8 * 256 && suits(in) && suits(out);
}

/// Calls `map(n, to, from)` for positions `first` to `end - 1`. Codes that do not lie in long runs go through a buffer.
template <class Map>
void map_stretches(const Elements<const std::byte>& in, const Elements<std::byte>& out, Index first, Index end,
                   const Map& map) {
  ByteTile<> buffer;
  for (Index n = 0; first < end; first += n) {
    const Index in_run = in.adjacent(first, end - first);
    const Index out_run = out.adjacent(first, end - first);
    const bool gathers = in_run < lesser(end - first, long_run);
    const bool scatters = out_run < lesser(end - first, long_run);
    const Index room = lesser(end - first, std::ssize(buffer.values));
    n = lesser(gathers ? room : in_run, scatters ? room : out_run);
    if (gathers) in.gather(first, n, buffer.data());
    map(n, scatters ? buffer.data() : out.address(first), gathers ? buffer.data() : in.address(first));
    if (scatters) out.scatter(first, n, buffer.data());
  }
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
  const LookupLoop lookup_loop = lookup_loop_for(target);
  share_positions(executor, out, is_ramp ? 1 : 2, [&](Index first, Index end) {
    map_stretches({in, target}, {out, target}, first, end, [&](Index n, std::byte* mapped, const std::byte* stored) {
      is_ramp ? map_codes(ramp_loop, ramp, n, mapped, stored) : map_codes(lookup_loop, table.data(), n, mapped, stored);
    });
  });
}

/// `convert`, for two tensors of codes.
QKERN_LAZY void convert_codes(const Source& in, const Sink& out, Target target, Executor* executor) {
  if (!suits_table(in, out)) return convert(in, out, target, executor);
  TensorInfo transposed;
  const Tensor<const std::byte> from = uncrossed<Unused...>(in, out, transposed, target, executor);
  const Dims order = better_order(out.info, from.info);
  convert_by_table(reordered(from, order), reordered<Tensor<std::byte>>(out, order), target, executor,
                   [&](const Tensor<const std::byte>& codes, const Tensor<std::byte>& results) {
                     convert({{codes, in.decode}, in.loops}, {{results, out.encode, out.rounding}, out.loops}, target);
                   });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
