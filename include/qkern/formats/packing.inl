// Moves 4-bit and 2-bit codes to and from one byte each. The codes that share a byte are like the channels of a pixel.

/// `Bits` ones at the bottom of each byte.
template <int Bits>
inline constexpr std::uint32_t code_mask = 0x0101'0101U * ((1U << Bits) - 1);

/// For `plane_width` packed bytes: the first code of each, then the second, and so on. It stays in registers.
template <int Bits>
using CodePlanes = Vectors<std::byte, 8 / Bits* int{plane_width}>;

template <int Bits>
void unpack_loop(Index n, std::byte* codes, const std::byte* packed, bool is_signed) {
  constexpr int per_byte = 8 / Bits;
  const I32 sign_bits = splat(is_signed ? 0x0101'0101 << (Bits - 1) : 0);
  const I32 top_bits = splat_bits(0x8080'8080);
  const U16 to_top = as<U16>(top_bits) - as<U16>(sign_bits);
  for (const std::byte* end = codes + n; codes != end; codes += per_byte * plane_width, packed += plane_width) {
    prefetch(packed, 2048);  // For the next call, while this one's codes are decoded.
    CodePlanes<Bits> planes;
    QKERN_UNROLL
    for (Index i = 0; i < plane_width; i += Index{sizeof(Bytes)}) {
      I32 x = as<I32>(load_bytes(packed + i));
      QKERN_UNROLL
      for (int k = 0; k < per_byte; ++k) {
        // Extends each sign, with no carry out of its byte.
        const I32 extended = as<I32>(as<U16>((x & splat_bits(code_mask<Bits>)) ^ sign_bits) + to_top) ^ top_bits;
        store_bytes(planes.items + k * plane_width + i, as<Bytes>(extended));
        x = shift_right<Bits>(x);
      }
    }
    merge_channels<1, per_byte>(codes, planes.items, plane_width);
  }
}

template <int Bits>
void pack_loop(Index n, std::byte* packed, const std::byte* codes) {
  constexpr int per_byte = 8 / Bits;
  for (const std::byte* end = codes + n; codes != end; codes += per_byte * plane_width, packed += plane_width) {
    prefetch(packed, write_ahead);
    CodePlanes<Bits> planes;
    split_channels<1, per_byte>(planes.items, codes, plane_width);
    QKERN_UNROLL
    for (Index i = 0; i < plane_width; i += Index{sizeof(Bytes)}) {
      I32 x = splat(0);
      QKERN_UNROLL
      for (int k = per_byte - 1; k >= 0; --k) {
        x = shift_left<Bits>(x) |
            (as<I32>(load_bytes(planes.items + k * plane_width + i)) & splat_bits(code_mask<Bits>));
      }
      store_bytes(packed + i, as<Bytes>(x));
    }
  }
}
