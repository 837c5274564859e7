// Decodes and encodes a piece of dense elements: by the codec's loops where they are exact, and else one at a time.
#pragma once

#include <qkern/engine/access/affine_piece.hpp>
#include <qkern/engine/operands.hpp>
#include <qkern/formats/loops.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

/// Whether the target's loops are exact for these scales. With a scale near either end of the f32 range, a subnormal
/// input, reciprocal or result matters, and Armv7 would flush it.
inline bool loops_are_exact(Target target, const Quantization& quantization) {
  if (!SimdTargets::pick<bool>(target, []<class Tag>(Tag) { return Tag::flushes_subnormals; })) return true;
  const Index count = quantization.has_axis ? std::ssize(quantization.scales) + std::ssize(quantization.scale_bits) : 1;
  for (Index i = 0; i < count; ++i) {
    const float size = float_of(magnitude_bits(affine_at(quantization, i).scale));
    if (size != 0 && (size < 0x1p-100f || size > 0x1p100f)) return false;
  }
  return true;
}

/// A codec's loops for a target, or a table of nulls if it has none that are exact for these parameters.
template <class Loop>
const CodecLoops<Loop>* exact_loops(const LoopsByTarget<Loop>* all, Target target, const Quantization& quantization,
                                    Scaling scaling = Scaling::Divide) {
  static constexpr CodecLoops<Loop> none{};
  const CodecLoops<Loop>* loops = all != nullptr && loops_are_exact(target, quantization) ? all->on(target) : nullptr;
  return loops != nullptr && (loops->can_multiply || scaling == Scaling::Divide) ? loops : &none;
}

class PieceDecoder {
 public:
  PieceDecoder(const Source& in, Target target)
      : loops_(exact_loops(in.loops, target, in.info.quantization)), decode_(in.decode), size_(in.type.bytes) {}

  [[nodiscard]] const PackingLoops& packing() const { return loops_->packing; }
  [[nodiscard]] static bool takes_cycles() { return false; }

  QKERN_NOINLINE void operator()(const AffinePiece& piece, float* out, const std::byte* in, Traffic traffic) const {
    if (const DecodeLoop loop = loops_->pick(piece.spacing)) {
      return piece.run(loop, Stream<float>{out}, Stream<const std::byte>{in, size_}, traffic, piece.spacing);
    }
    for (Index i = 0; i < piece.length; ++i) out[i] = decode_(in + i * size_, piece.at(i));
  }

 private:
  const CodecLoops<DecodeLoop>* loops_;
  DecodeOne decode_;
  Index size_;
};

/// The loops know only f32 scales and the whole range of codes. The rest is a pass before them or after them.
class PieceEncoder {
 public:
  PieceEncoder(const Sink& out, Target target)
      : loops_(exact_loops(out.loops, target, out.info.quantization, out.rounding.scaling)),
        encode_(out.encode),
        type_(&out.type),
        target_(target),
        rounding_(out.rounding),
        scale_type_(out.info.quantization.scale_type),
        is_narrow_(out.info.quantization.is_narrow) {}

  [[nodiscard]] const PackingLoops& packing() const { return loops_->packing; }
  [[nodiscard]] Target target() const { return target_; }
  [[nodiscard]] bool takes_cycles() const { return loops_->cyclic != nullptr && scale_type_ == DataType::Float32; }

  QKERN_NOINLINE void operator()(const AffinePiece& piece, std::byte* out, const float* in, Traffic traffic) const {
    const EncodeLoop loop = loops_->pick(piece.spacing);
    if (loop == nullptr) return encode_each(piece, out, in);
    const CodeRange codes{type_->lowest + (is_narrow_ ? 1 : 0), type_->highest};
    if (scale_type_ == DataType::Float32) {
      piece.run(loop, Stream<std::byte>{out, type_->bytes}, Stream<const float>{in}, rounding_, traffic);
    } else {
      encode_with_half_scales(loop, piece, out, in);
    }
    if (codes == loops_->codes) return;
    if (type_->bytes == 1) clamp_codes<std::uint8_t>(piece.length, out, codes);
    if (type_->bytes == 2) clamp_codes<std::uint16_t>(piece.length, out, codes);
    if (type_->bytes == 4) clamp_codes<std::uint32_t>(piece.length, out, codes);
  }

 private:
  void encode_each(const AffinePiece& piece, std::byte* out, const float* in) const {
    for (Index i = 0; i < piece.length; ++i) {
      const Affine affine = piece.at(i);
      encode_(in[i], out + i * type_->bytes, {affine.scale, affine.zero_point, scale_type_, is_narrow_}, rounding_);
    }
  }

  /// Finds the steps first, and then encodes those with a scale of 1.
  QKERN_NOINLINE void encode_with_half_scales(EncodeLoop loop, const AffinePiece& piece, std::byte* out,
                                              const float* in) const {
    constexpr Index most = 128;  // This can be the deepest call on a small stack.
    const auto steps_loop =
        SimdTargets::pick<HalfStepsLoop>(target_, [](auto tag) { return half_steps_loop_of(lender_to(tag)); });
    const auto find_steps = [&](Index n, float* to, const float* from, const float* scales, const std::int32_t*) {
      steps_loop(
          n, to, from, scales,
          {scale_type_, piece.spacing, rounding_.scaling == Scaling::Reciprocal, rounding_.input_type == scale_type_});
    };
    Tile<float, most> steps;
    Tile<float, most> ones;
    repeat(1.0f, most, ones.data());
    for (Index done = 0; done < piece.length; done += most) {
      AffinePiece part = piece.part(done, lesser(most, piece.length - done));
      part.run(find_steps, Stream<float>{steps.data()}, Stream<const float>{in + done});
      part.scales = ones.data();
      part.run(loop, Stream<std::byte>{out + done * type_->bytes, type_->bytes}, Stream<const float>{steps.data()},
               rounding_, Traffic::Cached);
    }
  }

  /// Flipping the top bit of signed codes puts them in unsigned order. A loop of constant length compiles to vectors.
  template <class Bits>
  void clamp_codes(Index n, std::byte* codes, CodeRange range) const {
    const auto flip = static_cast<Bits>(loops_->codes.lowest < 0 ? 1U << (8 * sizeof(Bits) - 1) : 0);
    const auto lowest = static_cast<Bits>(range.lowest ^ flip);
    const auto highest = static_cast<Bits>(range.highest ^ flip);
    const auto clamp = [=](Index i) {
      Bits code;
      std::memcpy(&code, codes + i * Index{sizeof code}, sizeof code);
      code ^= flip;
      code = code < lowest ? lowest : code;
      code = (code > highest ? highest : code) ^ flip;
      std::memcpy(codes + i * Index{sizeof code}, &code, sizeof code);
    };
    Index i = 0;
    for (; i + chunk <= n; i += chunk) {
      for (Index k = 0; k < chunk; ++k) clamp(i + k);
    }
    for (; i < n; ++i) clamp(i);
  }

  const CodecLoops<EncodeLoop>* loops_;
  EncodeOne encode_;
  const TypeFacts* type_;
  Target target_;
  Rounding rounding_;
  DataType scale_type_;
  bool is_narrow_;
};

}  // namespace qkern::inline QKERN_ISA::detail
