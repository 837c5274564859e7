// Where a GGUF block keeps its codes. A block is cut into sub-blocks, each with a step and an offset of its own, and an
// element means `level * step + offset`.
#pragma once

#include <qkern/formats/block_codec.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

struct FieldPlace {
  int byte;
  int bit;
};

/// Some bits of each of many codes. The first `span` codes take the lowest bits of `span` bytes, and the next `span`
/// take the bits above those. Once those bytes are full, the pattern starts again in the next ones.
struct BitField {
  int offset = 0;  // Of the first byte, in the block.
  int bits = 0;    // None means that there is no such field.
  int span = 1;

  [[nodiscard]] constexpr int per_byte() const { return 8 / bits; }
  [[nodiscard]] constexpr int mask() const { return (1 << bits) - 1; }
  [[nodiscard]] constexpr FieldPlace place_of(int code) const {
    return {offset + code / (span * per_byte()) * span + code % span, code / span % per_byte() * bits};
  }
  /// The code that is the given part of a byte. Both count from 0, and the byte from the field's start.
  [[nodiscard]] constexpr int code_at(int byte, int part) const {
    return (byte / span * per_byte() + part) * span + byte % span;
  }
};

struct GgufLayout {
  const char* name;
  int size;  // The elements in a block.
  int bytes;
  int sub_size;  // The elements in a sub-block.
  BitField low;
  BitField high{};                        // The bits of a code above the low ones.
  int zero = 0;                           // A level is its code less this. A code of 8 bits is signed.
  std::span<const std::int8_t> levels{};  // Or else it is one of these 16.
  ImportanceUse importance = ImportanceUse::Columns;

  [[nodiscard]] constexpr int subs() const { return size / sub_size; }
  [[nodiscard]] constexpr int highest_code() const { return (1 << (low.bits + high.bits)) - 1; }

  [[nodiscard]] constexpr int level_in(const std::uint8_t* block, int element) const {
    const auto read = [&](const BitField& field) {
      if (field.bits == 0) return 0;
      const FieldPlace place = field.place_of(element);
      return (block[place.byte] >> place.bit) & field.mask();
    };
    const int code = read(low) | read(high) << low.bits;
    return levels.empty() ? static_cast<std::int8_t>(code) - zero : levels[static_cast<std::size_t>(code)];
  }
};

/// Bounds for the arrays of an encoder.
inline constexpr int most_subs = 16;
inline constexpr int most_sub_size = 32;

// NOLINTBEGIN(modernize-avoid-c-arrays): files with different flags would share the members of a std::array.

/// The levels of IQ4_NL and IQ4_XS. They lie closer together near zero, where most weights are.
inline constexpr std::int8_t iq4_levels[16] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                               1,    13,   25,  38,  53,  69,  89,  113};

/// Twice the values of an e2m1 float.
inline constexpr std::int8_t doubled_e2m1[16] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace qkern::inline QKERN_ISA::detail
