// The entries of `pack` and `unpack`. Each erases its format, so that what follows is compiled once for all of them.
#pragma once

#include <qkern/engine/finite_check.hpp>
#include <qkern/kernels/pack/checks.hpp>
#include <qkern/kernels/pack/packer.hpp>
#include <qkern/kernels/pack/unpacker.hpp>

#include <cstring>

namespace qkern::inline QKERN_ISA::detail::weights {

/// `get.template operator()<Type>()` for a type that scales are stored in.
template <class Get>
auto for_scale_type(DataType type, const Get& get) {
  using enum DataType;
  if (type == Float8E8M0) return get.template operator()<Float8E8M0>();
  if (type == Float8E4M3FN) return get.template operator()<Float8E4M3FN>();
  if (type == Float16) return get.template operator()<Float16>();
  return type == BFloat16 ? get.template operator()<BFloat16>() : get.template operator()<Float32>();
}

QKERN_NOINLINE inline bool check_pack(Checks& check, const Source& in, const PackedWeights& out, const Scheme& scheme) {
  if (!check.input("in", in) || !check_weight_type(check, "in", in.info, in.type) ||
      !check_blocks(check, "in", in.info.shape, scheme)) {
    return false;
  }
  if (scheme.scale_type == DataType::Float16 && in.info.type != DataType::Float16) {  // They could overflow.
    return check.refuse({"Float16 scales need Float16 weights, but in is ", in.type.name});
  }
  const ArrayList arrays(out, info_of(scheme, in.info.shape));
  return arrays.check_sizes(check, scheme) && arrays.check_written(check, in);
}

QKERN_NOINLINE inline bool check_unpack(Checks& check, const ConstPackedWeights& in, const Sink& out,
                                        const Scheme& scheme) {
  if (!check.output(out) || !check_weight_type(check, "out", out.info, out.type) ||
      !check_blocks(check, "out", out.info.shape, scheme)) {
    return false;
  }
  const ArrayList arrays(in, info_of(scheme, out.info.shape));
  return arrays.check_sizes(check, scheme) && arrays.check_read(check);
}

/// Checks the weights, and packs them. It fills in the rest of `job`.
QKERN_LAZY QKERN_NOINLINE bool pack_weights(Checks& check, PackJob job, const Source& in, const PackLoops& loops) {
  if (!check_pack(check, in, job.out, job.scheme)) return false;
  const Target target = check.target();
  const bool is_empty = in.info.element_count() == 0;
  bool uses_loops = is_simd(target);
  if (job.scheme.global_steps == 0) {
    if (!check_finite<Unused...>(check, "in", in)) return false;
  } else {  // The pass that finds the peak also finds what is not finite.
    const Reach reach = uses_loops && !is_empty ? tensor_reach<Unused...>(in, loops.reach, target, check.executor())
                                                : reference::tensor_reach(in);
    if (!is_finite(reach.peak())) return check_finite<Unused...>(check, "in", in);
    job.global_scale = reach.peak() / job.scheme.global_steps;
    std::memcpy(job.out.global_scale.data(), &job.global_scale, sizeof job.global_scale);
    uses_loops = uses_loops && (reach.peak() == 0 || is_ordinary(reach.peak()));
  }
  if (is_empty) return true;

  const Encoding scales =
      for_scale_type(job.scheme.scale_type, []<DataType Type>() { return encoding_for<Type, Scale::Absent>(); });
  job.grid = grid_of(job.scheme, in.info.shape);
  job.encode_scale = scales.one;
  if (uses_loops) {
    driver::pack<Unused...>(job, in, loops, scales.loops->on(target)->uniform, target, check.executor());
  } else {
    reference::pack(job);
  }
  return true;
}

/// Checks the arrays, and unpacks them. It fills in the rest of `job`.
QKERN_LAZY QKERN_NOINLINE bool unpack_weights(Checks& check, UnpackJob job, const Sink& out, DecodeLoop decode) {
  if (!check_unpack(check, job.in, out, job.scheme)) return false;
  if (check.nothing_to_write()) return true;

  const Decoding scales = for_scale_type(job.scheme.scale_type, []<DataType Type>() { return decoding_for<Type>(); });
  job.grid = grid_of(job.scheme, out.info.shape);
  job.decode_scale = scales.one;
  if (job.scheme.global_steps != 0) std::memcpy(&job.global_scale, job.in.global_scale.data(), sizeof job.global_scale);
  if (const Target target = check.target(); is_simd(target)) {
    driver::unpack<Unused...>(job, out, {scales.loops->on(target)->uniform, decode}, target, check.executor());
  } else {
    reference::unpack(job);
  }
  return true;
}

}  // namespace qkern::inline QKERN_ISA::detail::weights

namespace qkern::detail_abi::inline QKERN_HOME {

template <class Format>
Result<PackedInfo> run_packed_info(const Shape& shape, const Format& format) {
  Checks check("packed_info");
  if (!weights::check_settings(check, format) || !check.shape("weights", shape)) return check.status();
  const weights::Scheme scheme = weights::Rule<Format>::scheme(format);
  if (!check_blocks(check, "weights", shape, scheme)) return check.status();
  return info_of(scheme, shape);
}

template <class Format>
Status run_pack(const Source& in, const PackedWeights& out, const Format& format, const Context& context) {
  using Rule = weights::Rule<Format>;
  Checks check("pack");
  if (!check.context(context) || !weights::check_settings(check, format)) return check.status();
  const auto loops =
      SimdTargets::pick<weights::PackLoops>(check.target(), [](auto tag) { return scaled_pack_loops(Rule{}, tag); });
  const weights::PackJob job{
      .in = in, .out = out, .scheme = Rule::scheme(format), .choose = &Rule::choose, .encode = &Rule::Codes::encode};
  return weights::pack_weights(check, job, in, loops) ? Status() : check.status();
}

template <class Format>
Status run_unpack(const ConstPackedWeights& in, const Sink& out, const Format& format, const Context& context) {
  using Rule = weights::Rule<Format>;
  Checks check("unpack");
  if (!check.context(context) || !weights::check_settings(check, format)) return check.status();
  const auto decode =
      SimdTargets::pick<DecodeLoop>(check.target(), [](auto tag) { return scaled_decode_loop(Rule{}, tag); });
  const weights::UnpackJob job{.in = in, .out = out, .scheme = Rule::scheme(format), .decode = &Rule::Codes::decode};
  return weights::unpack_weights(check, job, out, decode) ? Status() : check.status();
}

#define QKERN_INSTANTIATE_FORMAT(Format)      \
  QKERN_INSTANTIATE(run_packed_info<Format>); \
  QKERN_INSTANTIATE(run_pack<Format>);        \
  QKERN_INSTANTIATE(run_unpack<Format>)
QKERN_FOR_EACH_SCALED_FORMAT(QKERN_INSTANTIATE_FORMAT);
#undef QKERN_INSTANTIATE_FORMAT

}  // namespace qkern::detail_abi::inline QKERN_HOME
