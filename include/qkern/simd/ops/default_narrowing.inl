// Default ops that narrow 32-bit lanes and store them.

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
