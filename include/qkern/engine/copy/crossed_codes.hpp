// Readies 8-bit codes for an elementwise kernel whose two tensors are contiguous along different axes.
#pragma once

#include <qkern/engine/copy/copier.hpp>
#include <qkern/engine/reordered.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// What a kernel that can work in place should read. If both tensors hold 8-bit codes in different orders, this
/// transposes the input into the output, and gives that. Otherwise it gives `in`. The result is valid while `info` is.
QKERN_LAZY Tensor<const std::byte> uncrossed_codes(const Tensor<const std::byte>& in, const Tensor<std::byte>& out,
                                                   TensorInfo& info, Target target, Executor* executor) {
  if (in.type.bits != 8 || out.type.bits != 8 || stored_order(in.info, out.info) == stored_order(out.info, in.info) ||
      !is_stored_in_runs(out.info)) {
    return in;
  }
  copy_tensor<8>(in, out, target, executor);
  info = {in.info.type, in.info.shape, in.info.quantization, out.info.strides};
  return {out.data, out.capacity, info, in.type};
}

}  // namespace qkern::inline QKERN_ISA::detail
