// The loops that split pixels into planes, and merge planes into pixels.

/// For up to `few_channels`, and a multiple of `plane_width` bytes of each plane.
template <Index Size, int Channels, bool Splits>
void few_channels_loop(Index n, std::byte* out, const std::byte* in, Index plane_bytes, Index /*channels*/) {
  constexpr Index out_stride = plane_width * (Splits ? 1 : Channels);
  constexpr Index in_stride = plane_width * (Splits ? Channels : 1);
  for (const std::byte* end = in + n * Size * (Splits ? Channels : 1); in != end; out += out_stride, in += in_stride) {
    if constexpr (Splits) {
      split_channels<Size, Channels>(out, in, plane_bytes);
    } else {
      merge_channels<Size, Channels>(out, in, plane_bytes);
    }
  }
}

// More channels are transposed, 16 bytes of each pixel at a time. A smaller pixel overruns: a load takes in the next
// pixel, and a store writes what the next store then replaces. `Pairs` halves the work for pixels of up to 8 bytes,
// with two of them in each segment.

/// For `select_bytes` on a pair of pixels. A split interleaves their bytes, and a merge closes the gap between them.
QKERN_INLINE Bytes pair_order(bool splits, Index pixel_bytes) {
  Vectors<std::byte, 16> order;
  for (int k = 0; k < 16; ++k) {
    const Index closed = k < pixel_bytes ? k : (k - pixel_bytes + 8) % 16;
    order[k] = static_cast<std::byte>(splits ? k % 2 * pixel_bytes + k / 2 : closed);
  }
  return load_segments(order.items, 0);
}

template <Index Size, bool Pairs>
void split_many_loop(Index n, std::byte* planes, const std::byte* pixels, Index plane_bytes, Index channels) {
  constexpr Index per_segment = Pairs ? 2 : 1;
  constexpr int rows = brick_out_rows<Size * per_segment>;
  const Index pixel_bytes = channels * Size;
  [[maybe_unused]] const Bytes order = Pairs ? pair_order(true, pixel_bytes) : Bytes{};
  for (Index i = 0; i < n; i += brick_in_rows<Size>) {
    for (Index c = 0; c < (Pairs ? 1 : channels); c = next_start(c, rows, channels)) {
      Vectors<Bytes, rows> x = load_rows<rows>(pixels + i * pixel_bytes + c * Size, per_segment * pixel_bytes);
      if constexpr (Pairs) {
        QKERN_UNROLL
        for (int k = 0; k < rows; ++k) x[k] = select_bytes(x[k], order);
      }
      x = transposed<Size * per_segment, rows>(x);
      std::byte* to = planes + c * plane_bytes + i * Size;
      QKERN_UNROLL
      for (int k = 0; k < rows; ++k) {
        if (k > few_channels && k >= channels) break;
        if (k > 0) to = advanced(to, plane_bytes);
        store_bytes(to, x[k]);
      }
    }
  }
}

template <Index Size, bool Pairs>
void merge_many_loop(Index n, std::byte* pixels, const std::byte* planes, Index plane_bytes, Index channels) {
  constexpr Index per_segment = Pairs ? 2 : 1;
  constexpr int rows = brick_out_rows<Size * per_segment>;
  const Index pixel_bytes = channels * Size;
  [[maybe_unused]] const Bytes order = Pairs ? pair_order(false, pixel_bytes) : Bytes{};
  for (Index i = 0; i < n; i += brick_in_rows<Size>) {
    for (Index c = 0; c < (Pairs ? 1 : channels); c = next_start(c, rows, channels)) {
      const std::byte* from = planes + c * plane_bytes + i * Size;
      Vectors<Bytes, rows> x;
      QKERN_UNROLL
      for (int k = 0; k < rows; ++k) {  // The last plane stands in for those that are missing.
        if (k > 0) from = advanced(from, k <= few_channels || k < channels ? plane_bytes : 0);
        x[k] = load_bytes(from);
      }
      x = transposed<Size, rows>(x);
      if constexpr (Pairs) {
        QKERN_UNROLL
        for (int k = 0; k < rows; ++k) x[k] = select_bytes(x[k], order);
      }
      std::byte* to = pixels + i * pixel_bytes + c * Size;
      QKERN_UNROLL
      for (Index segment = 0; segment < segments; ++segment) {
        QKERN_UNROLL
        for (int k = 0; k < rows; ++k) {
          if (segment + k > 0) to = advanced(to, per_segment * pixel_bytes);
          store_segment(to, x[k], segment);
        }
      }
    }
  }
}

template <Index Size, int Channels>
QKERN_INLINE ChannelMover few_channel_mover(bool splits) {
  const ChannelLoop loop =
      splits ? &few_channels_loop<Size, Channels, true> : &few_channels_loop<Size, Channels, false>;
  return {loop, Size, Channels, splits, plane_width / Size, 0};
}

template <Index Size>
ChannelMover channel_mover_for(bool splits, Index channels, Index /*pixels*/) {
  if constexpr (Size != 2 || !Tag::is_compact) {
    if (channels == 3) return few_channel_mover<Size, 3>(splits);
  }
  if constexpr (Size == 1 || !Tag::is_compact) {
    if (channels == 2) return few_channel_mover<Size, 2>(splits);
    if (channels == 4) return few_channel_mover<Size, 4>(splits);
  }
  if constexpr (!Tag::is_compact) {
    // From there on, a transpose by squares of whole cache lines is as fast.
    if (channels < 2 || channels >= 32 || channels * Size > 48) return {};
    ChannelLoop loop = splits ? &split_many_loop<Size, false> : &merge_many_loop<Size, false>;
    if constexpr (Size == 1 && Tag::selects_bytes_fast) {
      if (channels <= 8) loop = splits ? &split_many_loop<1, true> : &merge_many_loop<1, true>;
    }
    return {loop, Size, channels, splits, brick_in_rows<Size>, (segment_bytes - 1) / (channels * Size)};
  }
  return {};
}
