// Every row, written once over the ops. Each target includes this in its own namespace, after its ops.

#include <qkern/simd/rows/overlap.inl>
#include <qkern/simd/rows/parameter.inl>
#include <qkern/simd/rows/steps.inl>
#include <qkern/simd/rows/traffic.inl>

#include <qkern/simd/rows/affine.inl>
#include <qkern/simd/rows/affine_screened.inl>
#include <qkern/simd/rows/affine_uniform.inl>
#include <qkern/simd/rows/arithmetic_rows.inl>
#include <qkern/simd/rows/camera_rows.inl>
#include <qkern/simd/rows/floats.inl>
#include <qkern/simd/rows/half_scales.inl>
#include <qkern/simd/rows/mini_floats.inl>
#include <qkern/simd/rows/normalization_rows.inl>
#include <qkern/simd/rows/packing.inl>
#include <qkern/simd/rows/reorder.inl>

#include <qkern/simd/rows/line.inl>

/// What the kernels see of a target. A program compiles only the rows that its calls can reach.
struct Rows : ArithmeticRows, CameraRows, MovementRows, NormalizationRows {
  static constexpr Target id = target;
  static constexpr auto is_supported = &cpu_supports;
  static constexpr bool keeps_subnormals = !flushes_subnormals;

  static void finish_streams() { stream_fence(); }

  template <class Format>
  static CodecRows<DecodeRow> decode() {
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
  static CodecRows<EncodeRow> encode([[maybe_unused]] Rounding rule) {
    using enum Spacing;
    if constexpr (Format::quantized) {
      EncodeRow cyclic = nullptr;
      if constexpr (sizeof(typename Format::Storage) == 1) cyclic = &encode_affine_cyclic<Format>;
      return {&encode_affine_uniform<Format>, encode_row_for_groups<Format>(), &encode_affine<Format, PerElement>,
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

  static HalfStepsRow half_steps(DataType scale_type) {
    return scale_type == DataType::Float16 ? &half_steps_row<detail_formats::Float16>
                                           : &half_steps_row<detail_formats::BFloat16>;
  }

  static LookupRow lookup() { return &lookup_row; }

  template <class Signed = std::int8_t,
            class Unsigned = std::uint8_t>  // A template, so that only its users compile it.
  static LineRow line(bool signed_in, bool signed_out) {
    if (lookup_beats_line) return nullptr;
    if (signed_in) return signed_out ? &line_row<Signed, Signed> : &line_row<Signed, Unsigned>;
    return signed_out ? &line_row<Unsigned, Signed> : &line_row<Unsigned, Unsigned>;
  }

  template <class Signed = std::int8_t, class Unsigned = std::uint8_t>
  static PixelLinesRow pixel_lines(bool signed_out, Index channels) {
    return signed_out ? pixel_lines_row_for<Signed>(channels) : pixel_lines_row_for<Unsigned>(channels);
  }

  static PackingRows packing(int bits) {
    return bits == 4 ? PackingRows{&unpack_row<4>, &pack_row<4>} : PackingRows{&unpack_row<2>, &pack_row<2>};
  }
};
