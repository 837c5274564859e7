// The rows of yuv_to_rgb and resize. They never work in place, so a last turn that would overrun moves back.
//
// They use the ops of simd/ops/pixels_*.inl:
//   load_lanes                     An `I32` from bytes of any alignment.
//   add_halves, subtract_halves,   On the unsigned 16-bit halves of each lane. Sums wrap, and a product keeps its high
//   multiply_high_halves,          16 bits.
//   shift_halves_left and _right
//   multiply_code                  `x * factor`, for `x` from -255 to 255 and a factor within 2^22.
//   saturated_bytes                Byte k of each lane is that lane of `x[k]`, clamped to 0..255.
//   load_pixel_pairs<Size>         Per lane, the 4 bytes at an offset, and the 4 that start `Size` later. It reads 8.
//   store_pixels<Size>             Stores the first `Size` bytes of each lane, with no gaps.

/// Byte k of each lane.
QKERN_INLINE Quad<I32> bytes_of_lanes(I32 x) {
  const I32 mask = splat(0xff);
  return {x & mask, shift_right<8>(x) & mask, shift_right<16>(x) & mask, shift_right<24>(x) & mask};
}

/// Converts `quad_lanes` pixels to planes. A lane holds four pixels and their two chroma pairs, so nothing is shuffled.
template <bool VIsFirst>
QKERN_INLINE void yuv_to_planes(std::byte* planes, const std::byte* luma, const std::byte* chroma,
                                const YuvWeights& weights) {
  const Quad<I32> y = bytes_of_lanes(load_lanes(luma));
  const Quad<I32> pairs = bytes_of_lanes(load_lanes(chroma));
  Vectors<Quad<I32>, 3> rgb;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    const I32 u = pairs[k / 2 * 2 + (VIsFirst ? 1 : 0)] - splat(YuvWeights::no_chroma);
    const I32 v = pairs[k / 2 * 2 + (VIsFirst ? 0 : 1)] - splat(YuvWeights::no_chroma);
    const I32 grey = multiply_code(max(y[k] - splat(weights.black), splat(0)), weights.luma) + splat(YuvWeights::half);
    const I32 green = multiply_code(u, weights.u_to_green) + multiply_code(v, weights.v_to_green);
    rgb[0][k] = shift_right<YuvWeights::fraction_bits>(grey + multiply_code(v, weights.v_to_red));
    rgb[1][k] = shift_right<YuvWeights::fraction_bits>(grey + green);
    rgb[2][k] = shift_right<YuvWeights::fraction_bits>(grey + multiply_code(u, weights.u_to_blue));
  }
  QKERN_UNROLL
  for (int c = 0; c < 3; ++c) store_pixels<4>(planes + c * plane_width, saturated_bytes(rgb[c]));
}

template <bool VIsFirst>
void yuv_loop(Index n, std::byte* rgb, const std::byte* luma, const std::byte* chroma, const YuvWeights& yuv_weights) {
  static_assert(plane_width <= least_yuv_pixels);
  const YuvWeights weights = yuv_weights;  // A copy, which the stores cannot alias.
  alignas(32) Vectors<std::byte, 3 * int{plane_width}> planes;
  for (Index i = 0; i < n; i = next_start(i, plane_width, n)) {
    QKERN_UNROLL
    for (Index k = 0; k < plane_width; k += quad_lanes) {
      yuv_to_planes<VIsFirst>(planes.items + k, luma + i + k, chroma + i + k, weights);
    }
    merge_channels<1, 3>(rgb + 3 * i, planes.items, plane_width);
  }
}

template <int PixelBytes>
void nearest_loop(Index n, std::byte* out, const ResizeSources& resize_sources) {
  const ResizeSources from = resize_sources;
  for (Index i = 0; i < n; i = next_start(i, lanes, n)) {
    store_pixels<PixelBytes>(out + i * PixelBytes, load_pixel_pairs<PixelBytes>(from.upper, from.offsets + i)[0]);
  }
}

/// `blend` of reference/resize.hpp, on both halves of each lane.
QKERN_INLINE I32 blend_halves(I32 first, I32 second, I32 second_weight) {
  const I32 first_weight = subtract_halves(splat_bits(whole_weight * 0x10001), second_weight);
  return add_halves(multiply_high_halves(first, first_weight), multiply_high_halves(second, second_weight));
}

/// `bilinear_code` for byte `Byte` of each half, before its last shift.
template <int Byte>
QKERN_INLINE I32 bilinear_halves(Quad<I32> corners, I32 right_weight, I32 lower_weight) {
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    corners[k] = Byte == 0 ? shift_halves_left<8>(corners[k]) : corners[k] & splat_bits(0xff00'ff00);
  }
  const I32 upper = blend_halves(corners[0], corners[1], right_weight);
  const I32 lower = blend_halves(corners[2], corners[3], right_weight);
  return add_halves(blend_halves(upper, lower, lower_weight), splat(0x0020'0020));
}

/// The four pixels around each of the `lanes` from `i`.
template <int Channels>
QKERN_INLINE Quad<I32> load_corners(const ResizeSources& from, Index i, I32 sign) {
  const Vectors<I32, 2> upper = load_pixel_pairs<Channels>(from.upper, from.offsets + i);
  const Vectors<I32, 2> lower = load_pixel_pairs<Channels>(from.lower, from.offsets + i);
  return {upper[0] ^ sign, upper[1] ^ sign, lower[0] ^ sign, lower[1] ^ sign};
}

template <int Channels>
QKERN_INLINE I32 blend_corners(const Quad<I32>& corners, I32 right_weight, I32 lower_weight) {
  const I32 even = shift_halves_right<6>(bilinear_halves<0>(corners, right_weight, lower_weight));
  if constexpr (Channels == 1) return even;
  const I32 odd = shift_halves_left<2>(bilinear_halves<1>(corners, right_weight, lower_weight));
  return even | (odd & splat_bits(0xff00'ff00));
}

/// Loading, blending and storing are too long a chain for a CPU to overlap with the next. So each turn stores one
/// vector, blends the next, and loads a third.
template <int Channels, bool IsSigned>
void bilinear_loop(Index n, std::byte* out, const ResizeSources& resize_sources) {
  static_assert(lanes <= least_resized_pixels);
  const ResizeSources from = resize_sources;
  const I32 lower_weight = splat_bits(from.lower_weight * 0x10001);
  const I32 sign = splat_bits(IsSigned ? 0x8080'8080 : 0);
  Quad<I32> corners = load_corners<Channels>(from, 0, sign);
  I32 pixels = splat(0);  // The second turn replaces what the first stores.
  std::byte* to = out;
  for (Index i = 0; i < n;) {
    store_pixels<Channels>(to, pixels);
    pixels = blend_corners<Channels>(corners, load(from.right_weights + i), lower_weight) ^ sign;
    to = out + i * Channels;
    i = next_start(i, lanes, n);
    if (i < n) corners = load_corners<Channels>(from, i, sign);
  }
  store_pixels<Channels>(to, pixels);
}

/// The part of `Rows` that the camera kernels use.
struct CameraRows {
  template <bool VIsFirst>
  static constexpr YuvLoop yuv = &yuv_loop<VIsFirst>;
  template <int PixelBytes>
  static constexpr ResizeLoop nearest = &nearest_loop<PixelBytes>;
  template <int Channels, bool IsSigned>
  static constexpr ResizeLoop bilinear = &bilinear_loop<Channels, IsSigned>;
};
