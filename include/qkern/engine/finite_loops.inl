// The loop that looks for NaN and infinity.

/// An f32's exponent lies in its top 16 bits, so one loop over 16-bit lanes serves all three widths.
inline bool is_finite_loop(Index words, const std::uint32_t* in, std::uint32_t exponents, Traffic traffic) {
  const I16 mask = as<I16>(splat_bits(exponents));
  I16 largest = splat_shorts(0);
  for (Index i = 0; i < words; i += quad_lanes) {
    if (traffic != Traffic::Cached) read_ahead(reinterpret_cast<const float*>(in + i));
    Quad<I16> x;
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) x[k] = as<I16>(load_bytes(in + i + k * lanes)) & mask;
    largest = max(largest, max(max(x[0], x[1]), max(x[2], x[3])));
  }
  return !any_equal(largest, splat_shorts(static_cast<std::int32_t>(exponents >> 16)));
}

inline FiniteLoop finite_loop_of(Tag) { return &is_finite_loop; }
