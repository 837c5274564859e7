// The tables of AVX-512's permutes, which the compiler works out.
#pragma once

#include <qkern/config.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail::avx512 {

/// For each byte of a permute's result, the byte that it takes from one vector or two.
struct alignas(64) ByteOrder {
  std::uint8_t sources[64]{};  // NOLINT(modernize-avoid-c-arrays)

  /// Element i, of `size` bytes, is element `source(i)`.
  template <class Source>
  constexpr ByteOrder(int size, const Source& source) {
    for (int k = 0; k < 64; ++k) sources[k] = static_cast<std::uint8_t>(source(k / size) * size + k % size);
  }
};

/// Undoes packs of `Count` vectors, which leave a part of `Size` bytes from each vector in each segment.
template <int Size, int Count>
inline constexpr ByteOrder packed_order(Size, [](int i) { return i % 4 * Count + i / 4; });

/// The same, where two vectors' lanes took turns before they were packed to bytes.
inline constexpr ByteOrder alternated_order(1, [](int i) {
  return i % 16 / 4 * 16 + i / 32 * 8 + i % 4 * 2 + i / 16 % 2;
});

/// The first `Size` bytes of each lane.
template <int Size>
inline constexpr ByteOrder closed_order(1, [](int i) { return (i / Size * 4 + i % Size) % 64; });

/// Every other element of two vectors, from element `First`.
template <int Size, int First>
inline constexpr ByteOrder alternate_order(Size, [](int i) { return 2 * i + First; });

/// Half `Half` of two vectors' elements, in turns.
template <int Size, int Half>
inline constexpr ByteOrder zipped_order(Size, [](int i) { return (i % 2 * 64 + Half * 32) / Size + i / 2; });

/// The low byte of each of eight lanes, in all of a lane's bytes. Both halves of the result are the same.
template <int Half>
inline constexpr ByteOrder offset_order(1, [](int i) { return 32 * Half + i % 32 / 4 * 4; });

/// How far each byte that `load_neighbours` gives lies from its offset: for eight lanes of each of its vectors.
template <int Size>
inline constexpr ByteOrder neighbour_steps(1, [](int i) { return i / 32 * 2 + i % 2 + i % 4 / 2 * Size; });

// Three is coprime to the elements in a vector. So among three vectors of pixels, a channel never has the same place
// twice: two blends collect it, and one permute sorts it.

template <int Size, int Channel>
inline constexpr ByteOrder sorted_order(Size, [](int i) { return (3 * i + Channel) % (64 / Size); });

/// The inverse of `sorted_order`, since 3 * 43 is 1 modulo 64.
template <int Size, int Channel>
inline constexpr ByteOrder scattered_order(Size, [](int i) { return (i + 64 - Channel) * 43 % (64 / Size); });

/// Half `Half` of a sorted channel of bytes, each twice, in the order of `zip`.
template <int Channel, int Half>
inline constexpr ByteOrder raised_order(1, [](int i) {
  return (3 * (i / 16 * 16 + Half * 8 + i % 16 / 2) + Channel) % 64;
});

/// The bytes of one of those vectors that belong to a channel.
template <int Size, int Channel, int Vector>
inline constexpr std::uint64_t channel_mask = [] {
  std::uint64_t mask = 0;
  for (int k = 0; k < 64; ++k) mask |= (64 * Vector + k) / Size % 3 == Channel ? std::uint64_t{1} << k : 0;
  return mask;
}();

}  // namespace qkern::inline QKERN_ISA::detail::avx512
