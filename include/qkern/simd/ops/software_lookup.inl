// A look-up in a table of 256 bytes, for a target whose shuffles are too narrow to help.

inline constexpr bool lookup_beats_line = false;

class ByteTable {
 public:
  QKERN_INLINE explicit ByteTable(const std::byte* entries) : entries_(entries) {}

  QKERN_INLINE void look_up(std::byte* to, const std::byte* from) const {
    QKERN_UNROLL
    for (Index i = 0; i < quad_lanes; ++i) to[i] = entries_[static_cast<std::size_t>(from[i])];
  }

 private:
  const std::byte* entries_;
};
