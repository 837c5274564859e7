// OpenCL C: the kernels of chains without a normalization. A work item takes four elements at a time.
#pragma once

#include <qkern/core/abi.hpp>

namespace qkern::inline QKERN_ISA::detail::ocl {

inline constexpr const char* quads_source = R"(
// Whether four elements can move as one vector.
INLINE bool is_vector(global const uchar* tensor, const uint* offsets, uint bytes) {
  return offsets[1] == offsets[0] + 1 && offsets[2] == offsets[0] + 2 && offsets[3] == offsets[0] + 3 &&
         ((size_t)tensor + (size_t)offsets[0] * bytes) % (4 * bytes) == 0;
}

INLINE uint4 load_quad(Job job, const uint* offsets) {
  if (!is_vector(job.in, offsets, FORM.in_bytes)) {
    return (uint4)(load(job, offsets[0]), load(job, offsets[1]), load(job, offsets[2]), load(job, offsets[3]));
  }
  global const uchar* first = job.in + (size_t)offsets[0] * FORM.in_bytes;
  if (FORM.in_bytes == 1) return convert_uint4(*(global const uchar4*)first);
  return FORM.in_bytes == 2 ? convert_uint4(*(global const ushort4*)first) : *(global const uint4*)first;
}

INLINE void store_quad(Job job, const uint* offsets, const uint* elements) {
  if (!is_vector(job.out, offsets, FORM.out_bytes)) {
    UNROLL for (int i = 0; i < 4; ++i) store(job, offsets[i], elements[i]);
    return;
  }
  const uint4 four = (uint4)(elements[0], elements[1], elements[2], elements[3]);
  global uchar* first = job.out + (size_t)offsets[0] * FORM.out_bytes;
  if (FORM.out_bytes == 1) *(global uchar4*)first = convert_uchar4(four);
  if (FORM.out_bytes == 2) *(global ushort4*)first = convert_ushort4(four);
  if (FORM.out_bytes == 4) *(global uint4*)first = four;
}

// The output's elements at four coordinates.
INLINE void compute_quad(Job job, const Coordinates* at, uint* elements) {
  Trace traces[4];
  uint sources[4];
  UNROLL for (int i = 0; i < 4; ++i) {
    traces[i] = trace_of(job, at[i]);
    sources[i] = traces[i].source;
  }
  const uint4 four = load_quad(job, sources);
  const uint loaded[4] = {four.x, four.y, four.z, four.w};
  UNROLL for (int i = 0; i < 4; ++i) elements[i] = apply(job, &traces[i], 0, TRANSFORM_COUNT, loaded[i]);
}
)";

/// Neighbouring work items take neighbouring elements of the output, which are neighbours in the input too.
inline constexpr const char* rows_source = R"(
KERNEL run(PARAMETERS) {
  const Job job = JOB;
  const uint first = 4 * (uint)get_global_id(0);
  if (first >= arguments->count) return;
  Coordinates at[4];
  uint offsets[4], elements[4];
  UNROLL for (uint i = 0; i < 4; ++i) {
    at[i] = coordinates_of(job, FORM.out_quads ? first : min(first + i, arguments->count - 1));
    if (FORM.out_quads) at[i].along[RANK - 1] += i;
    offsets[i] = FORM.out_quads || first + i < arguments->count ? destination(job, at[i]) : NOWHERE;
  }
  compute_quad(job, at, elements);
  store_quad(job, offsets, elements);
}
)";

/// A work group reads a tile in the input's order into local memory, and writes it in the output's order. The pitch is
/// odd, which spreads a column over the banks.
inline constexpr const char* tiles_source = R"(
// Where element `first + i` is, in rows of `length`: its place, and its row. Whole quads share one division.
INLINE uint2 cell_of(uint first, uint i, Divisor length, bool has_quads) {
  const uint n = has_quads ? first : first + i;
  return (uint2)(modulo(n, length) + (has_quads ? i : 0), over(n, length));
}

KERNEL run(PARAMETERS, local uint* tile) {
  const Job job = JOB;
  const Tiling tiling = arguments->tiling;
  const uint pitch = tiling.columns.value | 1;
  Coordinates corner = coordinates_of(job, (uint)get_group_id(0));
  corner.along[FORM.near_axis] *= tiling.rows.value;
  corner.along[RANK - 1] *= tiling.columns.value;
  const uint rows = min(tiling.all_rows - corner.along[FORM.near_axis], tiling.rows.value);
  const uint columns = min(tiling.all_columns - corner.along[RANK - 1], tiling.columns.value);

  for (uint first = 4 * (uint)get_local_id(0); first < tiling.rows.value * columns; first += 4 * GROUP_SIZE) {
    Coordinates at[4];
    uint places[4], elements[4];
    UNROLL for (uint i = 0; i < 4; ++i) {
      const uint2 cell = cell_of(first, i, tiling.rows, FORM.in_quads);
      const uint row = cell.x, column = cell.y;
      at[i] = corner;
      at[i].along[FORM.near_axis] += FORM.in_quads ? min(row - i, rows - 4) + i : min(row, rows - 1);
      at[i].along[RANK - 1] += min(column, columns - 1);
      places[i] = column < columns ? row * pitch + column : NOWHERE;
    }
    compute_quad(job, at, elements);
    UNROLL for (int i = 0; i < 4; ++i) {
      if (places[i] != NOWHERE) tile[places[i]] = elements[i];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint start = destination(job, corner);
  const uint row_stride = out_stride(job, FORM.near_axis);
  const uint column_stride = out_stride(job, RANK - 1);
  for (uint first = 4 * (uint)get_local_id(0); first < rows * tiling.columns.value; first += 4 * GROUP_SIZE) {
    uint offsets[4], elements[4];
    UNROLL for (uint i = 0; i < 4; ++i) {
      const uint2 cell = cell_of(first, i, tiling.columns, FORM.out_quads);
      const uint row = cell.y, column = cell.x;
      const bool is_inside = row < rows && (FORM.out_quads ? column - i : column) < columns;
      offsets[i] = is_inside ? start + row * row_stride + column * column_stride : NOWHERE;
      elements[i] = is_inside ? tile[row * pitch + column] : 0;
    }
    store_quad(job, offsets, elements);
  }
}
)";

}  // namespace qkern::inline QKERN_ISA::detail::ocl
