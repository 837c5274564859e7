// `load_raised_channels`, for a target that has `load_raised_bytes` and no shorter way.

template <int Channels>
QKERN_INLINE auto load_raised_channels(const std::byte* pixels) {
  constexpr int quads = plane_width / quad_lanes;
  Vectors<std::byte, Channels* int{plane_width}> planes;  // Its offsets are constants, so it stays in registers.
  split_channels<1, Channels>(planes.items, pixels, plane_width);
  Vectors<Halves, Channels * quads> raised;
  QKERN_UNROLL
  for (int k = 0; k < Channels * quads; ++k) raised[k] = load_raised_bytes(planes.items + k * quad_lanes);
  return raised;
}
