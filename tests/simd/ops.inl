// Each op as a function from bytes to bytes, in a way that does not depend on the width of a vector.

/// Runs a statement for each `width` bytes of the inputs. It sees them at `a`, `b` and `c`, and writes at `out`.
#define QKERN_OP(name, inputs, width, ...)                                                                            \
  struct name##_op {                                                                                                  \
    static void run(std::byte* out, const std::byte* a, const std::byte* b, const std::byte* c) {                     \
      for (Index i = 0; i < test::op_bytes; i += (width), out += (width), a += (width), b += (width), c += (width)) { \
        __VA_ARGS__;                                                                                                  \
      }                                                                                                               \
    }                                                                                                                 \
  };                                                                                                                  \
  ops[count++] = {#name, test::Inputs::inputs, &name##_op::run}

/// For an expression of the vectors `x`, `y` and `z`, which gives a vector.
#define QKERN_LANE_OP(name, inputs, Vector, ...)                                               \
  QKERN_OP(name, inputs, 4 * lanes, [[maybe_unused]] const auto x = as<Vector>(load_bytes(a)); \
           [[maybe_unused]] const auto y = as<Vector>(load_bytes(b));                          \
           [[maybe_unused]] const auto z = as<Vector>(load_bytes(c)); store_bytes(out, as<Bytes>(__VA_ARGS__)))

template <class T>
QKERN_INLINE const T* as_array(const std::byte* bytes) {
  return reinterpret_cast<const T*>(bytes);
}

template <class T>
QKERN_INLINE T* as_array(std::byte* bytes) {
  return reinterpret_cast<T*>(bytes);
}

QKERN_INLINE I32 flags(Mask mask) { return select(mask, splat(1), splat(0)); }

/// Zips, and stores the results of each segment together.
template <Index Size>
QKERN_INLINE void store_zipped(std::byte* out, const std::byte* a, const std::byte* b) {
  const Vectors<Bytes, 2> pair = zip<Size>(load_bytes(a), load_bytes(b));
  for (Index k = 0; k < 2 * segments; ++k) store_segment(out + 16 * k, pair[static_cast<int>(k % 2)], k / 2);
}

/// Reverses a vector with the op, and back without it.
QKERN_INLINE void reverse_and_restore(std::byte* out, const std::byte* from) {
  Vectors<std::byte, sizeof(Bytes)> bytes;
  for (int k = 0; k < 4 * lanes; ++k) bytes[k] = static_cast<std::byte>(4 * lanes - 1 - k);
  store_bytes(bytes.items, permute_bytes(load_bytes(from), load_bytes(bytes.items)));
  for (int k = 0; k < 4 * lanes; ++k) out[k] = bytes[int{4 * lanes} - 1 - k];
}

/// Each byte of `picks` says whether its place is written, and from where in the same segment.
QKERN_INLINE void move_some(std::byte* out, const std::byte* from, const std::byte* picks) {
  Vectors<std::uint8_t, sizeof(Bytes)> order;
  std::uint64_t read = 0;
  std::uint64_t written = 0;
  for (int k = 0; k < 4 * lanes; ++k) {
    const int pick = std::to_integer<int>(picks[k]);
    order[k] = static_cast<std::uint8_t>(k / 16 * 16 + pick % 16);
    if (pick < 128) continue;
    read |= std::uint64_t{1} << order[k];
    written |= std::uint64_t{1} << k;
  }
  store_bytes(out, load_bytes(picks));
  move_bytes(out, written, from, read, load_bytes(order.items));
}

template <class Code>
QKERN_INLINE void store_high(std::byte* out, const Quad<I32>& x) {
  store_high_shorts(as_array<Code>(out), high_shorts(x[0], x[1]), high_shorts(x[2], x[3]));
}

template <int Channels>
QKERN_INLINE void raise_and_lower(std::byte* out, const std::byte* pixels) {
  constexpr int quads = plane_width / quad_lanes;
  const auto raised = load_raised_channels<Channels>(pixels);
  for (int k = 0; k < Channels * quads; ++k) {
    store_bytes(out + k / quads * test::op_bytes + k % quads * quad_lanes,
                pack_bytes<std::uint8_t>(as<I16>(as<U16>(raised[k][0]) >> 8), as<I16>(as<U16>(raised[k][1]) >> 8)));
  }
}

template <int Size>
QKERN_INLINE void move_pixels(std::byte* out, const std::byte* row, Index first) {
  Vectors<std::int32_t, lanes> offsets;
  for (int k = 0; k < lanes; ++k) offsets[k] = static_cast<std::int32_t>((first + k) * 37 % 200);
  const Vectors<I32, 2> pairs = load_pixel_pairs<Size>(row, offsets.items);
  store_pixels<Size>(out + first * Size, pairs[0]);
  store_pixels<Size>(out + test::op_bytes + first * Size, pairs[1]);
  const Vectors<I32, 2> neighbours = load_neighbours<Size>(row, offsets.items);
  store_bytes(out + 2 * test::op_bytes + first * 4, as<Bytes>(neighbours[0]));
  store_bytes(out + 3 * test::op_bytes + first * 4, as<Bytes>(neighbours[1]));
}

/// Offsets that rise by up to `step` bytes, in rows that end just after the last of them.
template <int Size>
QKERN_INLINE void move_pixels_in_order(std::byte* out, const std::byte* upper, const std::byte* lower, Index first,
                                       Index step) {
  Vectors<std::int32_t, lanes> offsets;
  for (int k = 0; k < lanes; ++k) offsets[k] = static_cast<std::int32_t>((first + k) * step * 7 / 8);
  const auto rows = load_neighbours_in_order<Size>(upper, lower, offsets.items, test::op_bytes / 4 * step + 8);
  for (int k = 0; k < 4; ++k) store_bytes(out + k * test::op_bytes + first * 4, as<Bytes>(rows[k / 2][k % 2]));
}

/// Whether a test of a whole vector notices each lane by itself, and partial loads and stores stop where they should.
inline bool heeds_each_lane() {
  bool is_right = all(equal(splat(1), splat(1))) && !any_equal(splat_shorts(1), splat_shorts(2));
  for (int k = 0; k < 4 * lanes; ++k) {
    Vectors<float, 4 * lanes> reals{};
    is_right = is_right && !any_nan(load_quad(reals.items));
    reals[k] = std::numeric_limits<float>::quiet_NaN();
    is_right = is_right && any_nan(load_quad(reals.items));
    Vectors<std::int16_t, 2 * lanes> shorts{};
    shorts[k / 2] = 1;
    is_right = is_right && any_equal(as<I16>(shorts), splat_shorts(1)) && !all(equal(as<I32>(shorts), splat(0)));
    is_right = is_right && largest_lane(as<I32>(shorts)) == (k / 2 % 2 == 0 ? 1 : 0x10000);
  }
  if constexpr (segments == 4) {
    Vectors<std::int32_t, 4 * lanes> numbers;
    for (int k = 0; k < 4 * lanes; ++k) numbers[k] = k;
    numbers = as<decltype(numbers)>(transposed_segments(as<Quad<Bytes>>(numbers)));
    for (int k = 0; k < 4 * lanes; ++k) is_right = is_right && numbers[k] == k / 4 % 4 * 16 + k / 16 * 4 + k % 4;
  }
  Vectors<std::int32_t, 20 * lanes> rows;  // Of 80 numbers.
  for (int k = 0; k < 20 * lanes; ++k) rows[k] = k;
  const auto columns = load_segment_columns(reinterpret_cast<const std::byte*>(rows.items), 320);
  for (int j = 0; j < segments; ++j) {
    const auto column = lanes_of<std::int32_t>(as<I32>(columns[j]));
    for (int k = 0; k < lanes; ++k) is_right = is_right && column[k] == k / 4 * 80 + 4 * j + k % 4;
  }
  const auto mirrored = lanes_of<float>(exchanged<lanes / 2>(lane_numbers()));
  for (int count = 1; count < lanes; ++count) {
    Vectors<float, lanes> stored{};
    store_first(stored.items, count, lane_numbers() + splat(1.0f));
    const auto loaded = lanes_of<float>(load_first(mirrored.items, count));
    for (int k = 0; k < lanes; ++k) {
      is_right = is_right && stored[k] == static_cast<float>(k < count ? k + 1 : 0) &&
                 loaded[k] == static_cast<float>(k < count ? k ^ (lanes / 2) : 0);
    }
  }
  return is_right;
}

inline bool heeds_each_lane(Tag) { return heeds_each_lane(); }

/// Fills `ops`, and gives their number.
inline std::size_t list_ops(Tag, test::Op* ops) {
  std::size_t count = 0;
  QKERN_LANE_OP(add, Moderate, F32, x + y);
  QKERN_LANE_OP(minus, Moderate, F32, x - y);
  QKERN_LANE_OP(times, Moderate, F32, x * y);
  QKERN_LANE_OP(rounded_product, Moderate, F32, rounded_product(x, y) + z);
  QKERN_LANE_OP(multiply_add, Whole, F32, multiply_add(x, y, z));
  QKERN_LANE_OP(subtract, Finite, F32, subtract(x, y));
  QKERN_LANE_OP(divide, Finite, F32, zero_if_nan(divide(x, y)));
  QKERN_LANE_OP(square_root, Finite, F32, square_root(as_float(magnitude_bits(x))));
  QKERN_LANE_OP(rsqrt_estimate, Moderate, F32, round_even(rsqrt_estimate(x * x) * x * splat(1024.0f)));
  QKERN_LANE_OP(min_real, Moderate, F32, min(x, y));
  QKERN_LANE_OP(max_real, Moderate, F32, max(x, y));
  QKERN_LANE_OP(less_real, Special, F32, flags(less(x, y)));
  QKERN_LANE_OP(equal_real, Special, F32, flags(equal(x, y)) + flags(equal(z, z)));
  QKERN_LANE_OP(select_real, Special, F32, select(both(less(x, y), less(y, z)), x, z));
  QKERN_LANE_OP(keep_if, Special, F32, keep_if(less(x, y), z));
  QKERN_LANE_OP(add_if, Moderate, F32, add_if(less(x, y), y, z) + splat(0.0f));
  QKERN_LANE_OP(zero_if, Special, F32, zero_if(less(x, y), z));
  QKERN_LANE_OP(truncate, Moderate, F32, truncate(x));
  QKERN_LANE_OP(round_even, Moderate, F32, round_even(x));
  QKERN_LANE_OP(round_away, Moderate, F32, round_away(x));
  // Adding 0 makes a zero positive.
  QKERN_LANE_OP(
      round_within, Moderate, F32,
      round_within(x, splat(-32.0f), splat(31.0f)) + round_within(y, splat(-0.0f), splat(15.0f)) + splat(0.0f));
  QKERN_LANE_OP(convertible, Special, F32,
                clamp(add_zero_point(round_even(convertible({x, y, z, x})[0]), splat(-9)), splat(-99), splat(99)));
  QKERN_LANE_OP(exchanged_1, Any, F32, exchanged<1>(x));
  QKERN_LANE_OP(exchanged_2, Any, F32, exchanged<2>(x));

  QKERN_LANE_OP(integers, Small, I32, (x + y) ^ ((x - z) & y) ^ (x | z) ^ (x * y));
  QKERN_LANE_OP(min_integer, Any, I32, min(x, y));
  QKERN_LANE_OP(max_integer, Any, I32, max(x, y));
  QKERN_LANE_OP(max_unsigned, Any, I32, max_unsigned(x, y));
  QKERN_LANE_OP(compare_integers, Any, I32,
                flags(less(x, y)) + shift_left<1>(flags(equal(x & splat(3), z & splat(3)))));
  QKERN_LANE_OP(shift, Any, I32, shift_left<5>(x) ^ shift_right<9>(y));
  QKERN_LANE_OP(shift_right_by, Any, I32, shift_right_by(x, 0) ^ shift_right_by(y, 22));
  QKERN_LANE_OP(multiply_pairs, Any, I32, multiply_pairs(x, y | splat(1)));
  QKERN_LANE_OP(join_halves, Any, I32, join_halves(x, y));
  QKERN_LANE_OP(zip_high_halves, Any, I32, zip_high_halves(x, y));
  QKERN_LANE_OP(spread_pixels, Any, Bytes, spread_pixels(x));
  QKERN_LANE_OP(shift_each, Any, I32, shift_each<true>(x, y & splat(31)) ^ shift_each<false>(z, y & splat(31)));
  QKERN_LANE_OP(to_float, Any, I32, to_float(x));
  QKERN_LANE_OP(multiply_q31, Any, I32, multiply_q31<false>(x, y & splat(0x7fff'ffff)));
  QKERN_LANE_OP(rounded_q31, Any, I32, multiply_q31<true>(x, y & splat(0x7fff'ffff)));
  QKERN_LANE_OP(multiply_code, Any, I32, multiply_code(max(shift_right<23>(x), splat(-255)), -2'116'026));
  QKERN_LANE_OP(pack_shorts, Any, I32, pack_shorts(shift_right<15>(x), shift_right<15>(y)));
  QKERN_LANE_OP(pack_unsigned, Any, I32, pack_unsigned_shorts(shift_right<14>(x), shift_right<14>(y)));
  QKERN_LANE_OP(saturated_bytes, Small, I32, saturated_bytes({x, y, z, x - y}));

  QKERN_LANE_OP(add_byte_products, Any, I32, add_byte_products(shift_right<4>(x), y, z));
  QKERN_LANE_OP(add_pair_products, Small, I32, add_pair_products(x, y, z));

  QKERN_LANE_OP(signed_shorts, Any, I16, min(x, y) ^ max(x, z));
  QKERN_LANE_OP(max_unsigned_shorts, Any, I16, max_unsigned(x, y));
  QKERN_LANE_OP(shift_shorts_right, Any, I16, shift_shorts_right<4>(x));
  QKERN_LANE_OP(add_saturated, Any, I16, add_saturated(x, y));
  QKERN_LANE_OP(multiply_high, Any, I16, multiply_high(x, y));
  QKERN_LANE_OP(pack_bytes, Small, I16,
                as<I16>(pack_bytes<std::int8_t>(x, y)) ^ as<I16>(pack_bytes<std::uint8_t>(y, z)));
  QKERN_LANE_OP(unsigned_shorts, Any, U16, (min(x, y) + (z << 3)) ^ (multiply_high(x, y) - (z >> 5)));
  QKERN_LANE_OP(select_bytes, Any, I32, select_bytes(as<Bytes>(x), as<Bytes>(y & splat(0x0f0f'0f0f))));
  QKERN_OP(permute_bytes, Any, 4 * lanes, reverse_and_restore(out, a));
  QKERN_LANE_OP(unzip, Any, Bytes, as<I32>(unzip<1>(x, y)[0]) ^ as<I32>(unzip<2>(y, z)[1]));

  QKERN_OP(segments, Any, 4 * lanes, store_bytes(out, load_segments(a + 2 * i, 48)));
  QKERN_OP(even_segments, Any, 4 * lanes, store_bytes(out, load_alternate_segments(a + i)[0]));
  QKERN_OP(odd_segments, Any, 4 * lanes, store_bytes(out, load_alternate_segments(a + i)[1]));
  QKERN_OP(stream, Any, 4 * lanes, stream(out, load_bytes(a)); Tag::finish_streams());
  QKERN_OP(stream_segment, Any, 16, stream_segment(out, a); Tag::finish_streams());
  QKERN_OP(zip_1, Any, 4 * lanes, store_zipped<1>(out + i, a, b));
  QKERN_OP(zip_2, Any, 4 * lanes, store_zipped<2>(out + i, a, b));
  QKERN_OP(zip_4, Any, 4 * lanes, store_zipped<4>(out + i, a, b));
  QKERN_OP(load_once, Any, 4 * lanes, store_bytes(out, load_once(a)));
  QKERN_OP(move_bytes, Any, 4 * lanes, move_some(out, a, b));
  QKERN_OP(look_up, Any, test::op_bytes, look_up(test::op_bytes, out, a, b));
  QKERN_OP(load_f16, Any, 2 * quad_lanes, store_quad(as_array<float>(out + i), load_f16(as_array<std::uint16_t>(a))));
  QKERN_OP(store_f16, Special, 2 * quad_lanes,
           store_f16(as_array<std::uint16_t>(out), load_quad(as_array<float>(a + i))));
  QKERN_OP(load_top_shorts, Any, 2 * quad_lanes,
           store_quad(as_array<std::int32_t>(out + i), load_top_shorts(as_array<std::uint16_t>(a))));
  QKERN_OP(top_shorts, Any, 2 * quad_lanes,
           store_top_shorts(as_array<std::uint16_t>(out), load_quad(as_array<std::int32_t>(a + i))));
  QKERN_OP(rounded_tops, Any, 2 * quad_lanes,
           store_rounded_tops(as_array<std::uint16_t>(out), load_quad(as_array<std::int32_t>(a + i))));
  QKERN_OP(high_signed, Any, quad_lanes, store_high<std::int8_t>(out, load_quad(as_array<std::int32_t>(a + 3 * i))));
  QKERN_OP(high_unsigned, Any, quad_lanes, store_high<std::uint8_t>(out, load_quad(as_array<std::int32_t>(a + 3 * i))));

#define QKERN_CODE_OPS(Code)                                                                               \
  QKERN_OP(widen_##Code, Any, quad_lanes,                                                                  \
           store_quad(as_array<std::int32_t>(out + 3 * i), load_widened(as_array<std::Code>(a - i) + i))); \
  QKERN_OP(narrow_##Code, Small, quad_lanes,                                                               \
           store_saturated(as_array<std::Code>(out - i) + i, load_quad(as_array<std::int32_t>(a + 3 * i))))
  QKERN_CODE_OPS(int8_t);
  QKERN_CODE_OPS(uint8_t);
  QKERN_CODE_OPS(int16_t);
  QKERN_CODE_OPS(uint16_t);

#define QKERN_PLANE_OPS(size, channels)                                                    \
  QKERN_OP(split_##size##_##channels, Any, plane_width,                                    \
           split_channels<size, channels>(out, a + ((channels) - 1) * i, test::op_bytes)); \
  QKERN_OP(merge_##size##_##channels, Any, plane_width,                                    \
           merge_channels<size, channels>(out + ((channels) - 1) * i, a, test::op_bytes))
#define QKERN_CHANNEL_OPS(channels)                                                                       \
  QKERN_PLANE_OPS(1, channels);                                                                           \
  QKERN_PLANE_OPS(2, channels);                                                                           \
  QKERN_PLANE_OPS(4, channels);                                                                           \
  QKERN_OP(raise_##channels, Any, plane_width, raise_and_lower<channels>(out, a + ((channels) - 1) * i)); \
  QKERN_OP(near_##channels, Any, 4 * lanes,                                                               \
           move_pixels_in_order<channels>(out - i, a - i, b - i, i / 4, 3 * (channels) + 1));             \
  QKERN_OP(pixels_##channels, Any, 4 * lanes, move_pixels<channels>(out - i, a - i, i / 4))
  QKERN_CHANNEL_OPS(2);
  QKERN_CHANNEL_OPS(3);
  QKERN_CHANNEL_OPS(4);
  QKERN_OP(pixels_1, Any, 4 * lanes, move_pixels<1>(out - i, a - i, i / 4));
  return count;
}

#undef QKERN_OP
#undef QKERN_LANE_OP
#undef QKERN_CODE_OPS
#undef QKERN_PLANE_OPS
#undef QKERN_CHANNEL_OPS
