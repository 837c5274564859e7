// For loops that never work in place: a last turn that would overrun moves back, and overlaps the one before.

QKERN_INLINE Index lesser(Index a, Index b) { return a < b ? a : b; }

/// The turn after `start`, among turns of `width` that cover `0..n - 1`; `n` or more after the last.
QKERN_INLINE Index next_start(Index start, Index width, Index n) {
  const Index next = start + width;
  return next < n && next + width > n ? n - width : next;
}
