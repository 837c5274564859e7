// Three passes over each batch: the maxima, the weights `exp(beta * (x - maximum))` with their sums, and the quotients.
// NaN needs no care: whatever it does to the maximum, it reaches the sum, and so every result of its group.
#pragma once

#include <qkern/kernels/drivers/group_totals.hpp>

#include <numbers>

namespace qkern::inline QKERN_ISA::detail::driver {

/// Whether the f32 rows keep their error bound. Beyond this, an `x - maximum` that leaves f32's range could matter.
inline bool suits_softmax_rows(float beta) { return 0x1p-60f <= beta && beta <= 0x1p60f; }

template <class Targets>
class SoftmaxPasses {
 public:
  SoftmaxPasses(const Source& in, const Sink& out, const GroupBatch& walk, float beta, Target target)
      : rate_(static_cast<float>(static_cast<double>(beta) * std::numbers::log2e)),
        batch_(walk),
        rows_(Targets::template pick<Picked>(
            target,
            [&]<class Rows>(Rows) { return batch_.is_across() ? rows_of<Rows, true>() : rows_of<Rows, false>(); })),
        reader_(in, batch_, target),
        writer_(out, target) {}

  void run() {
    while (batch_.next()) {
      const float* maxima = find_maxima();
      const float* factors = find_factors(maxima);
      batch_.for_each_piece([&](const GroupPiece& piece) { write(piece, maxima, factors); });
    }
  }

 private:
  struct Picked {
    ReduceRow maxima;
    WeightRow weights;
    FactorRow factors;
    NormalizeRow scale;
  };

  template <class Rows, bool Across>
  static Picked rows_of() {
    return {Rows::template reduce<Reduction::Maximum, Across>, Rows::template weights<Across>,
            Rows::template factors<Reduction::Magnitudes>, Rows::template normalize<false, Across, false>};
  }

  const float* find_maxima() {
    const Totals largest = maxima_.collect<Reduction::Maximum>(batch_, [&](const GroupPiece& piece, Totals partial) {
      rows_.maxima(piece.runs, partial, reader_.read(piece, true), nullptr);
    });
    return batch_.spread(largest.linear, maxima_by_slot_);
  }

  const float* find_factors(const float* maxima) {
    const Totals sums = sums_.collect<Reduction::Magnitudes>(
        batch_, [&](const GroupPiece& piece, Totals partial) { weigh(piece, maxima, partial.linear); });
    rows_.factors(batch_.count(), factors_.data(), nullptr, sums, nullptr, {});  // A sum is at least 1, or NaN.
    return batch_.spread(factors_.data(), factors_by_slot_);
  }

  void write(const GroupPiece& piece, const float* maxima, const float* factors) {
    if (!writer_.is_plain() && !reader_.keeps_pieces()) {  // The weights had nowhere to wait for their sum.
      batch_.fill(sums_.linear(), 0);
      weigh(piece, maxima, sums_.linear().data());
    }
    float* y = weights_of(piece);
    const float one = 1;
    rows_.scale(piece.runs, y, y, {nullptr, factors, nullptr, 1, {&one, 0}, {}});
    writer_.write(piece.position, piece.runs.size(), y);
  }

  void weigh(const GroupPiece& piece, const float* maxima, float* sums) {
    rows_.weights(piece.runs, weights_of(piece), sums, reader_.read(piece, false), maxima, rate_, reader_.ahead());
  }

  float* weights_of(const GroupPiece& piece) {
    return writer_.is_plain() ? writer_.destination(piece.position, piece.runs.size(), nullptr)
                              : reader_.buffer_of(piece);
  }

  float rate_;
  GroupBatch batch_;
  Picked rows_;
  BatchReader reader_;
  Writer writer_;
  GroupTotals maxima_;
  GroupTotals sums_;
  GroupConstants maxima_by_slot_;
  GroupConstants factors_;
  GroupConstants factors_by_slot_;
};

template <class Targets>
void softmax(const Source& in, const Sink& out, const Grouping& grouping, float beta, Target target,
             Executor* executor) {
  GroupBatch(grouping, true).share_batches(executor, out, 4, [&](const GroupBatch& walk) {
    SoftmaxPasses<Targets>(in, out, walk, beta, target).run();
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
