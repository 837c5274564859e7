// The rows that sum a group, or find its maximum.

/// Takes `x` into the totals.
template <Reduction Kind>
QKERN_INLINE void accumulate(F32& linear, F32& squares, F32 x, F32 pivot) {
  if constexpr (Kind == Reduction::Moments) x = x - pivot;
  if constexpr (Kind == Reduction::Magnitudes) x = as_float(as_bits(x) & splat_bits(~f32_sign));
  if constexpr (has_linear(Kind)) linear = Kind == Reduction::Maximum ? max(linear, x) : linear + x;
  if constexpr (has_squares(Kind)) squares = multiply_add(x, x, squares);
}

/// The `linear` total of four vectors, lane by lane.
template <Reduction Kind>
QKERN_INLINE F32 total_by_lane(const Quad<F32>& x) {
  return Kind == Reduction::Maximum ? max(max(x[0], x[1]), max(x[2], x[3])) : (x[0] + x[1]) + (x[2] + x[3]);
}

/// The `linear` total of the lanes, taken in pairs.
template <Reduction Kind>
QKERN_INLINE double total(F32 x) {
  std::array<float, std::size_t{lanes}> parts;
  store(parts.data(), x);
  QKERN_UNROLL
  for (std::size_t half = parts.size() / 2; half > 0; half /= 2) {
    QKERN_UNROLL
    for (std::size_t k = 0; k < half; ++k) parts[k] = combined<Kind>(parts[k], parts[k + half]);
  }
  return static_cast<double>(parts[0]);
}

template <Reduction Kind>
Totals reduce_along(Index n, const float* in, float pivot) {
  const F32 identity = splat(reduction_identity(Kind));
  Quad<F32> linear{identity, identity, identity, identity};
  Quad<F32> squares = linear;
  for (Index i = 0; i < n; i += quad_lanes) {
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) accumulate<Kind>(linear[k], squares[k], load(in + i + k * lanes), splat(pivot));
  }
  return {has_linear(Kind) ? total<Kind>(total_by_lane<Kind>(linear)) : 0,
          has_squares(Kind) ? total<Kind>(total_by_lane<Kind>(squares)) : 0};
}

template <Reduction Kind>
void reduce_across(Index n, float* linear, float* squares, const float* in, const float* pivots) {
  const F32 unused = splat(0.0f);
  for (Index i = 0; i < n; i += quad_lanes) {
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const Index at = i + k * lanes;
      F32 first = has_linear(Kind) ? load(linear + at) : unused;
      F32 second = has_squares(Kind) ? load(squares + at) : unused;
      accumulate<Kind>(first, second, load(in + at), Kind == Reduction::Moments ? load(pivots + at) : unused);
      if constexpr (has_linear(Kind)) store(linear + at, first);
      if constexpr (has_squares(Kind)) store(squares + at, second);
    }
  }
}
