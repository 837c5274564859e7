// Three passes for each batch: the groups' sums, their constants, and the results.
#pragma once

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
        loops_(SimdTargets::pick<NormLoops>(
            target,
            [&](auto tag) { return walk.is_across() ? norm_loops<Kind, true>(tag) : norm_loops<Kind, false>(tag); })),
        parameters_(norm, batch_),
        reader_(in, batch_, target),
        writer_(out, target) {}

  void run() {
    bool is_summed = false;  // Whether writing the last batch also summed this one.
    while (batch_.next()) {
      Kind == NormKind::Given ? take_given() : measure(is_summed);
      const bool suits = set_constants();
      is_summed = loops_.overlapped.uniform != nullptr && suits && reader_.can_overlap();
      if (suits) {
        write(is_summed);
      } else if (batch_.has_first_row()) {  // The reference does every row.
        reference::normalize(Kind, in_, out_, norm_, batch_.first(), batch_.count());
      }
    }
  }

 private:
  static constexpr bool centred = is_centred(Kind);
  static constexpr Reduction reduction = reduction_of<Kind>;

  /// A group's constants are in `by_group`. They are copied to `by_slot` where that differs.
  struct Constant {
    GroupConstants by_group;
    GroupConstants by_slot;

    float& operator[](Index group) { return by_group.data()[group]; }
    const float* for_pieces(const GroupBatch& batch) { return batch.spread(by_group.data(), by_slot); }
  };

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
    if constexpr (centred) batch_.fill(pivots_.by_group, 0);
    if (!is_summed) sum(true);
    for (int moves = 0; centred && moves < 2; ++moves) {
      if (!loops_.recentre(batch_.count(), &pivots_[0], totals_.latest(), divisor_.scale)) return;
      sum(false);
    }
  }

  QKERN_NOINLINE void sum(bool is_first_pass) {
    const float* pivots = centred ? pivots_.for_pieces(batch_) : nullptr;
    totals_.template collect<reduction>(batch_, [&](const GroupPiece& piece, Totals totals) {
      loops_.reduce(piece.runs, totals, reader_.read(piece, is_first_pass), pivots);
    });
  }

  /// Given statistics are the totals of one term, measured from the mean.
  void take_given() {
    const auto take = [&](GroupConstants& to, std::span<const float> values, float absent) {
      if (values.size() <= 1) return batch_.fill(to, values.empty() ? absent : values[0]);
      std::memcpy(to.data(), values.data() + batch_.first(), to_size(batch_.count()) * sizeof(float));
    };
    take(pivots_.by_group, norm_.given_means, 0);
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
    const bool found_all = loops_.factors(batch_.count(), &factors_[0], &shifts_[0], totals, &pivots_[0], divisor_);
    if (found_all && norm_.kept_means.empty() && norm_.kept_factors.empty()) return true;
    for (Index group = 0; group < batch_.count(); ++group) {
      if (is_nan(factors_[group])) {
        if (!set_from_reference(group)) return false;
      } else if constexpr (centred) {
        const float mean = pivots_[group] + totals.linear[group] * divisor_.scale;
        norm_.keep(batch_.first() + group, {static_cast<double>(mean), static_cast<double>(factors_[group])});
      }
    }
    return true;
  }

  bool set_from_reference(Index group) {
    const GroupStatistics statistics = reference::statistics_of(Kind, in_, norm_, batch_.first() + group);
    if (!suits_loops(statistics)) return false;
    norm_.keep(batch_.first() + group, statistics);
    factors_[group] = static_cast<float>(statistics.factor);
    // The mean goes in two parts, since one f32 cannot hold a large mean as finely as the deviations from it.
    pivots_[group] = static_cast<float>(statistics.mean);
    shifts_[group] = static_cast<float>((static_cast<double>(pivots_[group]) - statistics.mean) * statistics.factor);
    return true;
  }

  void write(bool sums_next) {
    NormConstants constants{};
    constants.factors = factors_.for_pieces(batch_);
    constants.pivots = centred ? pivots_.for_pieces(batch_) : constants.factors;
    constants.shifts = centred ? shifts_.for_pieces(batch_) : constants.factors;
    if (!sums_next) return batch_.for_each_piece([&](const GroupPiece& piece) { write(piece, constants, nullptr); });
    totals_.template collect<reduction>(batch_, [&](const GroupPiece& piece, Totals totals) { write(piece, constants, &totals); });
  }

  /// With `next_totals`, it also sums the same piece of the next batch.
  QKERN_NOINLINE void write(const GroupPiece& piece, const NormConstants& of_batch, const Totals* next_totals) {
    static constexpr std::array<float, batch_elements / least_overlapped_run> zeros{};
    const Index n = piece.runs.size();
    const float* x = reader_.read(piece, Kind == NormKind::Given);
    float* y = writer_.destination(piece.position, n, reader_.buffer_of(piece));
    for (Index done = 0; done < n;) {
      const NormalizePart part = parameters_.at(piece, done);
      const NormConstants constants{of_batch.pivots + part.slot,
                                    of_batch.factors + part.slot,
                                    of_batch.shifts + part.slot,
                                    part.stride,
                                    part.gamma,
                                    part.beta};
      if (next_totals != nullptr && part.runs.count == piece.runs.count && part.runs.length == piece.runs.length) {
        loops_.overlapped.pick(part.is_varying)(part.runs, y, x, constants, *next_totals, reader_.read_next(piece));
        next_totals = nullptr;
      } else {
        loops_.normalize.pick(part.is_varying)(part.runs, y + done, x + done, constants);
      }
      done += part.runs.size();
    }
    if (next_totals != nullptr) loops_.reduce(piece.runs, *next_totals, reader_.read_next(piece), zeros.data());
    writer_.write(piece.position, n, y);
  }

  const Source& in_;
  const Sink& out_;
  const Normalization& norm_;
  Divisor divisor_;
  GroupBatch batch_;
  NormLoops loops_;
  GammaAndBeta parameters_;
  BatchReader reader_;
  WithScratch<Writer, short_scratch> writer_;
  GroupTotals totals_;
  Constant pivots_;
  Constant factors_;
  Constant shifts_;
};

template <NormKind Kind>
void normalize(const Source& in, const Sink& out, const Normalization& norm, Target target, Executor* executor) {
  const GroupBatch whole(norm.grouping, Kind != NormKind::Given);
  const auto run = [&](const GroupBatch& walk) { Normalizer<Kind>(in, out, norm, walk, target).run(); };
  if constexpr (Kind == NormKind::Given) {  // One batch may be the whole tensor.
    if (norm.grouping.rows > 8 * whole.batches_per_sample() && !out.type.is_packed())
      return whole.share_rows(executor, run);
  }
  whole.share_batches(executor, out, Kind == NormKind::Given ? 1 : 2, run);
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
