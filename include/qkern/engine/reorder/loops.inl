#include <qkern/engine/reorder/transpose.inl>

#include <qkern/engine/reorder/channels.inl>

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
      for (Index k = 0; k < cache_line; k += 4 * lanes) {
        stream(reinterpret_cast<float*>(out + done + k), as<F32>(load_bytes(from + done + k)));
      }
    }
    if (copies_tail && done < bytes) std::memcpy(out + done, from + done, to_size(bytes - done));
  }
}

template <Index Size>
const ReorderLoops* reorder_loops(Tag) {
  static constexpr ReorderLoops loops = {
      .transpose = &transpose_loop<Size>,
      .least_in_rows = brick_in_rows<Size>,
      .least_out_rows = brick_out_rows<Size>,
      .write_lines = Tag::streams_bypass_cache ? &write_lines_loop : nullptr,
      .channel_mover = &channel_mover_for<Size>,
  };
  return &loops;
}
