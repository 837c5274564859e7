#pragma once

#include <qkern/core/dims.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// `(x - mean) / stddev`
using StandardizeRow = void (*)(Index n, float* out, const float* in, const float* means, const float* stddevs);

/// The sums of `x - pivot` and of its square.
struct Moments {
  double sum = 0;
  double squares = 0;
};
using MomentsRow = Moments (*)(Index n, const float* in, float pivot);

/// A mean in two parts, since one f32 cannot hold a large mean as finely as the deviations from it.
struct Statistics {
  float pivot = 0;
  float mean_from_pivot = 0;
  float inverse_stddev = 0;
};

/// `(x - mean) * inverse_stddev * gamma + beta`
using NormalizeRow = void (*)(Index n, float* out, const float* in, const float* gammas, const float* betas,
                              const Statistics& statistics);

/// One offset of a sliding window: the neighbour of each element of a row.
struct Tap {
  const float* values;
  std::int32_t offset;   // Along the window's axis.
  std::int32_t outside;  // The coordinate at which this neighbour first lies beyond the end of that axis.
};

/// Some taps of a window.
struct Taps {
  const Tap* taps;
  int count;
  const std::int32_t* coordinates;  // Of each element along the axis. Only masked rows read them.
  const float* earlier_sums;        // Of the window's other taps, or null.
};

/// Sums the taps' squares.
using SumSquaresRow = void (*)(Index n, float* sums, const Taps& taps);

/// `x / (bias + coefficient * sum of the taps' squares)^beta`
struct Response {
  float coefficient;
  float beta;
  float bias;
};
using ResponseRow = void (*)(Index n, float* out, const float* in, const Taps& taps, const Response& response);

}  // namespace qkern::inline QKERN_ISA::detail
