#include "fuzz/kinds.hpp"

#include <qkern/qkern.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace qkern::fuzz {
namespace {

Call convert_call(Choices& choose) {
  Call call = same_shape_call(choose, "convert", choose_shape(choose), Values::Hard);
  call.rule.rescaling = choose.up_to(Rescaling::Xnnpack);
  call.kernel = convert;
  return call;
}

std::int32_t choose_int32(testing::Generator& random) {
  return static_cast<std::int32_t>(random.bits()) >> random.between(0, 31);
}

Call requantize_call(Choices& choose) {
  const Shape shape = choose_shape(choose, 1);
  const int axis = choose.below(shape.rank());
  Call call{.name = "requantize", .allows_in_place = true};
  call.rule.rescaling = choose.pick(std::array{Rescaling::FixedPointDouble, Rescaling::FixedPointSingle});
  call.in = choose_tensor(choose, choose.quantized_type(), shape, Values::Hard);
  call.out = choose_tensor(choose, choose.quantized_type(), shape, Values::Hard);
  fill(choose, call.in, Values::Hard, call.out.info);

  testing::Generator& random = choose.generator();
  const auto multiplier = [&] { return choose_int32(random) & 0x7fff'ffff; };
  const auto shift = [&] {
    return random.one_in(16) ? choose_int32(random) : static_cast<std::int32_t>(random.between(-34, 34));
  };
  const auto array = [&](bool is_given, const auto& next) {
    std::vector<std::int32_t> values(choose.spoiled_length(is_given ? shape[axis] : 0));
    std::generate(values.begin(), values.end(), next);
    return values;
  };
  Requantize how{.axis = choose.spelled(axis, shape)};
  const int form = choose.below(3);
  if (form == 1) how.ratio = {static_cast<std::int32_t>(choose.spoiled(Index{multiplier()})), shift()};
  if (choose.one_in(2)) how.clamp = {choose.spoiled(-choose.between(0, 200)), choose.spoiled(choose.between(0, 200))};
  call.kernel = [how, multipliers = array(form == 2, multiplier), shifts = array(form == 2, shift),
                 bias = array(choose.one_in(2), [&] { return choose_int32(random); })](In in, Out out, auto... rest) {
    return requantize(in, out, Requantize{how.ratio, how.axis, multipliers, shifts, bias, how.clamp}, rest...);
  };
  return call;
}

Calibration choose_calibration(Choices& choose) {
  return {choose.up_to(Calibration::Precision::Float64),
          choose.up_to(Ties::AwayFromZero),
          choose.up_to(Calibration::ZeroPoint::SmallerGap),
          choose.up_to(Calibration::SmallRange::Stretch),
          choose.up_to(Calibration::Peak::AtHalfSpan),
          choose.one_in(2),
          choose.one_in(2),
          choose.one_in(4),
          choose.one_in(4)};
}

/// What `dynamic_quantize` chose must be valid, and be what the reference of `choose_quantization` chooses.
Status dynamic_quantize_along(AlongAxis along, std::size_t count, Calibration choice, In in, Out out, Rounding rule,
                              const Context& context) {
  const Parameters unwritten{.scales = std::vector(count, -1.0f), .zero_points = std::vector(count, 12345)};
  const auto lending = [&](Parameters& arrays) {
    return AlongAxis{along.axis, along.block_size, arrays.scales, arrays.zero_points};
  };
  Parameters expected = unwritten;
  const bool can_choose = choose_quantization(in, out.info().type, lending(expected), choice, contexts().front()).ok();
  Parameters got = unwritten;
  const Result<Quantization> chosen = dynamic_quantize(in, out, lending(got), choice, rule, context);
  if (got != (chosen.ok() ? expected : unwritten) || (chosen.ok() && !can_choose)) {
    fail("dynamic_quantize on ", name(context.target), " left the wrong parameters. ", chosen.status().message());
  }
  if (chosen.ok()) decode({out.buffer(), {out.info().type, out.info().shape, *chosen, out.info().strides}}, context);
  return chosen.status();
}

Call dynamic_quantize_call(Choices& choose) {
  const Shape shape = choose_shape(choose, 1);
  Call call{.name = "dynamic_quantize", .rule = choose.rounding()};
  call.in.info = {choose.pick(std::array{DataType::Float32, DataType::Float16, DataType::BFloat16}), shape};
  call.out.info = {choose.quantized_type(), shape};
  choose_layout(choose, call.in);
  choose_layout(choose, call.out);

  const float most = call.in.info.type == DataType::Float16 ? 6e4f : 3e38f;
  const float unit = choose.one_in(4) ? choose.generator().extreme_scale() : 1;
  std::vector<float> reals(static_cast<std::size_t>(call.in.info.element_count()));
  for (float& real : reals) {
    real = unit * (choose.generator().one_in(32) ? choose.generator().real() : choose.generator().uniform(-1, 3));
    if (!(std::abs(real) <= most)) real = 0;
  }
  if (!reals.empty()) reals.back() = choose.spoiled(reals.back());
  encode(reals, call.in.out(), {}, {});

  const Calibration choice = choose_calibration(choose);
  if (choose.one_in(3)) {
    call.kernel = [choice](In in, Out out, auto... rest) {
      return dynamic_quantize(in, out, choice, rest...).status();
    };
    return call;
  }
  const int axis = choose.below(shape.rank());
  const Index block_size = choose.pick(std::array<Index, 6>{0, 0, 1, 3, 32, 130});
  const AlongAxis along{choose.spelled(axis, shape), choose.spoiled(block_size)};
  const std::size_t count = choose.spoiled_length(static_cast<Index>(parameter_count(shape, {axis, block_size})));
  call.kernel = std::bind_front(dynamic_quantize_along, along, count, choice);
  return call;
}

}  // namespace

Call arithmetic_call(Choices& choose) {
  return choose.pick(std::array{convert_call, requantize_call, dynamic_quantize_call})(choose);
}

}  // namespace qkern::fuzz
