// The loops of the formats that have no scale. Each has a pair of overloads that moves four vectors.

QKERN_INLINE Quad<F32> load_reals(detail_formats::Float32, const float* from) { return load_quad(from); }
QKERN_INLINE void store_reals(detail_formats::Float32, float* to, const Quad<F32>& x) { store_quad(to, x); }

QKERN_INLINE Quad<F32> load_reals(detail_formats::Float16, const std::uint16_t* from) { return load_f16(from); }
QKERN_INLINE void store_reals(detail_formats::Float16, std::uint16_t* to, const Quad<F32>& x) { store_f16(to, x); }

QKERN_INLINE Quad<F32> load_reals(detail_formats::BFloat16, const std::uint16_t* from) {
  const Quad<I32> x = load_top_shorts(from);
  return {as_float(x[0]), as_float(x[1]), as_float(x[2]), as_float(x[3])};
}

QKERN_INLINE void store_reals(detail_formats::BFloat16, std::uint16_t* to, Quad<F32> x) {
  if (any_nan(x)) [[unlikely]] {
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k)
      x[k] = select(equal(x[k], x[k]), x[k], as_float(sign_bit(x[k]) | splat_bits(f32_quiet_nan)));
  }
  store_rounded_tops(to, {as_bits(x[0]), as_bits(x[1]), as_bits(x[2]), as_bits(x[3])});
}

QKERN_INLINE Quad<F32> load_reals(detail_formats::Boolean, const std::uint8_t* from) {
  const Quad<I32> flags = load_widened(from);
  Quad<F32> result;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) result[k] = keep_if(greater(flags[k], splat(0)), splat(1.0f));
  return result;
}

QKERN_INLINE void store_reals(detail_formats::Boolean, std::uint8_t* to, const Quad<F32>& x) {
  Quad<I32> flags;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) flags[k] = min(as_bits(x[k]) & splat_bits(~f32_sign), splat(1));
  store_saturated(to, flags);
}

QKERN_INLINE Quad<F32> load_reals(detail_formats::ExponentOnly, const std::uint8_t* from) {
  using Format = detail_formats::ExponentOnly;
  const Quad<I32> codes = load_widened(from);
  Quad<F32> result;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    const I32 power = max(shift_left<23>(codes[k]), splat_bits(Format::least));
    result[k] = as_float(select(equal(codes[k], splat_bits(Format::nan)), splat_bits(f32_quiet_nan), power));
  }
  return result;
}

template <class Format>
void decode_float(Index n, float* out, const std::byte* in, const float* /*scales*/,
                  const std::int32_t* /*zero_points*/, Traffic traffic, Spacing /*spacing*/) {
  const auto* stored = reinterpret_cast<const typename Format::Storage*>(in);
  traffic = for_output(traffic, out, n);
  for (Index i = 0; i < n; i += quad_lanes) write_reals(out + i, load_reals(Format{}, stored + i), traffic);
}

template <class Format>
void encode_float(Index n, std::byte* out, const float* in, const float* /*scales*/,
                  const std::int32_t* /*zero_points*/, Rounding /*rule*/, Traffic traffic) {
  auto* stored = reinterpret_cast<typename Format::Storage*>(out);
  for (Index i = 0; i < n; i += quad_lanes) store_reals(Format{}, stored + i, read_reals(in + i, traffic));
}
