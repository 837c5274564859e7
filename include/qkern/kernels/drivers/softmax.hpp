// Three passes over each batch: the maxima, the weights `exp(beta * (x - maximum))` with their sums, and the quotients.
// NaN needs no care: whatever it does to the maximum, it reaches the sum, and so every result of its group.
#pragma once

#include <qkern/kernels/drivers/group_totals.hpp>

#include <cstring>
#include <numbers>

namespace qkern::inline QKERN_ISA::detail::driver {

/// Whether the f32 rows keep their error bound. Beyond this, an `x - maximum` that leaves f32's range could matter.
inline bool suits_softmax_rows(float beta) { return 0x1p-60f <= beta && beta <= 0x1p60f; }

class SoftmaxPasses {
 public:
  SoftmaxPasses(const Source& in, const Sink& out, const GroupBatch& walk, float beta, Target target)
      : target_(target),
        rate_(static_cast<float>(static_cast<double>(beta) * std::numbers::log2e)),
        batch_(walk),
        weight_row_(
            SimdTargets::pick<WeightRow>(target, [&]<class Rows>(Rows) { return Rows::weights(batch_.is_across()); })),
        scale_row_(SimdTargets::pick<ScaleRow>(
            target, [&]<class Rows>(Rows) { return Rows::scale(batch_.is_across()).uniform; })),
        reader_(in, target),
        writer_(out, target) {}

  void run() {
    while (batch_.next()) {
      find_maxima();
      batch_.is_across() ? find_factors_across() : find_factors_along();
      batch_.for_each_piece([&](const GroupPiece& piece) { write(piece); });
    }
  }

 private:
  void find_maxima() {
    GroupTotals<Reduction::Maximum> largest(batch_, target_);
    largest.reduce([&](const GroupPiece& piece) { return read(piece); });
    for (Index i = 0; i < batch_.count(); ++i) batch_.set(maxima_, i, static_cast<float>(largest[i].linear));
  }

  void find_factors_across() {
    GroupTotals<Reduction::Magnitudes> sums(batch_, target_);
    sums.reduce([&](const GroupPiece& piece) {
      weigh(piece);
      return weights_of(piece);
    });
    for (Index i = 0; i < batch_.count(); ++i) set_factor(i, sums[i].linear);
  }

  void find_factors_along() {
    Tile<double, batch_lanes> sums;
    for (Index i = 0; i < batch_.count(); ++i) sums.data()[i] = 0;
    batch_.for_each_piece([&](const GroupPiece& piece) { sums.data()[piece.slot] += weigh(piece); });
    for (Index i = 0; i < batch_.count(); ++i) set_factor(i, sums.data()[i]);
  }

  void set_factor(Index group, double sum) { batch_.set(factors_, group, static_cast<float>(1 / sum)); }

  void write(const GroupPiece& piece) {
    if (!writer_.is_plain() && !batch_.is_small()) weigh(piece);  // The weights had nowhere to wait for their sum.
    float* y = weights_of(piece);
    const float gamma = 1;
    run_row(scale_row_, piece.length, Stream<float>{y}, Stream<const float>{y}, batch_.of(factors_, piece),
            Stream<const float>{&gamma, 0});
    writer_.write(piece.position, piece.length, y);
  }

  /// Writes `weights_of(piece)`. Along a group, it returns their sum, to which a tail's -infinity adds nothing.
  double weigh(const GroupPiece& piece) {
    const float* x = batch_.is_small() && !reader_.is_plain() ? buffer_of(piece) : read(piece);
    float* weights = weights_of(piece);
    const Stream<const float> maxima = batch_.of(maxima_, piece);
    const Index whole = whole_blocks(piece.length);
    double sum = whole > 0 ? weight_row_(whole, weights, x, maxima.data, rate_) : 0;
    if (const Index rest = piece.length - whole; rest > 0) {
      BlockOf<float> tail;
      completed(tail, x + whole, rest, -infinity);
      sum += weight_row_(block, tail.data(), tail.data(), tail_of(maxima, whole, piece.length), rate_);
      std::memcpy(weights + whole, tail.data(), to_size(rest) * sizeof(float));
    }
    return sum;
  }

  const float* read(const GroupPiece& piece) {
    if (reader_.is_plain()) return reader_.read(piece.position, piece.length, nullptr);
    reader_.read_into(piece.position, piece.length, buffer_of(piece));
    return buffer_of(piece);
  }

  float* weights_of(const GroupPiece& piece) {
    return writer_.is_plain() ? writer_.destination(piece.position, piece.length, nullptr) : buffer_of(piece);
  }

  /// Each piece of a small batch has a place of its own, where its values stay from one pass to the next.
  float* buffer_of(const GroupPiece& piece) { return buffer_.data() + (batch_.is_small() ? piece.earlier : 0); }

  Target target_;
  float rate_;
  GroupBatch batch_;
  WeightRow weight_row_;
  ScaleRow scale_row_;
  Reader reader_;
  Writer writer_;
  GroupConstants maxima_;
  GroupConstants factors_;
  Tile<float, batch_elements> buffer_;
};

inline void softmax(const Source& in, const Sink& out, const Grouping& grouping, float beta, Target target,
                    Executor* executor = nullptr) {
  GroupBatch(grouping).share_batches(executor, out, 4,
                                     [&](const GroupBatch& walk) { SoftmaxPasses(in, out, walk, beta, target).run(); });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
