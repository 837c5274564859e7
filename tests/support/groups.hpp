// What the tests of the normalizations and softmax share: groups found from coordinates, and hard operands.
#pragma once

#include "support/random.hpp"

#include <map>

namespace qkern::test {

/// The row-major positions of each group's elements.
using Groups = std::vector<std::vector<std::size_t>>;

/// Puts together the elements that agree on every axis in `coordinate / span_of(axis)`.
template <class SpanOf>
Groups groups_by(const Tensor& tensor, const SpanOf& span_of) {
  std::map<std::size_t, std::vector<std::size_t>> by_key;
  for (std::size_t i = 0; i < tensor.size(); ++i) {
    std::size_t key = 0;
    for (int axis = 0; axis < tensor.shape().rank(); ++axis) {
      key = key * static_cast<std::size_t>(tensor.shape()[axis]) +
            tensor.coordinate(i, axis) / static_cast<std::size_t>(span_of(axis));
    }
    by_key[key].push_back(i);
  }
  Groups groups;
  for (auto& entry : by_key) groups.push_back(std::move(entry.second));
  return groups;
}

inline Groups groups_along(const Tensor& tensor, int along) {
  return groups_by(tensor, [&](int axis) { return axis == along ? tensor.shape()[axis] : 1; });
}

/// The real values of `tensor`, with those of each group replaced by `function(values)`.
template <class Function>
std::vector<double> map_groups(const Tensor& tensor, const Groups& groups, const Function& function) {
  std::vector<double> result = tensor.reals();
  for (const std::vector<std::size_t>& group : groups) {
    std::vector<double> values;
    for (const std::size_t position : group) values.push_back(result[position]);
    values = function(values);
    for (std::size_t i = 0; i < group.size(); ++i) result[group[i]] = values[i];
  }
  return result;
}

/// An input, an output of the same shape, and an axis.
struct GroupedOperands {
  Tensor in;
  Tensor out;
  int axis;
  int spelled_axis;  // The same axis, counted from either end.
};

/// Any types and layouts, with moderate values. The output's codes cover about `-range..range`.
inline GroupedOperands mixed_operands(Random& random, double range) {
  const Shape shape = random.shape(1 + random.below(4), 6000);
  const DataType from = random.one_in(3) ? DataType::Float32 : random.type();
  const DataType to = random.one_in(2) ? DataType::Float32 : specs.at(static_cast<std::size_t>(random.below(9))).type;
  const int axis = random.below(shape.rank());
  GroupedOperands operands{random.tensor(from, shape, random.parameters(from, shape, 16)),
                           random.tensor(to, shape, random.parameters(to, shape, 2 * range)), axis,
                           random.one_in(2) ? axis : axis - shape.rank()};
  random.fill_with_reals(operands.in, random.uniform(-8, 7), 8);
  return operands;
}

/// f32 of any magnitude, often with a large mean, and with outliers, zeros, NaN or infinities in a few places.
inline GroupedOperands extreme_operands(Random& random) {
  const std::array shapes = {Shape{2, 3, 2},   Shape{2, 100, 5},  Shape{1, 2001, 3}, Shape{2, 4, 768},
                             Shape{1, 6, 130}, Shape{1, 20, 391}, Shape{150, 4, 7},  Shape{3, 70, 31}};
  const Shape shape = random.pick(shapes);
  const int axis = 1 + random.below(2);
  GroupedOperands operands{Tensor(DataType::Float32, shape), Tensor(DataType::Float32, shape), axis, axis};
  Tensor& in = operands.in;
  const double mean = std::pow(10.0, random.uniform(-30, 36)) * (random.one_in(2) ? 1 : -1);
  const double spread = mean * std::pow(10.0, random.uniform(-7, 2));
  random.fill_with_reals(in, mean - spread, mean + spread);
  const auto last = static_cast<std::size_t>(shape[2]);
  for (int left = random.below(3); left > 0; --left) {  // Rows of zeros, or of what squares to zero.
    const std::size_t start = static_cast<std::size_t>(random.below(static_cast<int>(in.size() / last))) * last;
    for (std::size_t i = start; i < start + last; ++i) in.set_bits(i, 0);
    if (random.one_in(2)) in.set_bits(start + 1, std::bit_cast<Bits>(1e-25f));
  }
  constexpr float inf = std::numeric_limits<float>::infinity();
  const std::array odd = {static_cast<float>(100 * mean), 0.0f, 3e38f, -3e38f, inf, -inf, std::nanf("")};
  for (int left = random.below(4); left > 0; --left) {
    const auto position = static_cast<std::size_t>(random.below(static_cast<int>(in.size())));
    in.set_bits(position, in.encoded(position, random.pick(odd)));
  }
  return operands;
}

/// The strides of a tensor that has no gaps, and whose memory holds its axes in this order.
inline Dims strides_in_order(const Shape& shape, const Dims& order) {
  Dims strides = shape;
  Index stride = 1;
  for (int place = order.rank() - 1; place >= 0; --place) {
    const auto axis = static_cast<int>(order[place]);
    strides[axis] = stride;
    stride *= std::max<Index>(shape[axis], 1);
  }
  return strides;
}

/// Column-major, channels last and the like, and often both in the same way.
inline GroupedOperands reordered_operands(Random& random, double range) {
  const std::array shapes = {Shape{400, 20}, Shape{5, 700}, Shape{1, 12, 9, 30}, Shape{3, 6, 1, 70}, Shape{40, 33, 4}};
  const Shape shape = random.pick(shapes);
  Dims order = random.order(shape.rank());
  const bool is_column_major = random.one_in(3);
  for (int place = 0; is_column_major && place < order.rank(); ++place) order[place] = order.rank() - 1 - place;
  const Dims strides = strides_in_order(shape, order);
  const DataType from = random.pick(std::array{DataType::Float32, DataType::Float16, DataType::QAsymmU8});
  const DataType to = random.one_in(2) ? DataType::Float32 : from;
  const int axis = random.one_in(3) ? 1 : random.below(shape.rank());
  GroupedOperands operands{
      Tensor(from, shape, random.any_parameters(from, shape, 16), random.one_in(3) ? Dims{} : strides),
      Tensor(to, shape, random.parameters(to, shape, 2 * range), random.one_in(4) ? Dims{} : strides), axis,
      axis - shape.rank()};
  random.fill_with_reals(operands.in, random.uniform(-8, 7), 8);
  return operands;
}

/// Runs `trial(random, operands)` on all of those kinds.
template <class Trial>
void for_grouped_trials(int count, double range, const Trial& trial) {
  for_trials(count, [&](Random& random) {
    GroupedOperands operands = random.one_in(3)   ? extreme_operands(random)
                               : random.one_in(3) ? reordered_operands(random, range)
                                                  : mixed_operands(random, range);
    INFO("from ", operands.in.describe(), ", along axis ", operands.axis);
    trial(random, operands);
  });
}

/// Requires `kernel(in, out, context)` to turn the f32 values `x` into `y`, on each target.
template <class Kernel>
void require_values(const Shape& shape, const std::vector<float>& x, const std::vector<double>& y,
                    const Kernel& kernel) {
  Tensor out(DataType::Float32, shape);
  std::vector<double> tolerance;
  for (const double value : y) tolerance.push_back(1e-6 * std::abs(value));
  const AnyConstView in = view<DataType::Float32>(x, shape);
  require_close(out, y, tolerance, [&](const Context& context) { return kernel(in, out.view(), context); });
}

/// Requires `kernel(in, out, context)` to give the same bytes in place, and between packed, blocked codes as through
/// f32.
template <class Kernel>
void require_same_by_any_route(const Shape& shape, const Kernel& kernel) {
  Random random(1);
  const Index count = TensorInfo{.shape = shape}.element_count();
  const Index last = shape[shape.rank() - 1];
  const std::vector<float> scales = random.floats(count / last * ((last + 1) / 2), 0.5, 1);
  const TensorInfo from{DataType::QAsymmS4, shape, per_block(-1, 2, scales)};
  const TensorInfo to{DataType::QAsymmU4, shape, {.scale = 0.03f, .zero_point = 5}};
  const TensorInfo real{DataType::Float32, shape};
  for (const Context& context : contexts()) {
    INFO("target ", std::string(name(context.target)), ", shape ", text(shape));
    std::vector<float> x = random.floats(count, -4, 4);
    std::vector<float> y(x.size());
    std::vector<std::uint8_t> codes((x.size() + 1) / 2);
    std::vector<std::uint8_t> direct = codes;
    std::vector<std::uint8_t> staged = codes;
    const auto run = [&](const AnyConstView& in, const AnyView& out) { REQUIRE(kernel(in, out, context).ok()); };
    REQUIRE(quantize(view(x, real), view(codes, from)).ok());
    REQUIRE(dequantize(view(codes, from), view(x, real)).ok());
    run(view(x, real), view(y, real));
    REQUIRE(quantize(view(y, real), view(staged, to)).ok());
    run(view(codes, from), view(direct, to));
    CHECK(direct == staged);
    run(view(codes, from), view(codes, to));
    CHECK(codes == staged);
    run(view(x, real), view(x, real));
    CHECK(x == y);
  }
}

/// Buffers that must come through every refusal unchanged.
struct NormRefusals {
  std::vector<float> x = std::vector<float>(24, 1.0f);
  std::vector<float> y = std::vector<float>(24, 7.0f);
  AnyView in = view<DataType::Float32>(x, {2, 3});
  AnyView out = view<DataType::Float32>(y, {2, 3});

  void expect(const Status& status, const std::string& message) const {
    CHECK_EQ(status.code(), StatusCode::InvalidArgument);
    CHECK_EQ(std::string(status.message()), message);
    CHECK(x == std::vector<float>(24, 1.0f));
    CHECK(y == std::vector<float>(24, 7.0f));
  }
};

}  // namespace qkern::test
