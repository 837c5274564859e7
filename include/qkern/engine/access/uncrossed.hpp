// A kernel that can work in place, and whose tensors are crossed, does best to transpose its input into its output
// first, and to read it there.
#pragma once

#include <qkern/engine/access/by_patches.hpp>
#include <qkern/engine/copy/copier.hpp>
#include <qkern/engine/reordered.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// If the tensors are crossed, and their elements have one size and are not packed, this copies `in` into `out` and
/// gives that copy. Otherwise it gives `in`. The result is valid while `info` is.
QKERN_LAZY Tensor<const std::byte> uncrossed(const Tensor<const std::byte>& in, const Tensor<std::byte>& out,
                                             TensorInfo& info, Target target, Executor* executor) {
  if (in.type.bits != out.type.bits || in.type.is_packed() || !are_crossed(in.info, out.info)) return in;
  Copier(target, nullptr, reorder_loops_of(in.movers, target)).copy_all(in, out, executor);
  info = {in.info.type, in.info.shape, in.info.quantization, out.info.strides};
  return {out.data, out.capacity, info, in.type, -1, in.movers};
}

/// `uncrossed` for a kernel that reads real values. It can also decode narrower elements into an output of f32.
QKERN_LAZY Source uncrossed_reals(const Source& in, const Sink& out, TensorInfo& info, Target target,
                                  Executor* executor) {
  if (in.type.bits < 32 && out.info.type == DataType::Float32 && are_crossed(in.info, out.info) &&
      driver::convert_by_patches<Unused...>(in, out, target, executor)) {
    const Decoding reals = decoding_for<DataType::Float32>();
    return {{{out.data, out.capacity, out.info, out.type, -1, out.movers}, reals.one}, reals.loops};
  }
  return {{uncrossed<Unused...>(in, out, info, target, executor), in.decode}, in.loops};
}

}  // namespace qkern::inline QKERN_ISA::detail
