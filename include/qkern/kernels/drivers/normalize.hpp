#pragma once

#include <qkern/kernels/drivers/group_totals.hpp>
#include <qkern/reference/normalize.hpp>

#include <cmath>
#include <type_traits>

namespace qkern::inline QKERN_ISA::detail::driver {

template <NormKind Kind>
class Normalizer {
 public:
  Normalizer(const Source& in, const Sink& out, const Normalization& norm, const GroupBatch& walk, Target target)
      : in_(in),
        out_(out),
        norm_(norm),
        size_(static_cast<double>(norm.grouping.size())),
        batch_(walk),
        rows_(SimdTargets::pick<RowPair<Row>>(target, [&]<class Rows>(Rows) { return rows_of<Rows>(); })),
        parameters_(norm.gamma, 1.0f, norm.beta, 0.0f, {norm.parameter_count, norm.parameter_step},
                    in.info.element_count()),
        reader_(in, target),
        writer_(out, target),
        totals_(batch_, target) {}

  void run() {
    while (batch_.next()) {
      if constexpr (Kind != NormKind::Given) measure();
      if (set_constants()) {
        batch_.for_each_piece([&](const GroupPiece& piece) { write(piece); });
      } else if (batch_.has_first_row()) {  // The reference does every row.
        reference::normalize(Kind, in_, out_, norm_, batch_.first(), batch_.count());
      }
    }
  }

 private:
  static constexpr bool centred = is_centred(Kind);
  static constexpr Reduction reduction = centred                ? Reduction::Moments
                                         : Kind == NormKind::L1 ? Reduction::Magnitudes
                                                                : Reduction::Squares;
  using Row = std::conditional_t<centred, NormalizeRow, ScaleRow>;

  template <class Rows>
  RowPair<Row> rows_of() const {
    if constexpr (centred) {
      return Rows::normalize(batch_.is_across());
    } else {
      return Rows::scale(batch_.is_across());
    }
  }

  void measure() {
    const auto values_of = [&](const GroupPiece& piece) {
      return reader_.read(piece.position, piece.length, tile_.data());
    };
    if constexpr (centred) batch_.fill(pivots_, 0);
    totals_.reduce(values_of, pivots_.data());
    if (centred && move_pivots()) totals_.reduce(values_of, pivots_.data());
  }

  /// The variance is a difference, which cancels when the mean is far from the pivot. Such groups must be measured
  /// again from their mean. Returns whether there are any.
  bool move_pivots() {
    bool moved = false;
    for (Index group = 0; group < batch_.count(); ++group) {
      const Totals& totals = totals_[group];
      if (2 * totals.linear * totals.linear > totals.squares * size_) {
        batch_.set(pivots_, group, static_cast<float>(totals.linear / size_));
        moved = true;
      }
    }
    return moved;
  }

  GroupStatistics statistics_of(Index group) {
    if constexpr (Kind == NormKind::Given) return norm_.given(batch_.first() + group);
    const Totals& totals = totals_[group];
    const double offset = centred ? totals.linear / size_ : 0;
    const double sum = Kind == NormKind::L1 ? totals.linear : totals.squares - offset * totals.linear;
    const double factor = norm_.factor(Kind, sum);
    // Beyond these limits, the f32 sums overflowed, or terms that underflowed could matter.
    if (0x1p-60 < factor && factor * factor * size_ < 0x1p100) {
      return {centred ? static_cast<double>(batch_.get(pivots_, group)) + offset : 0, factor};
    }
    return reference::statistics_of(Kind, in_, norm_, batch_.first() + group);
  }

  /// Whether f32 holds the factor and every `x - mean`. A factor of 0 or NaN does in f32 what it does in f64.
  static bool suits_rows(const GroupStatistics& statistics) {
    const double factor = statistics.factor;
    return !(factor > 0) || (0x1p-90 < factor && factor < 0x1p90 && std::fabs(statistics.mean) < 0x1p100);
  }

  /// False if the batch needs f64 throughout.
  bool set_constants() {
    for (Index group = 0; group < batch_.count(); ++group) {
      const GroupStatistics statistics = statistics_of(group);
      if (!suits_rows(statistics)) return false;
      batch_.set(factors_, group, static_cast<float>(statistics.factor));
      if constexpr (centred) {
        // The mean goes in two parts, since one f32 cannot hold a large mean as finely as the deviations from it.
        const auto pivot = static_cast<float>(statistics.mean);
        const double shift = (static_cast<double>(pivot) - statistics.mean) * statistics.factor;
        batch_.set(pivots_, group, pivot);
        batch_.set(shifts_, group, static_cast<float>(shift));
        norm_.keep(batch_.first() + group, statistics);
      }
    }
    return true;
  }

  void write(const GroupPiece& piece) {
    for (Index done = 0; done < piece.length;) {
      const Index position = piece.position + done;
      const auto part = parameters_.at(position, piece.length - done);
      const Row row = rows_.pick(part.is_varying());
      const Stream<const float> x{reader_.read(position, part.length, tile_.data())};
      const Stream<float> y{writer_.destination(position, part.length, tile_.data())};
      const Stream<const float> factors = batch_.of(factors_, piece, done);
      if constexpr (centred) {
        run_row(row, part.length, y, x, batch_.of(pivots_, piece, done), factors, batch_.of(shifts_, piece, done),
                part.first, part.second);
      } else {
        run_row(row, part.length, y, x, factors, part.first);
      }
      writer_.write(position, part.length, y.data);
      done += part.length;
    }
  }

  const Source& in_;
  const Sink& out_;
  const Normalization& norm_;
  double size_;
  GroupBatch batch_;
  RowPair<Row> rows_;
  ChannelParameters<float, float> parameters_;
  Reader reader_;
  Writer writer_;
  GroupTotals<reduction> totals_;
  GroupConstants pivots_;
  GroupConstants factors_;
  GroupConstants shifts_;
  Tile<float, piece_length> tile_;
};

template <NormKind Kind>
void normalize(const Source& in, const Sink& out, const Normalization& norm, Target target, Executor* executor) {
  const GroupBatch whole(norm.grouping);
  const auto run = [&](const GroupBatch& walk) { Normalizer<Kind>(in, out, norm, walk, target).run(); };
  if constexpr (Kind == NormKind::Given) {  // With channels last, one batch may be the whole tensor.
    if (whole.is_across() && norm.grouping.rows > norm.grouping.groups && !out.type.is_packed())
      return whole.share_rows(executor, run);
  }
  whole.share_batches(executor, out, Kind == NormKind::Given ? 1 : 2, run);
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
