// OpenCL C: the normalizations. Devices may lack f64, so values that could leave f32's range carry their own exponent.
#pragma once

#include <qkern/core/abi.hpp>

namespace qkern::inline QKERN_ISA::detail::ocl {

inline constexpr const char* reals_source = R"(
// The normalization's input at a row-major position.
SHARED float real_at(Job job, uint position) {
  const Trace trace = trace_of(job, coordinates_of(job, position));
  return as_float(apply(job, &trace, 0, FORM.split, load(job, trace.source)));
}

INLINE void put_real(Job job, uint position, float y) {
  const Coordinates at = coordinates_of(job, position);
  const Trace trace = trace_of(job, at);
  store(job, destination(job, at), apply(job, &trace, FORM.split, TRANSFORM_COUNT, as_uint(y)));
}

// `x * 2^exponent`.
SHARED Wide wide(float x, int exponent) {
  Wide result = {x, is_finite(x) ? -ExtremeExponent : ExtremeExponent};
  if (is_special(x)) return result;
  const Unpacked parts = unpack(x);
  result.fraction = as_float(sign_of(x) | (as_uint(0.5f) + parts.significand));
  result.exponent = exponent + parts.exponent + 23;
  return result;
}

INLINE Wide wide_sum(Wide a, Wide b) {
  const int top = max(a.exponent, b.exponent);
  return wide(times_power(a.fraction, a.exponent - top) + times_power(b.fraction, b.exponent - top), top);
}
)";

/// Layer, RMS and L2 normalization. Values are scaled so that the greatest is near 2^20. A rough mean, which is within
/// about a deviation of the true one, is taken off first, so what is left loses nothing to a large mean.
inline constexpr const char* groups_source = R"(
INLINE bool is_less(Wide a, Wide b) {
  return a.exponent < b.exponent || (a.exponent == b.exponent && a.fraction < b.fraction);
}

// Kahan's sum, of two things at once.
typedef struct { float2 total, excess; } Sum;

INLINE void add(Sum* sum, float2 term) {
  const float2 corrected = term - sum->excess;
  const float2 total = sum->total + corrected;
  sum->excess = select((float2)(0.0f), (total - sum->total) - corrected, isfinite(total));
  sum->total = total;
}

// The sum, or the greatest, over the lanes of a group. The order is fixed, so results repeat.
INLINE float2 over_lanes(local float2* partials, GroupSet groups, uint lane, float2 mine, bool greatest) {
  const uint me = (uint)get_local_id(0);
  partials[me] = mine;
  for (uint reach = groups.lanes / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < reach) {
      const float2 other = partials[me + reach * groups.spacing];
      partials[me] = greatest ? fmax(partials[me], other) : partials[me] + other;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const float2 result = partials[me - lane * groups.spacing];
  barrier(CLK_LOCAL_MEM_FENCE);
  return result;
}

#define EACH_MEMBER(count) for (uint member = lane; member < (count); member += groups.lanes)
#define POSITION (start + member * groups.stride.value)

KERNEL run(PARAMETERS, global float* restrict statistics) {
  local float2 partials[GROUP_SIZE];
  const Job job = JOB;
  const GroupSet groups = arguments->groups;
  const uint me = (uint)get_local_id(0);
  const uint lane = me / groups.spacing % groups.lanes;
  const uint slot = me / (groups.spacing * groups.lanes) * groups.spacing + me % groups.spacing;
  const uint group = (uint)get_group_id(0) * (GROUP_SIZE / groups.lanes) + slot;
  const uint start = over(group, groups.stride) * groups.size * groups.stride.value + modulo(group, groups.stride);
  const uint size = group < groups.count ? groups.size : 0;  // Spare work items must still reach the barriers.
  const float share = 1.0f / (float)groups.size;

  uint peak = 0;
  EACH_MEMBER(size) peak = max(peak, magnitude_of(real_at(job, POSITION)));
  const float2 top = (float2)((float)wide(as_float(peak), 0).exponent);
  const int exponent = (int)over_lanes(partials, groups, lane, top, true).x - 20;

  const uint centred_size = groups.is_centred ? size : 0;
  const float first = centred_size > 0 ? times_power(real_at(job, start), -exponent) : 0.0f;
  const float pivot = is_finite(first) ? first : 0.0f;
  Sum offsets = {(float2)(0.0f), (float2)(0.0f)};
  EACH_MEMBER(centred_size) add(&offsets, (float2)(times_power(real_at(job, POSITION), -exponent) - pivot, 0.0f));
  const float rough_mean = pivot + over_lanes(partials, groups, lane, offsets.total, false).x * share;

  Sum moments = {(float2)(0.0f), (float2)(0.0f)};
  EACH_MEMBER(size) {
    const float deviation = times_power(real_at(job, POSITION), -exponent) - rough_mean;
    add(&moments, (float2)(deviation, deviation * deviation));
  }
  const float2 totals = over_lanes(partials, groups, lane, moments.total, false);
  const float rest_of_mean = groups.is_centred ? totals.x * share : 0.0f;

  // The factor is `root * 2^-halved`.
  const Wide spread = wide(groups.is_floored ? totals.y : totals.y * share - rest_of_mean * rest_of_mean, 2 * exponent);
  Wide square = spread;
  if (!groups.is_floored) square = wide_sum(spread, groups.epsilon);
  if (groups.is_floored && is_less(spread, groups.epsilon)) square = groups.epsilon;
  const int halved = square.exponent >> 1;
  const bool gives_zeros = groups.is_floored && square.fraction == 0.0f;
  const float root = gives_zeros ? 0.0f : rsqrt(square.exponent & 1 ? 2.0f * square.fraction : square.fraction);

  if (groups.keeps_statistics && size > 0 && lane == 0) {
    statistics[group] = times_power(is_finite(rough_mean) ? rough_mean + rest_of_mean : rough_mean, exponent);
    statistics[groups.count + group] = times_power(root, -halved);
  }
  EACH_MEMBER(size) {
    const float x = real_at(job, POSITION);
    const float deviation = times_power(x, -exponent) - rough_mean - rest_of_mean;
    float y = times_power(deviation * root, exponent - halved);
    if (groups.gamma != NoTable) y = multiply(y, as_float(tables[groups.gamma + member]));
    if (groups.beta != NoTable) y = subtract(y, as_float(tables[groups.beta + member] ^ SIGN));
    put_real(job, POSITION, as_float(groups.is_bypassed ? as_uint(x) : as_uint(y)));
  }
}
)";

/// Local response normalization. Neighbouring work items take neighbouring elements, so each tap is one coalesced read.
inline constexpr const char* windows_source = R"(
// The least and the greatest offset from a position that stay inside the tensor.
INLINE int2 offsets_of(WindowSpan span, uint position) {
  const int index = (int)modulo(over(position, span.stride), span.extent);
  return (int2)(-min(span.before, index), min(span.after, (int)span.extent.value - 1 - index));
}

// Of the window's values times 2^-exponent. Also gives their greatest magnitude.
SHARED float sum_of_squares(Job job, uint centre, int exponent, uint* peak) {
  const WindowSpan outer = job.arguments->window.outer, inner = job.arguments->window.inner;
  const int2 rows = offsets_of(outer, centre), taps = offsets_of(inner, centre);
  float sum = 0.0f;
  for (int row = rows.x; row <= rows.y; ++row) {
    for (int tap = taps.x; tap <= taps.y; ++tap) {
      float x = real_at(job, centre + (uint)row * outer.stride.value + (uint)tap * inner.stride.value);
      if (exponent != 0) x = times_power(x, -exponent);
      *peak = max(*peak, magnitude_of(x));
      sum += x * x;
    }
  }
  return sum;
}

// `x * base^-beta`. The built-in pow may be 16 units off, so this takes the whole part of `beta * log2(base)` exactly:
// each half of beta has 12 bits, and so its product with the exponent does not round.
INLINE float over_power(float x, Wide base, float beta) {
  if (beta == 0.0f) return x;
  if (is_nan(base.fraction)) return base.fraction;
  if (is_special(base.fraction)) return multiply(x, (base.fraction == 0.0f) == (beta > 0.0f) ? INFINITY : 0.0f);
  const bool is_high = base.fraction > M_SQRT2_F;
  const float exponent = (float)(base.exponent + is_high);
  const float high_beta = as_float(as_uint(beta) & 0xfffff000u);
  const float3 terms = (float3)(high_beta * exponent, (beta - high_beta) * exponent,
                                beta * log2(is_high ? 0.5f * base.fraction : base.fraction));
  const float3 wholes = rint(terms), rests = terms - wholes;
  const int whole = (int)clamp(wholes.x + wholes.y + wholes.z, (float)-ExtremeExponent, (float)ExtremeExponent);
  const Wide parts = wide(x, 0);
  return times_power(parts.fraction * exp2(-(rests.x + rests.y + rests.z)), parts.exponent - whole);
}

KERNEL run(PARAMETERS) {
  const Job job = JOB;
  const uint centre = (uint)get_global_id(0);
  if (centre >= arguments->count) return;
  uint peak = 0;
  float sum = sum_of_squares(job, centre, 0, &peak);
  const int top = is_special(as_float(peak)) ? 0 : wide(as_float(peak), 0).exponent;
  const int exponent = abs(top) > 40 ? top : 0;  // Only then may squares have left f32's range.
  if (exponent != 0) sum = sum_of_squares(job, centre, exponent, &peak);

  const Window window = arguments->window;
  const Wide term = wide(sum * window.coefficient.fraction, 2 * exponent + window.coefficient.exponent);
  put_real(job, centre, over_power(real_at(job, centre), wide_sum(term, window.bias), window.beta));
}
)";

}  // namespace qkern::inline QKERN_ISA::detail::ocl
