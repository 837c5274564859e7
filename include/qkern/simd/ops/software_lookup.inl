// A look-up in a table of 256 bytes, for a target whose shuffles are too narrow to help.

inline constexpr bool lookup_beats_ramp = false;

QKERN_INLINE void look_up(Index n, std::byte* to, const std::byte* from, const std::byte* table) {
  QKERN_UNROLL
  for (Index i = 0; i < n; ++i) to[i] = table[static_cast<std::size_t>(from[i])];
}
