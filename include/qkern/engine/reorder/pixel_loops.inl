/// Each pixel is widened to a lane, so that the transpose is one of 4-byte elements.
template <int InSize>
void transpose_pixels_loop(const Transposition& job) {
  const MatrixRows<const std::byte> in = job.in;  // Copies, which the stores cannot alias.
  const MatrixRows<std::byte> out = job.out;
  for (Index i = 0; i < in.count; i = next_start(i, lanes, in.count)) {
    const std::byte* from = in.start + i * in.stride;
    for (Index k = 0; k < lanes; ++k) {
      prefetch(from, (k + 2 * lanes) * in.stride + out.count * InSize / 2);
      prefetch(from, (k + 2 * lanes) * in.stride + out.count * InSize);
    }
    for (Index j = 0; j < out.count; j = next_start(j, 4, out.count)) {
      Quad<Bytes> x = load_rows<4>(from + j * InSize, in.stride);
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) x[k] = InSize == 3 ? spread_pixels(x[k]) : x[k];
      x = transposed<4, 4>(x);
      std::byte* to = out.start + j * out.stride + i * 3;
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) {
        if (k > 0) to = advanced(to, out.stride);
        store_pixels<3>(to, as<I32>(x[k]));
      }
    }
  }
}

QKERN_LAZY TransposeLoop transpose_pixels_loop_of(Tag, Index in_size) {
  return in_size == 3 ? &transpose_pixels_loop<3> : &transpose_pixels_loop<4>;
}
