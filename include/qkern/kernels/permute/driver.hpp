// A permute is a copy between two tensors of one shape whose strides differ. Its innermost axes decide how it runs:
// as a few channels to or from planes, as a transpose, or as runs of adjacent elements.
#pragma once

#include <qkern/engine/offload.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/kernels/permute/checks.hpp>
#include <qkern/kernels/permute/staging_transposer.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail::driver {

/// Where tasks divide a copy: along one axis, at multiples of `multiple`.
struct Cut {
  static constexpr Index enough_parts = 8;

  int level = 0;
  Index multiple = 1;

  /// A cut that leaves whole vectors on both sides. The further out it lies in the output, the fewer lines and pages
  /// the tasks share, so an inner axis is cut only if the outer ones have few parts.
  static Cut of(const CopyNest& nest, bool is_packed) {
    Cut best;
    Index most = 0;
    for (int level = nest.depth() - 1; level >= 0 && most < enough_parts; --level) {
      const CopyAxis& axis = nest[level];
      const Index multiple = lesser(absolute(axis.from_stride), axis.to_stride) < chunk ? chunk : is_packed ? 4 : 1;
      if (is_packed) return {level, multiple};  // Parts of an inner axis could share bytes.
      if (const Index parts = (axis.count + multiple - 1) / multiple; parts > most) {
        best = {level, multiple};
        most = parts;
      }
    }
    return best;
  }
};

QKERN_NOINLINE inline void permute_part(const PermuteJob& job, CopyNest nest, int level, Index first, Index end) {
  nest.narrow(level, first, end);
  nest.face_forwards();
  if (move_channels(job.in, job.out, job.loops, job.copier.target(), nest)) return;
  StagingTransposer transposer(job, nest);
  transposer.applies() ? transposer.run() : job.copier.copy(job.in, job.out, nest);
}

/// Output axis i is input axis `order[i]`.
inline void permute(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Dims& order,
                    const ReorderLoops& loops, const Copier& copier, Executor* executor) {
  const CopyNest nest = nest_between(in.info, out.info, order);
  const PermuteJob job{in, out, loops, copier};
  const Cut cut = executor != nullptr ? Cut::of(nest, out.type.is_packed()) : Cut{};
  for_each_share(executor, nest[cut.level].count, cut.multiple, copy_work(out),
                 [&](Index first, Index end) { permute_part(job, nest, cut.level, first, end); });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_permute(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Permute& permute,
                               const Context& context) {
  Checks check("permute");
  Dims order;
  if (!check_offloadable(check, context) || !check.operands(in, out, InPlace::Refused) ||
      !check_permute(check, permute, in.info.shape, order) || !check_permuted(check, in.info, order, out.info)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  if (offload(check, context, &permute, in, out)) return check.status();
  const Target target = check.target();
  can_move(in.movers, target) ? driver::permute(in, out, order, *reorder_loops_of(in.movers, target),
                                                Copier(target, packed_copy_of(in.movers)), context.executor)
                              : reference::permute(in, out, order);
  return {};
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
