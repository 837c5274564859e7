// The part of XNNPACK's C interface that the benchmarks call. ExecuTorch's wheel has the library, but no header.
// Signatures and numbers change between builds: these fit the version in benchmarks/requirements.txt.
#pragma once

#include <cstddef>
#include <cstdint>

namespace qkern::bench::xnnpack_peer {

// NOLINTBEGIN(performance-enum-size): C passes these as ints.
enum class Outcome : int { Success = 0 };
enum class Element : int { Invalid = 0, Float32 = 1, Float16 = 2, QuantizedS8 = 3, QuantizedU8 = 4, BFloat16 = 14 };
enum class Unary : int { Convert = 5 };
// NOLINTEND(performance-enum-size)

struct Operator;
struct ThreadPool;  ///< A null one means the calling thread.

struct Coding {
  std::int32_t zero_point;
  float scale;
};

// An operator is created, given its shapes, given its buffers, and then run any number of times.
using Create = Outcome(std::uint32_t flags, Operator** created);
using CreatePad = Outcome(const void* value, std::uint32_t flags, Operator** created);
using ReshapePad = Outcome(Operator*, std::size_t rank, const std::size_t* shape, const std::size_t* before,
                           const std::size_t* after, ThreadPool*);
using ReshapeTranspose = Outcome(Operator*, std::size_t rank, const std::size_t* shape, const std::size_t* order,
                                 ThreadPool*);
using SetUp = Outcome(Operator*, const void* in, void* out);

extern "C" {
Outcome xnn_initialize(const void* allocator);
Outcome xnn_run_operator(Operator*, ThreadPool*);
Outcome xnn_delete_operator(Operator*);

Outcome xnn_create_unary_elementwise_nc(Unary, Element in, Element out, const void* parameters, const void* table,
                                        const Coding* in_coding, const Coding* out_coding, std::uint32_t flags,
                                        Operator** created);
Outcome xnn_reshape_unary_elementwise_nc(Operator*, std::size_t rows, std::size_t columns, std::size_t in_stride,
                                         std::size_t out_stride, ThreadPool*);
SetUp xnn_setup_unary_elementwise_nc;

CreatePad xnn_create_constant_pad_nd_x8, xnn_create_constant_pad_nd_x32;
ReshapePad xnn_reshape_constant_pad_nd_x8, xnn_reshape_constant_pad_nd_x32;
SetUp xnn_setup_constant_pad_nd_x8, xnn_setup_constant_pad_nd_x32;

Create xnn_create_transpose_nd_x8, xnn_create_transpose_nd_x32;
ReshapeTranspose xnn_reshape_transpose_nd_x8, xnn_reshape_transpose_nd_x32;
SetUp xnn_setup_transpose_nd_x8, xnn_setup_transpose_nd_x32;

Create xnn_create_softmax_nc_f32;
Outcome xnn_reshape_softmax_nc_f32(Operator*, std::size_t columns, std::size_t in_stride, std::size_t out_stride,
                                   std::size_t rows, ThreadPool*);
SetUp xnn_setup_softmax_nc_f32;
}

}  // namespace qkern::bench::xnnpack_peer
