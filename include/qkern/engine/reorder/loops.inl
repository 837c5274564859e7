#include <qkern/engine/reorder/transpose.inl>

#include <qkern/engine/reorder/channels.inl>
#include <qkern/engine/reorder/whole_squares.inl>

inline void write_lines_loop(const LineCopy& job) {
  // Copies, which the stores cannot alias.
  const auto [to, first, pitch, bytes, copies_head, copies_tail, streams] = job;
  for (Index row = 0; row < to.count; ++row) {
    const std::byte* from = first + row * pitch;
    std::byte* out = to[row];
    Index done = lesser(bytes_to_boundary(out, cache_line), bytes);
    if (copies_head && done > 0) std::memcpy(out, from, to_size(done));
    for (; !streams && done + cache_line <= bytes; done += cache_line)
      copy_vectors<cache_line>(out + done, from + done);
    for (; done + cache_line <= bytes; done += cache_line) {
      QKERN_UNROLL
      for (Index k = 0; k < cache_line; k += 4 * lanes) stream(out + done + k, load_bytes(from + done + k));
    }
    if (copies_tail && done < bytes) std::memcpy(out + done, from + done, to_size(bytes - done));
  }
}

template <Index Size>
constexpr ReorderLoops brick_loops(Tag) {
  return {
      .transpose = &transpose_loop<Size>,
      .least_in_rows = brick_in_rows<Size>,
      .least_out_rows = brick_out_rows<Size>,
      .write_lines = Tag::streams_bypass_cache ? &write_lines_loop : nullptr,
      .channel_mover = &channel_mover_for<Size>,
  };
}

/// Bricks as wide as a cache line would not fit as many small matrices, so such a target borrows the loops for those.
template <Index Size>
inline constexpr ReorderLoops borrowed_loops = brick_loops<Size>(lender_to(Tag{}));

template <Index Size>
void transpose_any(const Transposition& job) {
  suits_whole_squares<Size>(job) ? transpose_whole_squares<Size>(job) : borrowed_loops<Size>.transpose(job);
}

/// Beyond L2 the widest vectors gain nothing, and lose where planes start within a line.
template <Index Size>
ChannelMover any_channel_mover(bool splits, Index channels, Index pixels) {
  const bool is_wide = channels == 3 && 4 * plane_width <= pixels * Size && pixels * Size <= 1 << 18;
  return is_wide ? few_channel_mover<Size, 3>(splits) : borrowed_loops<Size>.channel_mover(splits, channels, pixels);
}

template <Index Size>
const ReorderLoops* reorder_loops(Tag) {
  static constexpr ReorderLoops loops = [] {
    ReorderLoops all = borrowed_loops<Size>;
    if constexpr (moves_whole_lines) {
      all.transpose = &transpose_any<Size>;
      all.channel_mover = &any_channel_mover<Size>;
      all.has_whole_squares = true;
    }
    return all;
  }();
  return &loops;
}
