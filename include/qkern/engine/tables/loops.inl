// The loops that look up 8-bit codes in a table, or stand in for one.

inline void lookup_loop(Index n, std::byte* out, const std::byte* in, const std::byte* table) {
  look_up(n, out, in, table);
}

/// The caller bounds the ramp, so every result converts, and checks all 256 of them, so it may be fused or not.
QKERN_INLINE Quad<I32> on_ramp(Quad<I32> codes, const Ramp& ramp) {
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k)
    codes[k] = round_even(multiply_add(to_float(codes[k]), splat(ramp.slope), splat(ramp.intercept)));
  return codes;
}

template <class In, class Out>
void ramp_loop(Index n, std::byte* out, const std::byte* in, Ramp ramp) {
  for (Index i = 0; i < n; i += quad_lanes) {
    store_saturated(reinterpret_cast<Out*>(out) + i, on_ramp(load_widened(reinterpret_cast<const In*>(in) + i), ramp));
  }
}

/// A `FixedRamp` in registers. In 16 bits a vector holds twice the elements, and nothing is converted.
struct PlaneWriter {
  U16 multiplier;
  U16 offset;
  I16 reducer;
  std::byte* out;

  QKERN_INLINE static PlaneWriter of(const PlaneRamp& plane) {
    const FixedRamp& ramp = plane.ramp;
    return {as<U16>(splat_shorts(ramp.multiplier)), as<U16>(splat_shorts(ramp.offset)), splat_shorts(ramp.reducer),
            plane.out};
  }

  QKERN_INLINE I16 apply(Bytes raised) const {
    return multiply_high(as<I16>(multiply_high(as<U16>(raised), multiplier) + offset), reducer);
  }

  template <class Out>
  QKERN_INLINE void write(Index at, const Vectors<Bytes, 2>& raised) const {
    if constexpr (sizeof(Bytes) == cache_line) prefetch(out, at + write_ahead / 2);
    store_bytes(out + at, pack_bytes<Out>(apply(raised[0]), apply(raised[1])));
  }
};

/// Splitting a whole row first would leave the arithmetic idle while memory is read, and memory idle after.
template <class Out, int Channels>
void pixel_ramp_loop(Index n, const std::byte* pixels, const PlaneRamps& ramps) {
  constexpr int quads = plane_width / quad_lanes;
  Vectors<PlaneWriter, Channels> writers;
  QKERN_UNROLL
  for (int c = 0; c < Channels; ++c) writers[c] = PlaneWriter::of(ramps[to_size(c)]);
  // The whole turns, and then one that moves back to end where the row does.
  for (Index at = 0; at < n;) {
    for (at = at < n - plane_width ? at : n - plane_width; at <= n - plane_width; at += plane_width) {
      prefetch_lines<plane_width * Channels>(pixels + at * Channels, 1536);
      const auto raised = load_raised_channels<Channels>(pixels + at * Channels);
      QKERN_UNROLL
      for (int k = 0; k < Channels * quads; ++k) {
        const PlaneWriter& writer = writers[k / quads];
        if (Channels < 4 || writer.out != nullptr) writer.write<Out>(at + k % quads * quad_lanes, raised[k]);
      }
    }
  }
}

/// Null unless there are 2 to 4 channels. Splitting the pixels and then applying each ramp gives the same bytes.
template <class Out>
PixelRampLoop pixel_ramp_loop_for(Index channels) {
  if constexpr (Tag::has_pixel_ramps) {
    if (channels == 3) return &pixel_ramp_loop<Out, 3>;
    return channels == 4 ? &pixel_ramp_loop<Out, 4> : channels == 2 ? &pixel_ramp_loop<Out, 2> : nullptr;
  }
  return nullptr;
}

inline LookupLoop lookup_loop_of(Tag) { return &lookup_loop; }

QKERN_LAZY RampLoop ramp_loop_of(Tag, bool signed_in, bool signed_out) {
  using Signed = std::int8_t;
  using Unsigned = std::uint8_t;
  if (Tag::lookup_beats_ramp) return nullptr;
  if (signed_in) return signed_out ? &ramp_loop<Signed, Signed> : &ramp_loop<Signed, Unsigned>;
  return signed_out ? &ramp_loop<Unsigned, Signed> : &ramp_loop<Unsigned, Unsigned>;
}

QKERN_LAZY PixelRampLoop pixel_ramp_loop_of(Tag, bool signed_out, Index channels) {
  return signed_out ? pixel_ramp_loop_for<std::int8_t>(channels) : pixel_ramp_loop_for<std::uint8_t>(channels);
}
