// Three passes over each batch: the maxima, the weights `exp(beta * (x - maximum))` with their sums, and the quotients.
// NaN needs no care: whatever it does to the maximum, it reaches the sum, and so every result of its group.
#pragma once

#include <qkern/engine/access/uncrossed.hpp>
#include <qkern/engine/checks.hpp>
#include <qkern/engine/groups/batch_access.hpp>
#include <qkern/engine/groups/totals.hpp>
#include <qkern/kernels/softmax/descriptor.hpp>
#include <qkern/kernels/softmax/loops.hpp>
#include <qkern/kernels/softmax/reference.hpp>

#include <cstring>
#include <numbers>

namespace qkern::inline QKERN_ISA::detail::driver {

/// Whether the f32 loops keep their error bound. Beyond this, an `x - maximum` that leaves f32's range could matter.
inline bool suits_softmax_loops(float beta) { return 0x1p-60f <= beta && beta <= 0x1p60f; }

QKERN_LAZY class SoftmaxPasses {
 public:
  SoftmaxPasses(const Source& in, const Sink& out, const GroupBatch& walk, float beta, Target target)
      : rate_(static_cast<float>(static_cast<double>(beta) * std::numbers::log2e)),
        batch_(walk),
        loops_(loops_for(target, walk)),
        access_(in, out, batch_, target) {}

  void run() {
    bool has_maxima = false;  // Whether writing the last batch also found those of this one.
    while (batch_.next()) {
      if (!has_maxima) find_maxima();
      std::memcpy(maxima_.data(), totals_.latest().linear, to_size(batch_.count()) * sizeof(float));
      batch_.spread(maxima_.data(), maxima_);
      const NormConstants constants{nullptr, find_factors(), nullptr, batch_.is_across() ? 0 : 1, {}, {}};
      has_maxima = access_.keeps_results() && access_.can_overlap();
      if (has_maxima) {
        write_and_find_next_maxima(constants);
      } else {
        batch_.for_each_piece([&](const GroupPiece& piece) { write(piece, constants); });
      }
    }
  }

 private:
  static SoftmaxLoops loops_for(Target target, const GroupBatch& walk) {
    return SimdTargets::pick<SoftmaxLoops>(target, [&](auto tag) {
      if (walk.has_few_groups()) return softmax_loops<true>(lender_to(tag));
      return walk.is_across() ? softmax_loops<true>(tag) : softmax_loops<false>(tag);
    });
  }

  void find_maxima() {
    totals_.collect<Reduction::Maximum>(batch_, [&](const GroupPiece& piece, Totals partial) {
      loops_.maxima(piece.runs, partial, access_.read(piece, true), nullptr);
    });
  }

  const float* find_factors() {
    const Totals sums = totals_.collect<Reduction::Magnitudes>(
        batch_, [&](const GroupPiece& piece, Totals partial) { weigh(piece, partial.linear); });
    loops_.factors(batch_.count(), factors_.data(), nullptr, sums, nullptr, {});  // A sum is at least 1, or NaN.
    return batch_.spread(factors_.data(), factors_);
  }

  void write(const GroupPiece& piece, const NormConstants& constants) {
    if (!access_.keeps_results()) {  // The weights had nowhere to wait for their sum.
      batch_.fill(totals_.linear(), 0);
      weigh(piece, totals_.linear().data());
    }
    float* y = weights_of(piece);
    loops_.scale(piece.runs, y, y, constants);
    access_.write(piece, access_.in_order(piece, y));
  }

  void write_and_find_next_maxima(const NormConstants& constants) {
    totals_.collect<Reduction::Maximum>(batch_, [&](const GroupPiece& piece, Totals partial) {
      float* y = weights_of(piece);
      loops_.overlapped(piece.runs, y, y, constants, partial, access_.read_next(piece), nullptr);
      access_.write(piece, y);
    });
  }

  void weigh(const GroupPiece& piece, float* sums) {
    loops_.weights(piece.runs, weights_of(piece), sums, access_.read(piece, false), maxima_.data(), rate_,
                   access_.can_overlap() ? batch_.distance_to_next() : 0);
  }

  /// Weights that will be found again must not go to the output, which may be the input too.
  float* weights_of(const GroupPiece& piece) {
    return access_.keeps_results() ? access_.destination(piece) : access_.buffer_of(piece);
  }

  float rate_;
  GroupBatch batch_;
  SoftmaxLoops loops_;
  BatchAccess<Unused...> access_;
  GroupTotals totals_;
  GroupConstants maxima_;
  GroupConstants factors_;
};

QKERN_LAZY void softmax(const Source& in, const Sink& out, const Grouping& grouping, float beta, Target target,
                        Executor* executor) {
  GroupBatch(grouping, Passes::Several).share_batches(executor, out, 4, [&](const GroupBatch& walk) {
    SoftmaxPasses<>(in, out, walk, beta, target).run();
  });
}

QKERN_LAZY QKERN_NOINLINE void softmax_in_memory_order(const Source& in, const Sink& out, const Softmax& how,
                                                       Target target, Executor* executor) {
  TensorInfo transposed;
  const Source from = uncrossed_reals<Unused...>(in, out, transposed, target, executor);
  const Dims order = order_for_sums(in.info, out.info);
  const Grouping grouping = Grouping::along_axis(in_order(in.info.shape, order), place_in(order, how.axis));
  softmax<Unused...>(reordered(from, order), reordered(out, order), grouping, how.beta, target, executor);
}

}  // namespace qkern::inline QKERN_ISA::detail::driver

namespace qkern::inline QKERN_ISA::detail {

inline bool check_softmax(Checks& check, const Softmax& how, const Shape& shape) {
  return check_reduced_axis(check, how.axis, shape) && check.real("beta", how.beta, Sign::Positive);
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_softmax(const Source& in, const Sink& out, const Softmax& how, const Context& context) {
  Checks check("softmax");
  if (!check.context(context) || !check.same_shape_operands(in, out, InPlace::Allowed) || !check.converts(in, out) ||
      !check_softmax(check, how, in.info.shape)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  const Grouping grouping = Grouping::along_axis(in.info.shape, how.axis);
  if (!is_simd(check.target()) || !driver::suits_softmax_loops(how.beta)) {
    reference::softmax(in, out, grouping, how.beta);
  } else if (has_strides(in.info) || has_strides(out.info)) {
    driver::softmax_in_memory_order(in, out, how, check.target(), context.executor);
  } else {
    driver::softmax(in, out, grouping, how.beta, check.target(), context.executor);
  }
  return {};
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
