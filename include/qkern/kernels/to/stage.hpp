#pragma once

#include <qkern/kernels/convert_blocks/convert_blocks.hpp>
#include <qkern/kernels/requantize/stage.hpp>
#include <qkern/kernels/to/descriptor.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Whether a tensor holds codes, as opposed to real values.
QKERN_COLD inline bool holds_codes(const TensorInfo& info) {
  return facts_for(info.type).quantized || facts_for(info.type).is_block() || !is_identity(info.quantization);
}

/// `encoding_of`, with loops for one type alone. Any other is there only if the descriptor was changed after `to()`.
template <DataType Type>
Encoding encoding_with_loops_of(DataType type, Scale use) {
  if (type != Type) return {use == Scale::Applied ? scalar_codec_of(type).encode : scalar_codec_of(type).cast};
  return use == Scale::Applied ? encoding_for<Type, Scale::Applied>() : encoding_for<Type, Scale::Absent>();
}

/// Without `MayRescale`, only the reference of the fixed-point requantize is compiled.
template <bool MayRescale, bool MayMakeBlocks>
class ToStage final : public Stage {
 public:
  ToStage(const To& to, Encoding (*encoding_of)(DataType, Scale), BlockEncoding block_encoding,
          const AnyDecoding& decoding, PlanMemory& memory)
      : result_{to.type, {}, memory.own(to.quantization)},
        rounding_(to.rounding),
        in_integers_(to.in_integers.get() != nullptr ? &keep(*to.in_integers.get(), memory) : nullptr),
        encoding_(encoding_of(to.type, holds_codes(result_) ? Scale::Applied : Scale::Absent)),
        block_encoding_(block_encoding),
        decoding_(decoding) {}

  [[nodiscard]] const char* name() const override { return To::kernel; }

  [[nodiscard]] QKERN_COLD Result<TensorInfo> infer(const TensorInfo& in, PlanMemory& /*memory*/) const override {
    Checks check(name(), BlockTypes::Taken);
    const TensorInfo out{result_.type, in.shape, result_.quantization};
    if (facts_for(out.type).is_block() && block_encoding_.encode == nullptr) {
      check.refuse({"the type was changed to ", facts_for(out.type).name, " after to(); make the stage as To{type}"});
      return check.status();
    }
    const bool is_valid = in_integers_ == nullptr
                              ? check_stage_conversion(check, in, out)
                              : check.description("out", out) &&
                                    check_stage_rescaling(check, *in_integers_, rounding_.rescaling, in, out);
    if (!is_valid) return check.status();
    return out;
  }

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    if (is_fixed_point(in.info())) {
      return requantize_in_integers<MayRescale>(movable(in), erase<std::byte>(out), in_integers_, rounding_.rescaling,
                                                context);
    }
    const Sink to = sink(out, rounding_for(in.info()), encoding_);
    const Conversion conversion = conversion_between(holds_codes(in.info()), holds_codes(result_));
    if (holds_blocks(in) || holds_blocks(out))
      return run_convert_blocks<MayMakeBlocks>(conversion, block_source(in), {to, block_encoding_}, {}, context);
    return conversion == Conversion::Requantize ? run_requantize_through_float(source(in), to, context)
                                                : run_convert(conversion, source(in), to, context);
  }

  [[nodiscard]] bool reads_blocks() const override { return true; }
  [[nodiscard]] const AnyDecoding* output_decoding() const override { return &decoding_; }

  [[nodiscard]] Operation operation(const TensorInfo& in, const TensorInfo& out) const override {
    return {is_fixed_point(in) ? Requantize::kernel : Convert::kernel, in_integers_, rounding_for(in), &in, &out};
  }

  QKERN_COLD bool fuse(Fuser& fuser, const TensorInfo& in, const TensorInfo& out) const override {
    return !is_fixed_point(in) && fuser.convert(in, sink(AnyView({}, out), rounding_for(in), encoding_));
  }

 private:
  /// Whether the stage requantizes in integers, and not through f32.
  [[nodiscard]] bool is_fixed_point(const TensorInfo& in) const {
    return rounding_.rescaling != Rescaling::ThroughFloat && facts_for(in.type).quantized &&
           facts_for(result_.type).quantized;
  }

  /// The rule of the kernel that the stage runs: `quantize` adds its input's type.
  [[nodiscard]] Rounding rounding_for(const TensorInfo& in) const {
    Rounding rule = rounding_;
    if (!holds_codes(in)) rule.input_type = in.type;
    return rule;
  }

  TensorInfo result_;  // Without its shape.
  Rounding rounding_;
  const Requantize* in_integers_;
  Encoding encoding_;
  BlockEncoding block_encoding_;
  AnyDecoding decoding_;  // Of the result.
};

template <DataType Type, bool MayRescale>
const Stage& stage_for_type(const To& to, PlanMemory& memory) {
  BlockEncoding blocks;
  if constexpr (IsBlockCodec<Codec<Type>>) blocks = to.type == Type ? block_encoding_for<Type>() : blocks;
  const AnyDecoding decoding =
      to.type == Type ? any_decoding_for<Type>() : AnyDecoding{{scalar_codec_of(to.type).decode}};
  return memory.make<ToStage<MayRescale, IsBlockCodec<Codec<Type>>>>(to, &encoding_with_loops_of<Type>, blocks,
                                                                     decoding, memory);
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for_any_type(const To& to, PlanMemory& memory) {
  const auto any_encoding = [](DataType type, Scale use) {
    return use == Scale::Applied ? encoding_of<Scale::Applied>(type) : encoding_of<Scale::Absent>(type);
  };
  return memory.make<ToStage<true, true>>(to, any_encoding, block_encoding_of(to.type), any_decoding_of(to.type),
                                          memory);
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
