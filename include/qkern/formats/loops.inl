// The table of loops for each format.

#include <qkern/formats/steps.inl>

#include <qkern/formats/affine/loops.inl>
#include <qkern/formats/affine/screened.inl>
#include <qkern/formats/affine/uniform.inl>
#include <qkern/formats/float/loops.inl>
#include <qkern/formats/half_scales.inl>
#include <qkern/formats/mini_float/loops.inl>
#include <qkern/formats/packing.inl>

#include <qkern/formats/direct.inl>

template <int Bits>
constexpr PackingLoops packing_loops(Tag) {
  if constexpr (Bits < 8) return {&unpack_loop<Bits>, &pack_loop<Bits>};
  return {};
}

template <class Format, int Bits>
inline constexpr CodecLoops<DecodeLoop> decode_table = [] {
  using enum Spacing;
  CodecLoops<DecodeLoop> loops;
  using Code = typename Format::Storage;
  if constexpr (Format::quantized && sizeof(Code) == 1 && !Tag::is_compact) {
    loops = {&decode_affine<Code, Uniform>, &decode_affine<Code, PerBundle>, &decode_affine<Code, PerElement>};
  } else if constexpr (Format::quantized) {  // A branch on the spacing costs the rest little.
    loops = {&decode_affine<Code, Any>, &decode_affine<Code, Any>, &decode_affine<Code, Any>};
  } else if constexpr (IsScaledFloat<Format>) {
    loops = {&decode_mini_float<Format>, &decode_mini_float<Format>, &decode_mini_float<Format>};
  } else {
    loops = {&decode_float<Format>};
    if constexpr (sizeof(Code) == 2 && Tag::fuses_multiply_add) {
      loops.to_signed = &quantize_directly<Format, AffineCodec<std::int8_t>>;
      loops.to_unsigned = &quantize_directly<Format, AffineCodec<std::uint8_t>>;
    }
  }
  loops.packing = packing_loops<Bits>(Tag{});
  return loops;
}();

template <class Format, int Bits>
inline constexpr CodecLoops<EncodeLoop> encode_table = [] {
  using enum Spacing;
  CodecLoops<EncodeLoop> loops;
  if constexpr (Format::quantized) {
    loops = {&encode_affine_uniform<Format>, encode_loop_for_bundles<Format>(), &encode_affine<Format, PerElement>};
    if constexpr (sizeof(typename Format::Storage) == 1 && !Tag::is_compact)
      loops.cyclic = &encode_affine_cyclic<Format>;
    if constexpr (screens<Format> && !Tag::is_compact) loops.brief = &encode_screened_briefly<Format>;
    loops.codes = {Format::lowest, Format::highest};
  } else if constexpr (IsScaledFloat<Format>) {
    loops = {&encode_scaled_mini_float<Format, Uniform>, &encode_scaled_mini_float<Format, PerBundle>,
             &encode_scaled_mini_float<Format, PerElement>};
    loops.can_multiply = !(Format::adds_zero && Tag::flushes_subnormals);  // A flushed product would lose its sign.
  } else if constexpr (requires { Format::specials; }) {
    loops = {&encode_mini_float<Format>};
  } else if constexpr (std::is_same_v<Format, detail_formats::ExponentOnly>) {
    loops = {&encode_exponent<Format>};
  } else {
    loops = {&encode_float<Format>};
  }
  loops.packing = packing_loops<Bits>(Tag{});
  return loops;
}();

template <class Format, int Bits>
constexpr const CodecLoops<DecodeLoop>* decode_loops(Tag) {
  return &decode_table<Format, Bits>;
}

template <class Format, int Bits>
constexpr const CodecLoops<EncodeLoop>* encode_loops(Tag) {
  return &encode_table<Format, Bits>;
}
