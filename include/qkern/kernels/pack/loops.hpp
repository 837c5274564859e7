#pragma once

#include <qkern/engine/tile.hpp>
#include <qkern/formats/loops.hpp>
#include <qkern/kernels/pack/formats.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail::weights {

/// The most weights that one call of a loop takes, and the most blocks among them.
inline constexpr Index piece_length = 2048;
inline constexpr Index piece_blocks = piece_length / bundle_length;

/// The loop that finds reaches takes this many blocks at a time.
inline constexpr Index blocks_at_once = 4;

/// A peak within this factor of 1 is *ordinary*. No scale or reciprocal that comes from it is subnormal or overflows,
/// and a subnormal weight is far less than a step, so it does not matter that Armv7 flushes it.
inline constexpr float ordinary_peak = 0x1p90f;

constexpr bool is_ordinary(float peak) { return 1 / ordinary_peak < peak && peak < ordinary_peak; }

/// A `Reach` and a `BlockScaling` for each block of a piece. The loops work on whole vectors of them, so all are set.
struct BlockTables {
  // NOLINTBEGIN(modernize-avoid-c-arrays): see `Tile`.
  alignas(64) std::int32_t belows[piece_blocks]{};
  std::int32_t aboves[piece_blocks]{};
  float scales[piece_blocks]{};
  float reciprocals[piece_blocks]{};
  std::int32_t zero_points[piece_blocks]{};
  // NOLINTEND(modernize-avoid-c-arrays)
  int shift = 0;  // Weight i of a piece is in block `i >> shift`.
};

/// Widens the reach of each of `blocks` to take in its weights. Their length is a multiple of `bundle_length`.
using BlockReachLoop = void (*)(Runs blocks, BlockTables& tables, const float* in);

/// Finds the scaling of each block that has an ordinary peak, and returns whether all have.
using ChooseLoop = bool (*)(Index count, BlockTables& tables, const Scheme& scheme, float global_scale);

/// Where the weights of the next piece lie, if the tensor is dense.
struct NextPiece {
  const std::byte* tensor;
  Index position;
  Index element_size;
};

/// Gives each code a byte. It waits for no memory itself, so meanwhile it fetches the next piece.
using CodesLoop = void (*)(Index n, std::byte* codes, const float* in, const BlockTables& tables, const Scheme& scheme,
                           NextPiece next);

/// Whether a rule's blocks divide by their scales. Only short ones may differ, and those take the reference.
template <class Rule>
inline constexpr bool always_divides = requires { requires Rule::divides; };

struct PackLoops {
  BlockReachLoop reach = nullptr;
  ChooseLoop choose = nullptr;  // Null for a format whose blocks are so long that its scalar rule will do.
  CodesLoop encode = nullptr;
};

}  // namespace qkern::inline QKERN_ISA::detail::weights

#define QKERN_LOOPS "qkern/kernels/pack/loops.inl"
#include <qkern/simd/for_each_target.inl>
