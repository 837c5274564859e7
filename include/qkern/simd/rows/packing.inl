// Moves 4-bit and 2-bit codes to and from one byte each. A 32-bit lane holds four codes.

template <int Bits>
using FourPacked = std::conditional_t<Bits == 4, std::uint16_t, std::uint8_t>;

/// `Bits` ones at the bottom of each byte.
template <int Bits>
inline constexpr std::uint32_t code_mask = 0x0101'0101U * ((1U << Bits) - 1);

/// `2 * Bits` ones at the bottom of each half.
template <int Bits>
inline constexpr std::uint32_t pair_mask = 0x0001'0001U * ((1U << 2 * Bits) - 1);

template <int Bits>
void unpack_row(Index n, std::byte* codes, const std::byte* packed, bool is_signed) {
  const I32 sign_bits = splat(is_signed ? 0x0101'0101 << (Bits - 1) : 0);
  const I32 top_bits = splat_bits(0x8080'8080);
  const I32 to_top = subtract_halves(top_bits, sign_bits);
  for (Index i = 0; i < n / 4; i += quad_lanes) {
    prefetch(packed,
             i * Index{sizeof(FourPacked<Bits>)} + 2048);  // For the next call, while this one's codes are decoded.
    Quad<I32> x = load_widened(reinterpret_cast<const FourPacked<Bits>*>(packed) + i);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      x[k] = (x[k] | shift_left<16 - 2 * Bits>(x[k])) & splat_bits(pair_mask<Bits>);
      x[k] = (x[k] | shift_left<8 - Bits>(x[k])) & splat_bits(code_mask<Bits>);
      x[k] = add_halves(x[k] ^ sign_bits, to_top) ^ top_bits;  // Extends each sign, with no carry out of its byte.
    }
    store_quad(reinterpret_cast<std::int32_t*>(codes) + i, x);
  }
}

template <int Bits>
void pack_row(Index n, std::byte* packed, const std::byte* codes) {
  for (Index i = 0; i < n / 4; i += quad_lanes) {
    Quad<I32> x = load_quad(reinterpret_cast<const std::int32_t*>(codes) + i);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      x[k] = x[k] & splat_bits(code_mask<Bits>);
      x[k] = (x[k] | shift_right<8 - Bits>(x[k])) & splat_bits(pair_mask<Bits>);
      x[k] = (x[k] | shift_right<16 - 2 * Bits>(x[k])) & splat((1 << 4 * Bits) - 1);
    }
    store_saturated(reinterpret_cast<FourPacked<Bits>*>(packed) + i, x);
  }
}
