#pragma once

#include <qkern/engine/access/by_patches.hpp>
#include <qkern/engine/access/reader_writer.hpp>
#include <qkern/engine/offload.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/kernels/convert/checks.hpp>
#include <qkern/kernels/convert/reference.hpp>
#include <qkern/kernels/convert/small_calls.hpp>

namespace qkern::inline QKERN_ISA::detail::driver {

QKERN_NOINLINE inline void convert_in_order(const Source& in, const Sink& out, Target target, Executor* executor) {
  const Traffic traffic = traffic_for(out.info.element_count());
  share_positions(executor, out, 1, [&](Index first, Index end) {
    WithScratch<Reader> reader(in, target);
    WithScratch<Writer> writer(out, target);
    transfer(reader, first, writer, first, end - first, traffic);
    if (traffic != Traffic::Cached) finish_streams(target);
  });
}

/// Takes plain arrays by a `DirectLoop`, if they have one. If it returns false, `out` must be written in another way.
inline bool convert_directly(const Source& in, const Sink& out, Index n, const Affine& to, Target target) {
  const CodecLoops<DecodeLoop>* loops = in.loops != nullptr && out.loops != nullptr ? in.loops->on(target) : nullptr;
  if (loops == nullptr) return false;
  const CodeRange codes = codes_of(out.type);
  const DirectLoop loop = codes == CodeRange{-128, 127} ? loops->to_signed
                          : codes == CodeRange{0, 255}  ? loops->to_unsigned
                                                        : nullptr;
  if (loop == nullptr || out.type.bytes != 1 || to.is_narrow || to.scale_type != DataType::Float32 ||
      out.rounding.scaling != Scaling::Divide || out.rounding.ties != Ties::ToEven || !splits_exactly(to.scale, 8)) {
    return false;
  }
  const SplitReciprocal split = split_reciprocal(to.scale);
  bool is_right = true;
  run_loop([&](auto... arrays) { is_right &= loop(arrays..., split, to.zero_point); }, n, Stream<std::byte>{out.data},
           Stream<const std::byte>{in.data, in.type.bytes});
  return is_right;
}

/// Plain arrays in the cache with one scale need only call their loops, which costs less than setting up a reader and a
/// writer.
QKERN_NOINLINE inline bool convert_by_loops(const Source& in, const Sink& out, Target target) {
  const auto is_plain = [](const TensorInfo& info, const TypeFacts& type) {
    return !has_strides(info) && !info.quantization.has_axis && !type.is_packed();
  };
  const Index n = out.info.element_count();
  if (traffic_for(n) != Traffic::Cached || !is_plain(in.info, in.type) || !is_plain(out.info, out.type)) return false;
  const bool encodes = out.info.type != DataType::Float32;
  const bool decodes = in.info.type != DataType::Float32 || !encodes;
  const Affine from = affine_at(in.info.quantization, 0);
  const Affine to = affine_at(out.info.quantization, 0);
  if (convert_directly(in, out, n, to, target)) return true;
  Tile<float, 2048> tile;
  const Index most = decodes && encodes ? std::ssize(tile.values) : n;
  for (Index done = 0; done < n; done += most) {
    const Index length = lesser(most, n - done);
    float* reals = encodes ? tile.data() : reinterpret_cast<float*>(out.data);
    if (decodes)
      PieceDecoder(in, target)({&from.scale, &from.zero_point, length, Spacing::Uniform}, reals,
                               in.data + done * in.type.bytes, Traffic::Cached);
    if (encodes)
      PieceEncoder(out, target)({&to.scale, &to.zero_point, length, Spacing::Uniform}, out.data + done * out.type.bytes,
                                decodes ? reals : reinterpret_cast<const float*>(in.data), Traffic::Cached);
  }
  return true;
}

/// Null if the call must go the usual way.
template <class Loop>
QKERN_INLINE const CodecLoops<Loop>* loops_for_small_call(const LoopsByTarget<Loop>& loops, Index count,
                                                          const Context& context) {
  if (context.executor != nullptr && count >= context.executor->least_task_work()) return nullptr;
  if (!float_control::is_default(float_control::read())) return nullptr;
  if (context.target == Target::Auto) [[likely]]
    return loops.on(SimdTargets::fastest());
  return SimdTargets::supports(context.target) ? loops.on(context.target) : nullptr;
}

template <class In, class Out, class Loop, class... Constants>
QKERN_NOINLINE void run_small_with_tail(SmallCall<In, Out> call, Loop loop, Constants... constants) {
  const AffinePiece piece{&call.quantization->scale, &call.quantization->zero_point, call.count, Spacing::Uniform};
  const Stream<Out> out{call.out, sizeof(Out) == 1 ? call.code_bytes : 1};
  const Stream<const In> in{call.in, sizeof(In) == 1 ? call.code_bytes : 1};
  if (call.count < chunk) return piece.run(loop, out, in, constants...);
  const Index last = call.count - chunk;  // The arrays are apart, so the last chunk can move back without a test.
  loop(whole_chunks(call.count), out.data, in.data, piece.scales, piece.zero_points, constants...);
  loop(chunk, out.at(last), in.at(last), piece.scales, piece.zero_points, constants...);
}

template <class In, class Out, class Loop, class... Constants>
QKERN_INLINE void run_small(const SmallCall<In, Out>& call, Loop loop, const Constants&... constants) {
  if (whole_chunks(call.count) < call.count) [[unlikely]]
    return run_small_with_tail(call, loop, constants...);
  loop(call.count, call.out, call.in, &call.quantization->scale, &call.quantization->zero_point, constants...);
}

QKERN_LAZY void convert(const Source& in, const Sink& out, Target target, Executor* executor = nullptr) {
  const bool is_split = executor != nullptr && task_count(executor, 2, out.info.element_count()) > 1;
  if (!is_split && convert_by_loops(in, out, target)) return;
  if ((has_strides(in.info) || has_strides(out.info)) && convert_by_patches(in, out, target, executor)) return;
  const Dims order = better_order(out.info, in.info);
  convert_in_order(reordered(in, order), reordered(out, order), target, executor);
}

}  // namespace qkern::inline QKERN_ISA::detail::driver

namespace qkern::inline QKERN_ISA::detail {

/// `Driver` is `driver::convert`, or a function that does the same.
template <auto Driver>
QKERN_NOINLINE Status check_and_convert(Conversion conversion, const Source& in, const Sink& out,
                                        const Context& context) {
  Checks check(kernel_name(conversion));
  if (!check_offloadable(check, context) || !check.same_shape_operands(in, out, InPlace::Allowed) ||
      !check_conversion(check, conversion, in, out) || !check.converts(in, out)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  if (offload<Convert>(check, context, nullptr, in, out, out.rounding)) return check.status();
  is_simd(check.target()) ? Driver(in, out, check.target(), context.executor) : reference::convert(in, out);
  return {};
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

/// For all but `Conversion::Requantize`.
QKERN_ENTRY Status run_convert(Conversion conversion, const Source& in, const Sink& out, const Context& context) {
  return check_and_convert<&driver::convert<>>(conversion, in, out, context);
}

QKERN_INLINED_ENTRY bool run_small_encode(const SmallCall<float, std::byte>& call,
                                          const LoopsByTarget<EncodeLoop>& loops, const Rounding& rule,
                                          const Context& context) {
  const CodecLoops<EncodeLoop>* chosen = driver::loops_for_small_call(loops, call.count, context);
  if (chosen == nullptr) return false;
  if (chosen->brief != nullptr && call.count < brief_length) {
    driver::run_small(call, chosen->brief, rule);
  } else {
    driver::run_small(call, chosen->uniform, rule, Traffic::Cached);
  }
  return true;
}

QKERN_INLINED_ENTRY bool run_small_decode(const SmallCall<std::byte, float>& call,
                                          const LoopsByTarget<DecodeLoop>& loops, const Context& context) {
  const CodecLoops<DecodeLoop>* chosen = driver::loops_for_small_call(loops, call.count, context);
  if (chosen == nullptr) return false;
  driver::run_small(call, chosen->uniform, Traffic::Cached, Spacing::Uniform);
  return true;
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
