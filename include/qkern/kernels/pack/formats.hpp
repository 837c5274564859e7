// The list of the formats that `pack` and `unpack` take.
#pragma once

#include <qkern/kernels/pack/formats/fp8.hpp>
#include <qkern/kernels/pack/formats/int8.hpp>
#include <qkern/kernels/pack/formats/matmul_nbits.hpp>
#include <qkern/kernels/pack/formats/mx.hpp>
#include <qkern/kernels/pack/formats/nf4.hpp>
#include <qkern/kernels/pack/formats/nvfp4.hpp>

/// Applies a macro to each format's descriptor.
#define QKERN_FOR_EACH_SCALED_FORMAT(APPLY) \
  APPLY(MxFp8E4M3);                         \
  APPLY(MxFp8E5M2);                         \
  APPLY(MxFp4);                             \
  APPLY(NvFp4);                             \
  APPLY(Fp8PerRow);                         \
  APPLY(Fp8Block);                          \
  APPLY(Int8PerRow);                        \
  APPLY(MatMulNBits);                       \
  APPLY(Nf4)
