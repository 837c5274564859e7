// The loops of local response normalization. They take any length.
#pragma once

#include <qkern/simd/ops.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// Stores `x^2`, or adds it. The runs of `out` start `stride` apart.
using SquareLoop = void (*)(Runs runs, float* out, Index stride, const float* in);

/// Where an element's window lies in an array of squares. Loops may read a chunk beyond the last window.
struct Window {
  const float* first;  // The first tap of the first element.
  Index taps;
  Index stride;     // From one tap to the next.
  Index pitch = 0;  // From one run to the next.
  // A masked loop takes one run, and leaves out the taps that lie beyond either end of the window's axis.
  const std::int32_t* coordinates = nullptr;  // Of each element, along that axis.
  std::int32_t extent = 0;
  std::int32_t before = 0;  // How many taps come before the element's own.
};

/// `x / (bias + coefficient * the window's sum)^beta`
struct Response {
  double coefficient;
  double bias;
  float beta;
};

/// It has time to prefetch the input that lies `ahead` elements further on.
using ResponseLoop = void (*)(Runs runs, float* out, const float* in, const Window& window, const Response& response,
                              Index ahead);

/// Whether a `Window` has coordinates, by which masks leave out some taps.
enum class Masking : std::uint8_t {
  None,
  AnyTaps,
  FiveTaps,  // Two on each side, as most models have.
};

struct ResponseLoops {
  SquareLoop square;
  SquareLoop add_square;
  ResponseLoop response;
};

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/kernels/lrn/loops.inl"
#include <qkern/simd/for_each_target.inl>
