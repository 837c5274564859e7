// Three passes for each batch: the groups' sums, their constants, and the results.
#pragma once

#include <qkern/engine/groups/batch_access.hpp>
#include <qkern/engine/groups/totals.hpp>
#include <qkern/kernels/norm/gamma_and_beta.hpp>
#include <qkern/kernels/norm/loops.hpp>
#include <qkern/kernels/norm/reference.hpp>

#include <array>
#include <cmath>
#include <cstring>
#include <span>

namespace qkern::inline QKERN_ISA::detail::driver {

template <NormKind Kind>
class Normalizer {
 public:
  Normalizer(const Source& in, const Sink& out, const Normalization& norm, const GroupBatch& walk, Target target)
      : in_(in),
        out_(out),
        norm_(norm),
        divisor_(divisor_of(norm)),
        batch_(walk),
        loops_(loops_for(target, walk.is_across(), walk.has_few_groups())),
        weigh_(loops_for(target, false).normalize),
        parameters_(norm, batch_, centred),
        access_(in, out, batch_, target) {}

  void run() {
    bool is_summed = false;  // Whether writing the last batch also summed this one.
    while (batch_.next()) {
      Kind == NormKind::Given ? take_given() : measure(is_summed);
      const bool suits = set_constants();
      is_summed = loops_.overlapped.uniform != nullptr && suits && access_.can_overlap();
      if (suits) {
        if (!is_summed || !write_by_relay()) write(is_summed);
      } else if (batch_.has_first_row()) {  // The reference does every row.
        reference::normalize(Kind, in_, out_, norm_, batch_.first(), batch_.count());
      }
    }
  }

 private:
  static constexpr bool centred = is_centred(Kind);
  static constexpr Reduction reduction = reduction_of<Kind>;

  static NormLoops loops_for(Target target, bool is_across, bool has_few_groups = false) {
    return SimdTargets::pick<NormLoops>(target, [&](auto tag) {
      if (has_few_groups) return norm_loops<Kind, true>(lender_to(tag));
      return is_across ? norm_loops<Kind, true>(tag) : norm_loops<Kind, false>(tag);
    });
  }

  static Divisor divisor_of(const Normalization& norm) {
    const auto epsilon = static_cast<float>(norm.epsilon);
    const double terms = Kind == NormKind::Given ? 1 : static_cast<double>(norm.grouping.size());
    const auto least = static_cast<float>(terms * 0x1p-100);
    if (Kind == NormKind::L1 || Kind == NormKind::L2) return {.floor = epsilon, .least = least};
    return {.scale = static_cast<float>(1 / terms), .epsilon = epsilon, .least = least};
  }

  /// The variance is a difference, which cancels when the mean is far from the pivot. So such groups are measured
  /// again, with their mean as the pivot. That mean can itself be off by more than the deviations, so this may happen
  /// twice.
  void measure(bool is_summed) {
    if constexpr (centred) batch_.fill(pivots_, 0);
    if (!is_summed) sum<reduction>(loops_.reduce, true);
    for (int moves = 0; centred && moves < 2; ++moves) {
      if (!loops_.recentre(batch_.count(), pivots_.data(), totals_.latest(), divisor_.scale)) return;
      sum<reduction>(loops_.reduce, false);
    }
  }

  template <Reduction Sums>
  QKERN_NOINLINE void sum(ReduceLoop reduce, bool is_first_pass) {
    const float* pivots = centred ? batch_.spread(pivots_.data(), shifts_) : nullptr;  // No shift is known yet.
    totals_.template collect<Sums>(batch_, [&](const GroupPiece& piece, Totals totals) {
      reduce(piece.runs, totals, access_.read(piece, is_first_pass), pivots);
    });
  }

  /// Given statistics are the totals of one term, measured from the mean.
  void take_given() {
    const auto take = [&](GroupConstants& to, std::span<const float> values, float absent) {
      if (values.size() <= 1) return batch_.fill(to, values.empty() ? absent : values[0]);
      std::memcpy(to.data(), values.data() + batch_.first(), to_size(batch_.count()) * sizeof(float));
    };
    take(pivots_, norm_.given_means, 0);
    take(totals_.squares(), norm_.given_variances, 1);
    batch_.fill(totals_.linear(), 0);
  }

  /// Whether f32 holds the factor and every `x - mean`. A factor of 0 or NaN does in f32 what it does in f64.
  static bool suits_loops(const GroupStatistics& statistics) {
    const double factor = statistics.factor;
    return !(factor > 0) || (0x1p-90 < factor && factor < 0x1p90 && std::fabs(statistics.mean) < 0x1p100);
  }

  /// False if the batch needs f64 throughout.
  bool set_constants() {
    const Totals totals = totals_.latest();
    const bool found_all =
        loops_.factors(batch_.count(), factors_.data(), shifts_.data(), totals, pivots_.data(), divisor_);
    if (found_all && norm_.kept_means.empty() && norm_.kept_factors.empty()) return true;
    if constexpr (reduction == Reduction::Squares) {
      if (!found_all) sum<Reduction::Magnitudes>(loops_.magnitudes, false);
    }
    for (Index group = 0; group < batch_.count(); ++group) {
      if (const float factor = factors_.data()[group]; is_nan(factor)) {
        if (!set_in_f64(group)) return false;
      } else if constexpr (centred) {
        const float mean = pivots_.data()[group] + totals.linear[group] * divisor_.scale;
        norm_.keep(batch_.number_of(group), {static_cast<double>(mean), static_cast<double>(factor)});
      }
    }
    return true;
  }

  /// The totals tell a group that holds a NaN, and one of nothing but zeros. Any other is measured again.
  GroupStatistics statistics_of(Index group) {
    const Totals totals = totals_.latest();
    const auto total = static_cast<double>(has_squares(reduction) ? totals.squares[group] : totals.linear[group]);
    if (Kind != NormKind::Given && is_nan(total)) return {centred ? total : 0, total};
    if (!centred && loops_.sums_subnormals && totals.linear[group] == 0) return {0, norm_.factor(Kind, 0)};
    return reference::statistics_of(Kind, in_, norm_, batch_.number_of(group));
  }

  bool set_in_f64(Index group) {
    const GroupStatistics statistics = statistics_of(group);
    if (!suits_loops(statistics)) return false;
    norm_.keep(batch_.number_of(group), statistics);
    factors_.data()[group] = static_cast<float>(statistics.factor);
    // The mean goes in two parts, since one f32 cannot hold a large mean as finely as the deviations from it.
    const float pivot = pivots_.data()[group] = static_cast<float>(statistics.mean);
    shifts_.data()[group] = static_cast<float>((static_cast<double>(pivot) - statistics.mean) * statistics.factor);
    return true;
  }

  /// Writes this batch and as many more as a loop can by itself, and sums the next. False if it has done nothing.
  bool write_by_relay() {
    if (!batch_.suits_relay() || !access_.is_plain() || !norm_.kept_means.empty() || !norm_.kept_factors.empty())
      return false;
    const Index width = norm_.grouping.width;
    const GroupPiece rest{batch_.first() * width, {batch_.groups_after(), width}, 0};
    NormalizePart part = parameters_.at(rest, 0);
    if (part.runs.length != width) return false;
    if (part.is_varying && part.runs.count >= 16 &&
        (centred ? 2 : 1) * width <= batch_elements) {  // A load that straddles cache lines costs two.
      float* aligned = access_.buffer_of(rest);
      for (RunValues* values : {&part.gamma, &part.beta}) {
        if (values->stride != 0 || (values == &part.beta && !centred)) continue;
        values->first = static_cast<float*>(std::memcpy(aligned, values->first, to_size(width) * sizeof(float)));
        aligned += covering_vectors(width);
      }
    }
    const Relay relay{pivots_.data(), factors_.data(), shifts_.data(), divisor_};
    const float* x = access_.read(rest, false);
    const Index written = loops_.overlapped.pick(part.is_varying)(
        part.runs, access_.destination(rest), x, {relay.pivot, relay.factor, relay.shift, 0, part.gamma, part.beta},
        totals_.latest(), x + width, &relay);
    batch_.skip(written - 1);
    return true;
  }

  void write(bool sums_next) {
    NormConstants constants{};
    constants.factors = batch_.spread(factors_.data(), factors_);
    constants.pivots = centred ? batch_.spread(pivots_.data(), pivots_) : constants.factors;
    constants.shifts = centred ? batch_.spread(shifts_.data(), shifts_) : constants.factors;
    if (sums_next) {
      totals_.template collect<reduction>(
          batch_, [&](const GroupPiece& piece, Totals totals) { write(piece, constants, &totals); });
    } else {
      batch_.for_each_piece([&](const GroupPiece& piece) {
        batch_.is_transposed() ? write_transposed(piece, constants) : write(piece, constants, nullptr);
      });
    }
  }

  /// With `next_totals`, it also sums the same piece of the next batch.
  QKERN_NOINLINE void write(const GroupPiece& piece, const NormConstants& of_batch, const Totals* next_totals) {
    static constexpr std::array<float, batch_elements / least_overlapped_run> zeros{};
    const float* x = access_.read(piece, Kind == NormKind::Given);
    float* y = access_.destination(piece);
    for (Index done = 0; done < piece.runs.size();) {
      const NormalizePart part = parameters_.at(piece, done);
      const NormConstants constants{of_batch.pivots + part.slot,
                                    of_batch.factors + part.slot,
                                    of_batch.shifts + part.slot,
                                    part.stride,
                                    part.gamma,
                                    part.beta};
      if (next_totals != nullptr && part.runs.count == piece.runs.count && part.runs.length == piece.runs.length) {
        loops_.overlapped.pick(part.is_varying)(part.runs, y, x, constants, *next_totals, access_.read_next(piece),
                                                nullptr);
        next_totals = nullptr;
      } else {
        loops_.normalize.pick(part.is_varying)(part.runs, y + done, x + done, constants);
      }
      done += part.runs.size();
    }
    if (next_totals != nullptr) loops_.reduce(piece.runs, *next_totals, access_.read_next(piece), zeros.data());
    access_.write(piece, y);
  }

  /// Gamma and beta come last, in the tensor's order, unless each run has one of each.
  QKERN_NOINLINE void write_transposed(const GroupPiece& piece, NormConstants constants) {
    static constexpr float zero = 0;
    static constexpr float one = 1;
    const bool is_by_run =
        norm_.grouping.rows == 1 && norm_.parameter_stride == 1 && norm_.parameter_count == norm_.grouping.width;
    const bool weighs_last = !is_by_run && (norm_.gamma.size() > 1 || norm_.beta.size() > 1);
    const auto by_run = [&](std::span<const float> values, const float& absent) {
      return values.empty() || weighs_last ? RunValues{&absent, 0}
                                           : RunValues{values.data(), values.size() > 1 ? 1 : 0};
    };
    constants.gamma = by_run(norm_.gamma, one);
    constants.beta = by_run(norm_.beta, zero);
    float* y = access_.destination(piece);
    loops_.normalize.uniform(piece.runs, y, y, constants);
    y = access_.in_order(piece, y);
    const GroupPiece ordered{piece.position, {1, piece.runs.size()}, 0};
    for (Index done = 0; weighs_last && done < piece.runs.size();) {
      const NormalizePart part = parameters_.at(ordered, done);
      weigh_.pick(part.is_varying)(part.runs, y + done, y + done, {&zero, &one, &zero, 0, part.gamma, part.beta});
      done += part.runs.size();
    }
    access_.write(piece, y);
  }

  const Source& in_;
  const Sink& out_;
  const Normalization& norm_;
  Divisor divisor_;
  GroupBatch batch_;
  NormLoops loops_;
  LoopPair<NormalizeLoop> weigh_;
  GammaAndBeta parameters_;
  BatchAccess<> access_;
  GroupTotals totals_;
  GroupConstants pivots_;
  GroupConstants factors_;
  GroupConstants shifts_;
};

template <NormKind Kind>
void normalize(const Source& in, const Sink& out, const Normalization& norm, Target target, Executor* executor) {
  // Whether one call of a loop can apply gamma and beta to a whole group.
  const bool has_one_run = norm.parameter_stride == 1 || norm.parameter_stride >= norm.grouping.width ||
                           (norm.gamma.size() <= 1 && norm.beta.size() <= 1);
  const bool may_relay = in.info.type == DataType::Float32 && out.info.type == DataType::Float32 && has_one_run;
  const Passes measuring = may_relay ? Passes::Relayed : Passes::Several;
  const Index longest_run = GammaAndBeta::repeats_a_value(norm, is_centred(Kind)) ? summed_length : batch_elements;
  const GroupBatch whole(norm.grouping, Kind == NormKind::Given ? Passes::One : measuring, longest_run);
  const auto run = [&](const GroupBatch& walk) { Normalizer<Kind>(in, out, norm, walk, target).run(); };
  if constexpr (Kind == NormKind::Given) {  // One batch may be the whole tensor.
    if (norm.grouping.rows > 8 * whole.batches_per_sample() && !out.type.is_packed())
      return whole.share_rows(executor, run);
  }
  whole.share_batches(executor, out, Kind == NormKind::Given ? 1 : 2, run);
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
