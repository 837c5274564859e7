// Default ops that narrow 32-bit lanes and store them, and that convert f16.

/// `pack_shorts` for the unsigned range, of values that are not within 2^15 of INT_MIN.
QKERN_DEFAULT U16 pack_unsigned_shorts(I32 a, I32 b, Default...) {
  return as<U16>(pack_shorts(a - splat(32768), b - splat(32768)) ^ splat_shorts(-32768));
}

/// Stores a quad that `pack_shorts` packed, in its first order. For 8-bit codes it saturates again.
template <class Code, class... Default>
QKERN_INLINE void store_shorts(Code* to, I16 low, I16 high, Default...) {
  auto* bytes = reinterpret_cast<std::byte*>(to);
  if constexpr (segments == 1 && sizeof(Code) == 1) {
    store_bytes(bytes, pack_bytes<Code>(low, high));
  } else if constexpr (segments == 1) {
    store_bytes(bytes, as<Bytes>(low));
    store_bytes(bytes + segment_bytes, as<Bytes>(high));
  } else {  // Each segment holds four codes from each of several vectors.
    constexpr int per_segment = 4 / sizeof(Code);
    using Fours = Vectors<Vectors<Code, 4>, per_segment * segments>;
    Vectors<Fours, 2> packed{as<Fours>(low), as<Fours>(high)};
    if constexpr (sizeof(Code) == 1) packed[0] = as<Fours>(pack_bytes<Code>(low, high));
    for (int k = 0; k < lanes; ++k) {
      const int vector = k / int{segments};
      const auto& four = packed[vector / per_segment][k % int{segments} * per_segment + vector % per_segment];
      std::memcpy(bytes + k * Index{sizeof four}, &four, sizeof four);
    }
  }
}

/// The top 16 bits of each lane, in an order that `store_high_shorts` undoes. A target overrides both or neither.
QKERN_DEFAULT I16 high_shorts(I32 a, I32 b, Default...) { return pack_shorts(shift_right<16>(a), shift_right<16>(b)); }

template <class Code, class... Default>
QKERN_INLINE void store_high_shorts(Code* to, I16 low, I16 high, Default...) {
  store_shorts(to, low, high);
}

/// Stores a quad as codes of 8 or 16 bits.
template <class Code>
QKERN_INLINE void store_saturated(Code* to, const Quad<I32>& x) {
  if constexpr (std::is_same_v<Code, std::uint16_t>) {
    store_shorts(to, as<I16>(pack_unsigned_shorts(x[0], x[1])), as<I16>(pack_unsigned_shorts(x[2], x[3])));
  } else {
    store_shorts(to, pack_shorts(x[0], x[1]), pack_shorts(x[2], x[3]));
  }
}

/// Stores the top 16 bits of each lane.
QKERN_DEFAULT void store_top_shorts(std::uint16_t* to, Quad<I32> x, Default...) {
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) x[k] = shift_right<16>(x[k]);  // Sign-extended, to survive a signed narrowing.
  store_saturated(reinterpret_cast<std::int16_t*>(to), x);
}

/// The same, after rounding each lane to its top 16 bits, with ties to even.
QKERN_DEFAULT void store_rounded_tops(std::uint16_t* to, Quad<I32> x, Default...) {
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) x[k] = x[k] + splat(0x7fff) + (shift_right<16>(x[k]) & splat(1));
  store_top_shorts(to, x);
}

// The next two give the bytes of `Codec<DataType::Float16>`.

QKERN_DEFAULT Quad<F32> load_f16(const std::uint16_t* from, Default...) {
  const Quad<I32> shorts = load_widened(from);
  Quad<F32> result;
  for (int k = 0; k < 4; ++k) {
    const I32 magnitude = shorts[k] & splat_bits(f16::sign - 1U);
    I32 bits = magnitude_of<f16::Finite>(magnitude);
    bits = select(equal(magnitude, splat_bits(f16::infinity)), splat_bits(f32_infinity), bits);
    bits = select(greater(magnitude, splat_bits(f16::infinity)), bits | splat_bits(f32_quiet_nan), bits);
    result[k] = as_float(bits | shift_left<16>(shorts[k] ^ magnitude));
  }
  return result;
}

QKERN_DEFAULT void store_f16(std::uint16_t* to, const Quad<F32>& values, Default...) {
  Quad<I32> shorts;
  for (int k = 0; k < 4; ++k) {
    const I32 bits = as_bits(values[k]);
    const I32 magnitude = bits & splat_bits(~f32_sign);
    const I32 payload = shift_right<f16::Finite::dropped_bits>(magnitude) & splat_bits(f16::mantissa);
    I32 half = code_of<f16::Finite>(min(magnitude, splat_bits(f16::Finite::magnitude_of(f16::infinity))));
    half = select(greater(magnitude, splat_bits(f32_infinity)), payload | splat_bits(f16::quiet_nan), half);
    shorts[k] = half | shift_right<16>(bits ^ magnitude);  // Sign-extended, to survive a signed narrowing.
  }
  store_saturated(reinterpret_cast<std::int16_t*>(to), shorts);
}
