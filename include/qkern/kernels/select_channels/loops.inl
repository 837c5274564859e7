inline void select_loop(std::byte* to, const std::byte* from, const CopyAxis& axis, const std::byte* byte_order) {
  const CopyAxis turns = axis;  // A copy, which the stores cannot alias.
  const Bytes order = load_segments(byte_order, 0);
  for (Index i = 0; i < turns.count; i += segments) {
    const Bytes x = select_bytes(load_segments(from + i * turns.from_stride, turns.from_stride), order);
    QKERN_UNROLL
    for (Index k = 0; k < segments; ++k) store_segment(to + (i + k) * turns.to_stride, x, k);
  }
}

inline SelectLoop select_loop_of(Tag) { return Tag::selects_bytes_fast ? &select_loop : nullptr; }
