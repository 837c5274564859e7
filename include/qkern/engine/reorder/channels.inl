// The loops that split pixels into planes, and merge planes into pixels.

/// For up to `few_channels`.
template <Index Size, int Channels, bool Splits>
void few_channels_loop(Index n, std::byte* out, const std::byte* in, Index plane_bytes, Index /*channels*/) {
  constexpr Index out_scale = Splits ? 1 : Channels;
  constexpr Index in_scale = Splits ? Channels : 1;
  // The whole turns, and then the one that moves back. This keeps the inner loop to two pointers.
  for (Index left = n * Size; left > 0; left %= plane_width) {
    const Index back = left < plane_width ? plane_width - left : 0;
    out -= back * out_scale;
    in -= back * in_scale;
    left += back;
    for (const std::byte* end = in + left / plane_width * plane_width * in_scale; in != end;
         out += plane_width * out_scale, in += plane_width * in_scale) {
      if constexpr (Splits) {
        split_channels<Size, Channels>(out, in, plane_bytes);
      } else {
        merge_channels<Size, Channels>(out, in, plane_bytes);
      }
    }
  }
}

// More channels are transposed, 16 bytes of each pixel at a time. A smaller pixel overruns: a load takes in the next
// pixel, and a store writes what the next store then replaces. `Pairs` halves the work for pixels of up to 8 bytes,
// with two of them in each segment.

/// The pixels at the end of a row from which 16 bytes would reach beyond it.
QKERN_INLINE Index overrunning_pixels(Index pixel_bytes) { return 15 / pixel_bytes; }

/// Copies elements one by one, for those pixels.
template <Index Size>
QKERN_NOINLINE void copy_elements(std::byte* out, const std::byte* in, const CopyAxis& pixels,
                                  const CopyAxis& channels) {
  for (Index i = 0; i < pixels.count; ++i, out += pixels.to_stride, in += pixels.from_stride) {
    for (Index c = 0; c < channels.count; ++c)
      std::memcpy(out + c * channels.to_stride, in + c * channels.from_stride, Size);
  }
}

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
  constexpr int group = tile_out_rows<Size * per_segment>;
  const Index pixel_bytes = channels * Size;
  const Index end = n - overrunning_pixels(pixel_bytes);
  [[maybe_unused]] const Bytes order = Pairs ? pair_order(true, pixel_bytes) : Bytes{};
  for (Index i = 0; i < end; i = next_start(i, tile_in_rows<Size>, end)) {
    for (Index c = 0; c < (Pairs ? 1 : channels); c = next_start(c, group, channels)) {
      Vectors<Bytes, group> x = load_rows<group>(pixels + i * pixel_bytes + c * Size, per_segment * pixel_bytes);
      if constexpr (Pairs) {
        QKERN_UNROLL
        for (int k = 0; k < group; ++k) x[k] = select_bytes(x[k], order);
      }
      x = transposed<Size * per_segment, group>(x);
      std::byte* to = planes + c * plane_bytes + i * Size;
      QKERN_UNROLL
      for (int k = 0; k < group; ++k) {
        if (k > few_channels && k >= channels) break;
        if (k > 0) to = advanced(to, plane_bytes);
        store_bytes(to, x[k]);
      }
    }
  }
  copy_elements<Size>(planes + end * Size, pixels + end * pixel_bytes, {n - end, pixel_bytes, Size},
                      {channels, Size, plane_bytes});
}

template <Index Size, bool Pairs>
void merge_many_loop(Index n, std::byte* pixels, const std::byte* planes, Index plane_bytes, Index channels) {
  constexpr Index per_segment = Pairs ? 2 : 1;
  constexpr int group = tile_out_rows<Size * per_segment>;
  const Index pixel_bytes = channels * Size;
  const Index end = n - overrunning_pixels(pixel_bytes);
  [[maybe_unused]] const Bytes order = Pairs ? pair_order(false, pixel_bytes) : Bytes{};
  for (Index i = 0; i < end; i = next_start(i, tile_in_rows<Size>, end)) {
    for (Index c = 0; c < (Pairs ? 1 : channels); c = next_start(c, group, channels)) {
      const std::byte* from = planes + c * plane_bytes + i * Size;
      Vectors<Bytes, group> x;
      QKERN_UNROLL
      for (int k = 0; k < group; ++k) {  // The last plane stands in for those that are missing.
        if (k > 0) from = advanced(from, k <= few_channels || k < channels ? plane_bytes : 0);
        x[k] = load_bytes(from);
      }
      x = transposed<Size, group>(x);
      if constexpr (Pairs) {
        QKERN_UNROLL
        for (int k = 0; k < group; ++k) x[k] = select_bytes(x[k], order);
      }
      std::byte* to = pixels + i * pixel_bytes + c * Size;
      QKERN_UNROLL
      for (Index segment = 0; segment < segments; ++segment) {
        QKERN_UNROLL
        for (int k = 0; k < group; ++k) {
          if (segment + k > 0) to = advanced(to, per_segment * pixel_bytes);
          store_segment(to, x[k], segment);
        }
      }
    }
  }
  copy_elements<Size>(pixels + end * pixel_bytes, planes + end * Size, {n - end, Size, pixel_bytes},
                      {channels, plane_bytes, Size});
}

template <Index Size>
ChannelLoop channel_loop_for([[maybe_unused]] bool splits, Index channels, [[maybe_unused]] Index n) {
  if (channels < 2) return nullptr;
  if (channels <= few_channels && n * Size < plane_width) return nullptr;
  if constexpr (Size != 2 || !Tag::is_compact) {
    if (channels == 3) return splits ? &few_channels_loop<Size, 3, true> : &few_channels_loop<Size, 3, false>;
  }
  if constexpr (Size == 1 || !Tag::is_compact) {
    if (channels == 2) return splits ? &few_channels_loop<Size, 2, true> : &few_channels_loop<Size, 2, false>;
    if (channels == 4) return splits ? &few_channels_loop<Size, 4, true> : &few_channels_loop<Size, 4, false>;
  }
  if constexpr (!Tag::is_compact) {
    // From there on, a transpose by squares of whole cache lines is as fast.
    if (channels >= 32 || channels * Size > 48) return nullptr;
    if (n < tile_in_rows<Size> + overrunning_pixels(channels * Size)) return nullptr;
    if constexpr (Size == 1 && Tag::selects_bytes_fast) {
      if (channels <= 8) return splits ? &split_many_loop<1, true> : &merge_many_loop<1, true>;
    }
    return splits ? &split_many_loop<Size, false> : &merge_many_loop<Size, false>;
  }
  return nullptr;
}
