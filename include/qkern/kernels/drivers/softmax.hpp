#pragma once

#include <qkern/kernels/drivers/group_totals.hpp>

#include <numbers>

namespace qkern::inline QKERN_ISA::detail::driver {

/// Whether the f32 rows keep their error bound. Beyond this, an `x - maximum` that leaves f32's range could matter.
inline bool suits_softmax_rows(float beta) { return 0x1p-60f <= beta && beta <= 0x1p60f; }

/// NaN needs no care: whatever it does to the maximum, it reaches the sum, and so every result of its group.
inline void softmax(const Source& in, const Sink& out, const Grouping& grouping, float beta, Target target) {
  GroupBatch batch(grouping);
  const auto weight_row =
      SimdTargets::pick<WeightRow>(target, [&]<class Rows>(Rows) { return Rows::weights().pick(batch.is_across()); });
  const auto scale_row =
      SimdTargets::pick<ScaleRow>(target, [&]<class Rows>(Rows) { return Rows::scale(batch.is_across()).uniform; });
  const auto rate = static_cast<float>(static_cast<double>(beta) * std::numbers::log2e);
  const float one = 1;
  Reader reader(in, target);
  Writer writer(out, target);
  GroupTotals<Reduction::Maximum> largest(batch, target);
  GroupTotals<Reduction::Magnitudes> sums(batch, target);
  GroupConstants maxima;
  GroupConstants factors;
  Tile<float> tile;
  Tile<float, batch_elements> held;

  // The weights wait for their sum in the output if it is dense f32, or else on the stack. Too many are computed twice.
  const auto keeps_weights = [&] { return writer.is_plain() || batch.element_count() <= batch_elements; };
  const auto place_of = [&](const GroupPiece& piece) {
    if (writer.is_plain()) return writer.destination(piece.position, piece.length, nullptr);
    return held.data() + (keeps_weights() ? piece.earlier : 0);
  };
  const auto values_of = [&](const GroupPiece& piece) {
    return reader.read(piece.position, piece.length, tile.data());
  };
  const auto weights_of = [&](const GroupPiece& piece) {
    float* weights = place_of(piece);
    run_row([&](auto... arguments) { weight_row(arguments..., rate); }, piece.length, Stream<float>{weights},
            Stream<const float>{values_of(piece)}, batch.of(maxima, piece));
    return weights;
  };

  while (batch.next()) {
    largest.reduce(maxima, values_of);
    for (Index i = 0; i < batch.count(); ++i) batch.set(maxima, i, static_cast<float>(largest[i].linear));
    sums.reduce(maxima, weights_of);
    for (Index i = 0; i < batch.count(); ++i) batch.set(factors, i, static_cast<float>(1 / sums[i].linear));
    batch.for_each_piece([&](const GroupPiece& piece) {
      float* y = keeps_weights() ? place_of(piece) : weights_of(piece);
      run_row(scale_row, piece.length, Stream<float>{y}, Stream<const float>{y}, batch.of(factors, piece),
              Stream<const float>{&one, 0});
      writer.write(piece.position, piece.length, y);
    });
  }
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
