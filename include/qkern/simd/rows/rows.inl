// Every loop, written once over the ops. Each target includes this in its own namespace, after its ops.

#include <qkern/formats/steps.inl>
#include <qkern/simd/rows/overlap.inl>
#include <qkern/simd/rows/parameter.inl>
#include <qkern/simd/traffic.inl>

#include <qkern/formats/affine/loops.inl>
#include <qkern/formats/affine/screened.inl>
#include <qkern/formats/affine/uniform.inl>
#include <qkern/formats/float/loops.inl>
#include <qkern/formats/half_scales.inl>
#include <qkern/formats/mini_float/loops.inl>
#include <qkern/formats/packing.inl>
#include <qkern/simd/rows/arithmetic_rows.inl>
#include <qkern/simd/rows/camera_rows.inl>
#include <qkern/simd/rows/normalization_rows.inl>
#include <qkern/simd/rows/reorder.inl>

#include <qkern/engine/tables/loops.inl>

/// What the kernels see of a target. A program compiles only the loops that its calls can reach.
struct Rows : ArithmeticRows, CameraRows, MovementRows, NormalizationRows {
  static constexpr Target id = target;
  static constexpr auto is_supported = &cpu_supports;
  static constexpr bool keeps_subnormals = !flushes_subnormals;

  static void finish_streams() { stream_fence(); }

  template <class Format>
  static CodecLoops<DecodeLoop> decode() {
    using enum Spacing;
    if constexpr (Format::quantized) {
      using Code = typename Format::Storage;
      return {&decode_affine<Code, Uniform>, &decode_affine<Code, PerGroup>, &decode_affine<Code, PerElement>};
    } else if constexpr (IsScaledFloat<Format>) {
      return {&decode_mini_float<Format, Uniform>, &decode_mini_float<Format, PerGroup>,
              &decode_mini_float<Format, PerElement>};
    } else {
      return {&decode_float<Format>};
    }
  }

  template <class Format>
  static CodecLoops<EncodeLoop> encode([[maybe_unused]] Rounding rule) {
    using enum Spacing;
    if constexpr (Format::quantized) {
      EncodeLoop cyclic = nullptr;
      if constexpr (sizeof(typename Format::Storage) == 1) cyclic = &encode_affine_cyclic<Format>;
      return {&encode_affine_uniform<Format>, encode_loop_for_groups<Format>(), &encode_affine<Format, PerElement>,
              cyclic};
    } else if constexpr (IsScaledFloat<Format>) {
      // Flushing a subnormal product would lose its sign here, so that case runs the scalar codec.
      if (Format::adds_zero && flushes_subnormals && rule.scaling == Scaling::Reciprocal) return {};
      return {&encode_scaled_mini_float<Format, Uniform>, &encode_scaled_mini_float<Format, PerGroup>,
              &encode_scaled_mini_float<Format, PerElement>};
    } else if constexpr (requires { Format::specials; }) {
      return {&encode_mini_float<Format>};
    } else if constexpr (std::is_same_v<Format, detail_formats::ExponentOnly>) {
      return {&encode_exponent<Format>};
    } else {
      return {&encode_float<Format>};
    }
  }

  static HalfStepsLoop half_steps(DataType scale_type) {
    return scale_type == DataType::Float16 ? &half_steps_loop<detail_formats::Float16>
                                           : &half_steps_loop<detail_formats::BFloat16>;
  }

  static LookupLoop lookup() { return &lookup_loop; }

  template <class Signed = std::int8_t,
            class Unsigned = std::uint8_t>  // A template, so that only its users compile it.
  static RampLoop ramp(bool signed_in, bool signed_out) {
    if (lookup_beats_ramp) return nullptr;
    if (signed_in) return signed_out ? &ramp_loop<Signed, Signed> : &ramp_loop<Signed, Unsigned>;
    return signed_out ? &ramp_loop<Unsigned, Signed> : &ramp_loop<Unsigned, Unsigned>;
  }

  template <class Signed = std::int8_t, class Unsigned = std::uint8_t>
  static PixelRampLoop pixel_ramps(bool signed_out, Index channels) {
    return signed_out ? pixel_ramp_loop_for<Signed>(channels) : pixel_ramp_loop_for<Unsigned>(channels);
  }

  static PackingLoops packing(int bits) {
    return bits == 4 ? PackingLoops{&unpack_loop<4>, &pack_loop<4>} : PackingLoops{&unpack_loop<2>, &pack_loop<2>};
  }
};
