// The loops that bring elements into the form that a filter takes, and back.

/// Between signed codes and levels.
QKERN_LAZY void flip_signs_loop(Index n, std::byte* out, const std::byte* in) {
  for (Index i = 0; i < n; i += quad_lanes) {
    store_bytes(out + i, as<Bytes>(as<I32>(load_bytes(in + i)) ^ splat_bits(0x8080'8080)));
  }
}

/// `premultiplied` or `unpremultiplied` of reference.hpp. A lane holds one pixel of four channels, or two of two.
template <int Channels, bool Multiplies>
void alpha_loop(Index n, std::byte* out, const std::byte* in) {
  for (Index i = 0; i < n; i += quad_lanes) {
    const I32 pixels = as<I32>(load_bytes(in + i));
    Quad<I32> x;
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) x[k] = shift_right_by(pixels, 8 * k) & splat(0xff);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const I32 alpha = x[k | (Channels - 1)];
      if (k % Channels == Channels - 1) continue;
      if constexpr (Multiplies) {
        const I32 product = multiply_pairs(x[k], alpha) + splat(128);
        x[k] = shift_right<8>(product + shift_right<8>(product));
      } else {  // A quotient that is not whole is too far from one that is to round up to it.
        const I32 divisor = select(equal(alpha, splat(0)), splat(255), alpha);
        x[k] = truncate(divide(to_float(x[k]) * splat(255.0f), to_float(divisor)));
      }
    }
    store_bytes(out + i, as<Bytes>(saturated_bytes(x)));
  }
}

template <class Code>
void widen_codes_loop(Index n, std::byte* out, const std::byte* in) {
  for (Index i = 0; i < n; i += quad_lanes) {
    const Quad<I32> codes = load_widened(reinterpret_cast<const Code*>(in) + i);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) store(reinterpret_cast<float*>(out) + i + k * lanes, to_float(codes[k]));
  }
}

/// A filter's weights are too small to take a sum of codes out of the range of `round_even`.
template <class Code>
void narrow_codes_loop(Index n, std::byte* out, const std::byte* in) {
  for (Index i = 0; i < n; i += quad_lanes) {
    const Quad<F32> x = load_quad(reinterpret_cast<const float*>(in) + i);
    store_saturated(reinterpret_cast<Code*>(out) + i,
                    Quad<I32>{round_even(x[0]), round_even(x[1]), round_even(x[2]), round_even(x[3])});
  }
}

template <class Format>
void widen_floats_loop(Index n, std::byte* out, const std::byte* in) {
  decode_float<Format>(n, reinterpret_cast<float*>(out), in, nullptr, nullptr, Traffic::Cached, Spacing::Uniform);
}

/// Which NaN a sum of several gives depends on the CPU and on the order of its operands, so all become the same one.
template <class Format>
void narrow_floats_loop(Index n, std::byte* out, const std::byte* in) {
  for (Index i = 0; i < n; i += quad_lanes) {
    Quad<F32> x = load_quad(reinterpret_cast<const float*>(in) + i);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) x[k] = select(equal(x[k], x[k]), x[k], as_float(splat_bits(f32_quiet_nan)));
    store_reals(Format{}, reinterpret_cast<typename Format::Storage*>(out) + i, x);
  }
}

template <class Code>
ElementLoops code_loops() {
  return {&widen_codes_loop<Code>, &narrow_codes_loop<Code>};
}

template <class Format>
ElementLoops float_loops() {
  return {&widen_floats_loop<Format>, &narrow_floats_loop<Format>};
}

/// Between the stored elements and what the recipe's method weights. A loop that is not needed is null.
QKERN_LAZY ElementLoops number_loops_of(Tag, const ResizeRecipe& recipe) {
  const TypeFacts& type = *recipe.elements;
  const bool is_signed = type.lowest < 0;
  if (recipe.method == ResizeMethod::Pick) return {};
  if (recipe.type == DataType::Float32) return {nullptr, &narrow_floats_loop<detail_formats::Float32>};
  if (recipe.method != ResizeMethod::Real) {
    return is_signed ? ElementLoops{&flip_signs_loop<>, &flip_signs_loop<>} : ElementLoops{};
  }
  if (recipe.type == DataType::Float16) return float_loops<detail_formats::Float16>();
  if (recipe.type == DataType::BFloat16) return float_loops<detail_formats::BFloat16>();
  if (type.bits == 8) return is_signed ? code_loops<std::int8_t>() : code_loops<std::uint8_t>();
  return is_signed ? code_loops<std::int16_t>() : code_loops<std::uint16_t>();
}

QKERN_LAZY ElementLoops alpha_loops_of(Tag, Index channels) {
  if (channels == 2) return {&alpha_loop<2, true>, &alpha_loop<2, false>};
  return {&alpha_loop<4, true>, &alpha_loop<4, false>};
}
