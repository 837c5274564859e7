#pragma once

#include <qkern/kernels/drivers/real_access.hpp>
#include <qkern/reference/layer_norm.hpp>

#include <cmath>

namespace qkern::inline QKERN_ISA::detail::driver {

/// The means of `x - pivot` and of its square. Each tile is summed in f32 and the tiles in f64, so that the error does
/// not grow with `n`.
inline Moments mean_moments(Reader& reader, MomentsRow row, Index position, Index n, float pivot) {
  Moments total;
  const auto add = [&](Index length, const float* values) {
    const Moments part = row(length, values, pivot);
    total = {total.sum + part.sum, total.squares + part.squares};
  };
  Tile<float> tile;
  for_each_tile(n, [&](Index done, Index length) {
    const float* x = reader.read(position + done, length, tile.data());
    const Index whole = whole_blocks(length);
    if (whole > 0) add(whole, x);
    if (whole == length) return;
    BlockOf<float> tail;
    add(block, completed(tail, x + whole, length - whole, pivot));  // The pivot adds nothing to either sum.
  });
  const auto count = static_cast<double>(n);
  return {total.sum / count, total.squares / count};
}

/// Finds the statistics of `n` elements. False if their squares leave the range of f32.
inline bool measure(Reader& reader, MomentsRow row, Index position, Index n, float epsilon, Statistics& statistics) {
  const auto variance = [](const Moments& m) { return m.squares - m.sum * m.sum; };
  float pivot = 0;
  Moments moments = mean_moments(reader, row, position, n, pivot);
  // The variance is a difference, which cancels when the mean is far from the pivot. Then measure from the mean.
  if (moments.sum * moments.sum > variance(moments)) {
    pivot = static_cast<float>(moments.sum);
    moments = mean_moments(reader, row, position, n, pivot);
  }
  const double spread = variance(moments) + static_cast<double>(epsilon);
  if (!(0x1p-100 < spread && spread < 0x1p120)) return false;
  statistics = {pivot, static_cast<float>(moments.sum), static_cast<float>(1 / std::sqrt(spread))};
  return true;
}

inline void layer_norm(const Source& in, const Sink& out, const LayerNorm& norm, Target target) {
  const Shape& shape = in.info.shape;
  const Index count = in.info.element_count();
  const Index group_size = product(shape, first_normalized_axis(norm, shape), shape.rank());
  const auto moments = SimdTargets::pick<MomentsRow>(target, []<class Rows>(Rows) { return Rows::moments(); });
  const auto rows =
      SimdTargets::pick<RowPair<NormalizeRow>>(target, []<class Rows>(Rows) { return Rows::normalize(); });
  ChannelParameters<float, float> parameters(norm.gamma, 1.0f, norm.beta, 0.0f, {group_size, 1}, count);
  Reader reader(in, target);
  Writer writer(out, target);
  for (Index position = 0; position < count; position += group_size) {
    if (Statistics statistics; measure(reader, moments, position, group_size, norm.epsilon, statistics)) {
      transform(reader, writer, position, group_size, parameters, rows, statistics);
    } else {
      reference::layer_norm_group(in, out, norm, reference::coordinates_of(shape, position));
    }
  }
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
