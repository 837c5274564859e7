// OpenCL C: one element's way through the transforms. Every kernel is written in these functions.
#pragma once

#include <qkern/core/abi.hpp>

namespace qkern::inline QKERN_ISA::detail::ocl {

inline constexpr const char* chain_source = R"(
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
#define PARAMETERS                                                                                         \
  constant Arguments* restrict arguments, global const uint* restrict tables, global const uchar* restrict in, \
      ulong in_offset, global uchar* restrict out, ulong out_offset
#define JOB {arguments, tables, in + in_offset, out + out_offset}

// The offset of an element that is not to be read or written.
#define NOWHERE 0x80000000u

typedef struct {
  constant Arguments* arguments;
  global const uint* tables;
  global const uchar* in;
  global uchar* out;
} Job;

typedef struct { uint along[MostAxes]; } Coordinates;

// Where an element comes from. At each transform it notes its channel, or for a border whether it lies outside.
typedef struct {
  uint source;
  uint notes[MostTransforms];
} Trace;

INLINE uint over(uint n, Divisor d) { return (mul_hi(n, d.multiplier) + n) >> d.shift; }
INLINE uint modulo(uint n, Divisor d) { return n - over(n, d) * d.value; }

// Of a row-major position.
SHARED Coordinates coordinates_of(Job job, uint position) {
  Coordinates at;
  UNROLL for (int axis = RANK - 1; axis > 0; --axis) {
    at.along[axis] = modulo(position, job.arguments->axes[axis].extent);
    position = over(position, job.arguments->axes[axis].extent);
  }
  at.along[0] = position;
  return at;
}

INLINE uint in_stride(Job job, int axis) {
  return FORM.in_adjoins && axis == FORM.near_axis ? 1 : job.arguments->axes[axis].in_stride;
}

INLINE uint out_stride(Job job, int axis) {
  return FORM.out_adjoins && axis == RANK - 1 ? 1 : job.arguments->axes[axis].out_stride;
}

INLINE uint destination(Job job, Coordinates at) {
  uint offset = 0;
  UNROLL for (int axis = 0; axis < RANK; ++axis) offset += at.along[axis] * out_stride(job, axis);
  return offset;
}

// Which of a transform's parameters an element takes.
INLINE uint channel_of(Job job, int along, global const uint* words, const Coordinates* at) {
  if (along != EveryAxis) return along == NoAxis ? 0 : at->along[along];
  global const Blocks* blocks = (global const Blocks*)words - MostAxes;
  uint index = 0;
  UNROLL for (int axis = 0; axis < RANK; ++axis) {
    index += over(at->along[axis], blocks[axis].size) * blocks[axis].stride;
  }
  return index;
}

// As `PadAxis::source`, for an index `i` outside the kept elements.
INLINE int folded(int i, int kept, uint mode) {
  if (mode == Edge || kept == 1) return clamp(i, 0, kept - 1);
  const int period = mode == Wrap ? kept : mode == Reflect ? 2 * kept - 2 : 2 * kept;
  const int rest = i % period;
  const int phase = rest < 0 ? rest + period : rest;
  return phase < kept ? phase : period - phase - (mode == Symmetric);
}

// Inside a constant border it goes on from coordinate 0, so that the earlier transforms read within their tables.
SHARED Trace trace_of(Job job, Coordinates at) {
  Trace trace;
  bool is_filled = false;
  UNROLL for (int s = TRANSFORM_COUNT - 1; s >= 0; --s) {
    const ChainTransform how = FORM.transforms[s];
    global const uint* words = job.tables + job.arguments->tables[s];
    trace.notes[s] = channel_of(job, how.axis, words, &at);
    if (how.action == DoSelect) at.along[how.axis] = words[trace.notes[s]];
    if (how.action == DoBorder) {
      const int i = (int)trace.notes[s] - (int)words[2];
      const bool is_kept = (uint)i < words[1];
      trace.notes[s] = !is_kept && how.rule == Constant;
      is_filled |= trace.notes[s];
      at.along[how.axis] = trace.notes[s] ? 0 : words[0] + (uint)(is_kept ? i : folded(i, (int)words[1], how.rule));
    }
  }
  trace.source = 0;
  UNROLL for (int axis = 0; axis < RANK; ++axis) trace.source += at.along[axis] * in_stride(job, axis);
  if (is_filled) trace.source = NOWHERE;
  return trace;
}

// Takes an element through transforms `first` to `end - 1`.
SHARED uint apply(Job job, const Trace* trace, int first, int end, uint element) {
  bool is_outside = false;
  UNROLL for (int s = 0; s < TRANSFORM_COUNT; ++s) {
    if (s < first || s >= end) continue;
    const ChainTransform how = FORM.transforms[s];
    global const uint* words = job.tables + job.arguments->tables[s];
    const uint note = trace->notes[s];
    switch (how.action) {
      case DoDecode: element = as_uint(decode(element, how.format, words + 2 * note)); break;
      case DoStandardize: element = as_uint(standardize(as_float(element), words + 2 * note)); break;
      case DoEncode: element = encode(as_float(element), how, words + 3 * note); break;
      case DoRescale: element = rescale(element, how, words + 7 * note); break;
      case DoBorder: is_outside |= note; break;
      case DoFill:
        element = is_outside ? words[note] : element;
        is_outside = false;
    }
  }
  return element;
}

INLINE uint load(Job job, uint offset) {
  if (offset == NOWHERE) return 0;
  if (FORM.in_bytes == 1) return job.in[offset];
  return FORM.in_bytes == 2 ? ((global const ushort*)job.in)[offset] : ((global const uint*)job.in)[offset];
}

INLINE void store(Job job, uint offset, uint element) {
  if (offset == NOWHERE) return;
  if (FORM.out_bytes == 1) job.out[offset] = (uchar)element;
  if (FORM.out_bytes == 2) ((global ushort*)job.out)[offset] = (ushort)element;
  if (FORM.out_bytes == 4) ((global uint*)job.out)[offset] = element;
}
)";

}  // namespace qkern::inline QKERN_ISA::detail::ocl
