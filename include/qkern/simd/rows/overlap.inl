// For rows that never work in place: a last step that would overrun moves back, and overlaps the one before.

QKERN_INLINE Index lesser(Index a, Index b) { return a < b ? a : b; }

/// The step after `start`, among steps of `step` that cover `0..n - 1`; `n` or more after the last.
QKERN_INLINE Index next_start(Index start, Index step, Index n) {
  const Index next = start + step;
  return next < n && next + step > n ? n - step : next;
}
