#pragma once

#include <qkern/formats/loop_types.hpp>
#include <qkern/formats/type_facts.hpp>
#include <qkern/kernels/requantize/fixed_point.hpp>
#include <qkern/simd/ops.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// Codes of 8 or 16 bits to 32 bits, and back.
using WidenLoop = void (*)(Index n, std::int32_t* out, const std::byte* in);
using NarrowLoop = void (*)(Index n, std::byte* out, const std::int32_t* in);

/// A number `m`, less than twice the least one, such that every code is from `-m - 1` to `m`.
using CodeBoundLoop = std::int32_t (*)(Index n, const std::int32_t* codes);

/// A `RescaleLoop` works in 32 bits. It needs `(code + offset) << left_shift`, and the zero point, below this size.
inline constexpr std::int64_t rescale_limit = std::int64_t{1} << 30;

/// The members of a `CodeMapping`, with the shift split by its sign. Neither part is over 31.
struct RescaleParameters {
  Spacing spacing;
  const std::int32_t* offsets;
  const std::int32_t* left_shifts;
  const std::int32_t* multipliers;
  const std::int32_t* right_shifts;
  const std::int32_t* zero_points;
  std::int32_t lowest;
  std::int32_t highest;
};

/// `CodeMapping::apply`, in place.
using RescaleLoop = void (*)(Index n, std::int32_t* codes, const RescaleParameters& parameters);

struct RequantizeLoops {
  WidenLoop widen;
  NarrowLoop narrow;
  CodeBoundLoop code_bound;
  RescaleLoop rescale;
};

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/kernels/requantize/loops.inl"
#include <qkern/simd/for_each_target.inl>
