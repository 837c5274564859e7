#pragma once

#include <qkern/kernels/drivers/parallel.hpp>
#include <qkern/kernels/drivers/real_access.hpp>

namespace qkern::inline QKERN_ISA::detail::driver {

/// From this many elements on, an f32 tensor of 16 MB is taken to be in no cache, and to be better kept out of them.
inline constexpr Index beyond_cache = Index{1} << 22;

inline void convert_in_order(const Source& in, const Sink& out, Target target, Executor* executor) {
  const Traffic traffic = out.info.element_count() < beyond_cache ? Traffic::Cached : Traffic::Memory;
  share_positions(executor, out, 1, [&](Index first, Index end) {
    Reader reader(in, target);
    Writer writer(out, target);
    transfer(reader, first, writer, first, end - first, traffic);
    if (traffic == Traffic::Memory)
      SimdTargets::pick<void (*)()>(target, []<class Rows>(Rows) { return Rows::finish_streams; })();
  });
}

inline void convert(const Source& in, const Sink& out, Target target, Executor* executor = nullptr) {
  const bool has_blocks = is_blocked(in.info.quantization) || is_blocked(out.info.quantization);  // They fix the order.
  if (!has_strides(out.info) || has_blocks) return convert_in_order(in, out, target, executor);
  // Elements are independent, so follow the output's memory. Two channels-last tensors then run as dense ones.
  const Dims order = memory_order(out.info);
  const TensorInfo in_info = with_axes(in.info, order);
  const TensorInfo out_info = with_axes(out.info, order);
  convert_in_order({{in.seen_as(in_info), in.decode}, in.rows},
                   {{out.seen_as(out_info), out.encode, out.rounding}, out.rows}, target, executor);
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
