#include "support/eigen_oracle.hpp"

#define EIGEN_DONT_VECTORIZE
#include <Eigen/Core>
#include <unsupported/Eigen/CXX11/Tensor>

#include <algorithm>
#include <cstddef>
#include <utility>

namespace qkern::test::eigen {
namespace {

template <int Rank>
using Tensor = Eigen::Tensor<double, Rank, Eigen::RowMajor>;
using Extents = Eigen::array<Eigen::Index, 3>;

Eigen::Index narrow(Index value) { return static_cast<Eigen::Index>(value); }

template <class Dense>
Values values_of(const Dense& dense) {
  return {dense.data(), dense.data() + dense.size()};
}

/// As outer x axis x inner.
Tensor<3> around(const Values& x, const Shape& shape, int axis) {
  Extents extents = {1, 1, 1};
  for (int i = 0; i < shape.rank(); ++i) extents[i < axis ? 0 : i == axis ? 1 : 2] *= narrow(shape[i]);
  Tensor<3> result(extents);
  std::ranges::copy(x, result.data());
  return result;
}

Tensor<3> slice(const Tensor<3>& x, Index first, Index count) {
  return x.slice(Extents{0, narrow(first), 0}, Extents{x.dimension(0), narrow(count), x.dimension(2)});
}

Tensor<3> pad_constant(const Tensor<3>& x, Index before, Index after, double fill) {
  Eigen::array<std::pair<Eigen::Index, Eigen::Index>, 3> amounts = {};
  amounts[1] = {narrow(before), narrow(after)};
  if (x.size() > 0) return x.pad(amounts, fill);
  return Tensor<3>(x.dimension(0), x.dimension(1) + narrow(before + after), x.dimension(2)).setConstant(fill);
}

Tensor<3> repeat(const Tensor<3>& x, Index times) { return x.broadcast(Extents{1, narrow(times), 1}); }
Tensor<3> join(const Tensor<3>& a, const Tensor<3>& b) { return a.concatenate(b, 1); }

/// Repeats one period of the border pattern, and cuts the result out of it.
Tensor<3> pad_axis(const Tensor<3>& x, Index before, Index after, PadMode mode, double fill) {
  const Index n = x.dimension(1);
  if (mode == PadMode::Constant || x.size() == 0) return pad_constant(x, before, after, fill);
  if (mode == PadMode::Edge) {
    const Tensor<3> wide = join(join(repeat(slice(x, 0, 1), before + 1), x), repeat(slice(x, n - 1, 1), after + 1));
    return slice(wide, 1, before + n + after);
  }
  const Tensor<3> reversed = x.reverse(Eigen::array<bool, 3>{false, true, false});
  Tensor<3> period = x;
  if (mode == PadMode::Symmetric) period = join(x, reversed);
  if (mode == PadMode::Reflect && n > 2) period = join(x, slice(reversed, 1, n - 2));
  const Index length = period.dimension(1);
  const Index periods_before = before / length + 1;
  return slice(repeat(period, periods_before + after / length + 2), periods_before * length - before,
               before + n + after);
}

}  // namespace

Values permute(const Values& x, const Shape& shape, const Dims& order) {
  Eigen::array<Eigen::Index, max_rank> extents;
  Eigen::array<Eigen::Index, max_rank> shuffle;
  for (int axis = 0; axis < max_rank; ++axis) {
    extents[static_cast<std::size_t>(axis)] = axis < shape.rank() ? narrow(shape[axis]) : 1;
    shuffle[static_cast<std::size_t>(axis)] = axis < shape.rank() ? narrow(order[axis]) : axis;
  }
  return values_of(Tensor<max_rank>(Eigen::TensorMap<const Tensor<max_rank>>(x.data(), extents).shuffle(shuffle)));
}

Values pad(const Values& x, const Shape& shape, const Dims& before, const Dims& after, PadMode mode, double fill) {
  Values result = x;
  Shape padded = shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const Index kept = shape[axis] + std::min<Index>(before[axis], 0) + std::min<Index>(after[axis], 0);
    const Index first = std::max<Index>(-before[axis], 0);
    const auto with_borders = [&](const Tensor<3>& values) {
      return pad_axis(values, std::max<Index>(before[axis], 0), std::max<Index>(after[axis], 0), mode, fill);
    };
    const Tensor<3> whole = around(result, padded, axis);
    result = values_of(kept >= 0 ? with_borders(slice(whole, first, kept))
                                 : slice(with_borders(whole), first, shape[axis] + before[axis] + after[axis]));
    padded[axis] += before[axis] + after[axis];
  }
  return result;
}

Values window_sum(const Values& x, const Shape& shape, int axis, Index before, Index after) {
  const Tensor<3> padded = pad_constant(around(x, shape, axis), before, after, 0);
  Tensor<3> sum = slice(padded, 0, shape[axis]);
  for (Index offset = 1; offset <= before + after; ++offset) sum += slice(padded, offset, shape[axis]);
  return values_of(sum);
}

Values normalize(const Values& x, Index group_size, double epsilon) {
  const Eigen::Map<const Eigen::ArrayXXd> groups(x.data(), narrow(group_size), narrow(std::ssize(x) / group_size));
  const Eigen::ArrayXXd centred = groups.rowwise() - groups.colwise().mean();
  const Eigen::Array<double, 1, Eigen::Dynamic> stddev = (centred.square().colwise().mean() + epsilon).sqrt();
  return values_of(Eigen::ArrayXXd(centred.rowwise() / stddev));
}

}  // namespace qkern::test::eigen
