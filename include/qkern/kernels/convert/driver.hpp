#pragma once

#include <qkern/engine/access/reader_writer.hpp>
#include <qkern/engine/parallel.hpp>

namespace qkern::inline QKERN_ISA::detail::driver {

/// From this many elements on, an f32 tensor of 16 MB is taken to be in no cache, and to be better kept out of them.
inline constexpr Index beyond_cache = Index{1} << 22;

QKERN_NOINLINE inline void convert_in_order(const Source& in, const Sink& out, Target target, Executor* executor) {
  const Traffic traffic = out.info.element_count() < beyond_cache ? Traffic::Cached : Traffic::Memory;
  share_positions(executor, out, 1, [&](Index first, Index end) {
    Reader reader(in, target);
    Writer writer(out, target);
    transfer(reader, first, writer, first, end - first, traffic);
    if (traffic == Traffic::Memory) finish_streams(target);
  });
}

/// A plain array in the cache with one scale needs one call of a loop, which costs less than setting up a reader and a
/// writer.
inline bool convert_in_one_loop(const Source& in, const Sink& out, Target target) {
  const auto is_plain = [](const TensorInfo& info, const TypeFacts& type) {
    return !has_strides(info) && !info.quantization.has_axis && !type.is_packed();
  };
  const Index n = out.info.element_count();
  if (n >= beyond_cache || !is_plain(in.info, in.type) || !is_plain(out.info, out.type)) return false;
  const bool encodes = in.info.type == DataType::Float32;
  if (!encodes && out.info.type != DataType::Float32) return false;
  const Affine codes = affine_at(encodes ? out.info.quantization : in.info.quantization, 0);
  const AffinePiece piece{&codes.scale, &codes.zero_point, n, Spacing::Uniform};
  if (encodes) {
    PieceEncoder(out, target)(piece, out.data, reinterpret_cast<const float*>(in.data), Traffic::Cached);
  } else {
    PieceDecoder(in, target)(piece, reinterpret_cast<float*>(out.data), in.data, Traffic::Cached);
  }
  return true;
}

inline void convert(const Source& in, const Sink& out, Target target, Executor* executor = nullptr) {
  const bool is_split = executor != nullptr && task_count(executor, 2, out.info.element_count()) > 1;
  if (!is_split && convert_in_one_loop(in, out, target)) return;
  const bool has_blocks = is_blocked(in.info.quantization) || is_blocked(out.info.quantization);  // They fix the order.
  if (!has_strides(out.info) || has_blocks) return convert_in_order(in, out, target, executor);
  // Elements are independent, so follow the output's memory. Two channels-last tensors then run as dense ones.
  const Dims order = memory_order(out.info);
  const TensorInfo in_info = with_axes(in.info, order);
  const TensorInfo out_info = with_axes(out.info, order);
  convert_in_order({{in.seen_as(in_info), in.decode}, in.loops},
                   {{out.seen_as(out_info), out.encode, out.rounding}, out.loops}, target, executor);
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
