template <int PixelBytes>
void nearest_loop(Index n, std::byte* out, const ResizeSources& resize_sources) {
  const ResizeSources from = resize_sources;
  for (Index i = 0; i < n; i = next_start(i, lanes, n)) {
    store_pixels<PixelBytes>(out + i * PixelBytes, load_pixel_pairs<PixelBytes>(from.upper, from.offsets + i)[0]);
  }
}

/// `blend` of reference.hpp.
QKERN_INLINE U16 blend_shorts(U16 first, U16 second, U16 second_weight) {
  const U16 first_weight = as<U16>(splat_shorts(whole_weight)) - second_weight;
  return multiply_high(first, first_weight) + multiply_high(second, second_weight);
}

/// `bilinear_code` for byte `Byte` of each 16-bit lane, before its last shift.
template <int Byte>
QKERN_INLINE U16 bilinear_shorts(const Quad<I32>& corners, U16 right_weight, U16 lower_weight) {
  Quad<U16> x;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k)
    x[k] = Byte == 0 ? as<U16>(corners[k]) << 8 : as<U16>(corners[k] & splat_bits(0xff00'ff00));
  const U16 upper = blend_shorts(x[0], x[1], right_weight);
  const U16 lower = blend_shorts(x[2], x[3], right_weight);
  return blend_shorts(upper, lower, lower_weight) + as<U16>(splat_shorts(32));
}

/// The four pixels around each of the `lanes` from `i`.
template <int Channels>
QKERN_INLINE Quad<I32> load_corners(const ResizeSources& from, Index i, I32 sign) {
  const Vectors<I32, 2> upper = load_pixel_pairs<Channels>(from.upper, from.offsets + i);
  const Vectors<I32, 2> lower = load_pixel_pairs<Channels>(from.lower, from.offsets + i);
  return {upper[0] ^ sign, upper[1] ^ sign, lower[0] ^ sign, lower[1] ^ sign};
}

template <int Channels>
QKERN_INLINE I32 blend_corners(const Quad<I32>& corners, U16 right_weight, U16 lower_weight) {
  const I32 even = as<I32>(bilinear_shorts<0>(corners, right_weight, lower_weight) >> 6);
  if constexpr (Channels == 1) return even;
  const I32 odd = as<I32>(bilinear_shorts<1>(corners, right_weight, lower_weight) << 2);
  return even | (odd & splat_bits(0xff00'ff00));
}

/// Loading, blending and storing are too long a chain for a CPU to overlap with the next. So each turn stores one
/// vector, blends the next, and loads a third.
template <int Channels, bool IsSigned>
void bilinear_loop(Index n, std::byte* out, const ResizeSources& resize_sources) {
  static_assert(lanes <= least_resized_pixels);
  const ResizeSources from = resize_sources;
  const U16 lower_weight = as<U16>(splat_bits(from.lower_weight * 0x10001));
  const I32 sign = splat_bits(IsSigned ? 0x8080'8080 : 0);
  Quad<I32> corners = load_corners<Channels>(from, 0, sign);
  I32 pixels = splat(0);  // The second turn replaces what the first stores.
  std::byte* to = out;
  for (Index i = 0; i < n;) {
    store_pixels<Channels>(to, pixels);
    pixels = blend_corners<Channels>(corners, as<U16>(load(from.right_weights + i)), lower_weight) ^ sign;
    to = out + i * Channels;
    i = next_start(i, lanes, n);
    if (i < n) corners = load_corners<Channels>(from, i, sign);
  }
  store_pixels<Channels>(to, pixels);
}

/// Null for a pixel of over 4 bytes.
template <int Size = 4>
ResizeLoop resize_loop_of(Tag tag, Index pixel_bytes, Interpolation interpolation, bool is_signed) {
  if constexpr (Size > 0) {
    if (pixel_bytes != Size) return resize_loop_of<Size - 1>(tag, pixel_bytes, interpolation, is_signed);
    if (interpolation == Interpolation::Nearest) return &nearest_loop<Size>;
    return is_signed ? &bilinear_loop<Size, true> : &bilinear_loop<Size, false>;
  }
  return nullptr;
}
