#include "support/eigen_oracle.hpp"
#include "support/random.hpp"

namespace qkern::test {
namespace {

Shape padded_shape(const Shape& shape, const Pad& pad) {
  Shape result = shape;
  for (int axis = 0; axis < shape.rank(); ++axis) result[axis] += pad.before[axis] + pad.after[axis];
  return result;
}

Bits fill_bits(const Tensor& out, std::size_t position, const Fill& fill, Rounding rule) {
  const Spec& spec = out.spec();
  if (!fill.is_stored || std::isnan(fill.value)) return out.encoded(position, static_cast<float>(fill.value), rule);
  if (!spec.quantized()) return exact_encode(spec.type, static_cast<float>(fill.value), {}, rule);
  return code_bits(spec, std::clamp(rounded(fill.value, rule.ties), spec.lowest, spec.highest));
}

/// Eigen pads the positions of the input, which says where each output element comes from.
void require_exact_pad(const Tensor& in, Tensor& out, const Pad& by, Rounding rule, bool copies) {
  eigen::Values positions(in.size());
  std::iota(positions.begin(), positions.end(), 0);
  const eigen::Values sources = eigen::pad(positions, in.shape(), by.before, by.after, by.mode, -1);
  std::vector<Bits> expected(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const auto source = static_cast<std::size_t>(std::max(sources[i], 0.0));
    if (sources[i] < 0) {
      expected[i] = fill_bits(out, i, by.fill, rule);
    } else {
      expected[i] = copies ? in.bits(source) : out.encoded(i, in.real(source), rule);
    }
  }
  INFO("from ", in.describe(), " before ", text(by.before), " after ", text(by.after), " mode ",
       static_cast<int>(by.mode));
  require_bits(out, expected, [&](const Context& c) { return pad(in.view(), out.view(), by, rule, c); });
}

}  // namespace

TEST_SUITE("pad") {
  TEST_CASE("equal parameters move the bits as they are") {
    for_trials(600, [](Random& random) {
      const Shape shape = random.shape(random.below(max_rank + 1), 400);
      Tensor in = random.tensor(random.type(), shape);
      random.fill_with_bits(in);
      Pad by = random.pad(shape);
      if (const int axis = in.parameters().axis; axis >= 0) by.before[axis] = by.after[axis] = 0;
      Tensor out = random.tensor(in.spec().type, padded_shape(shape, by), in.parameters());
      require_exact_pad(in, out, by, random.pick(presets), true);
    });
  }

  TEST_CASE("other types or parameters requantize") {
    for_trials(300, [](Random& random) {
      const Shape shape = random.shape(random.below(5), 900);
      const Pad by = random.pad(shape);
      const Shape out_shape = padded_shape(shape, by);
      const DataType from = random.type();
      const DataType to = spec_of(from).quantized() ? random.type() : DataType::QAsymmS8;
      Tensor in = random.tensor(from, shape, random.any_parameters(from, shape, 8));
      Tensor out = random.tensor(to, out_shape, random.any_parameters(to, out_shape, 6));
      random.fill_with_reals(in, -4, 4);
      require_exact_pad(in, out, by, random.pick(presets), false);
    });
  }

  TEST_CASE("outputs of several windows, with borders wider than their axes") {
    Random random(1);
    Tensor in(DataType::Float32, {2, 90, 130});
    random.fill_with_bits(in);
    for (const PadMode mode : {PadMode::Constant, PadMode::Reflect, PadMode::Symmetric, PadMode::Edge, PadMode::Wrap}) {
      const Pad by{.before = {0, 200, 140}, .after = {-1, 5, 3}, .mode = mode, .fill = Fill::real(0.3)};
      Tensor out(DataType::Float32, padded_shape(in.shape(), by));
      require_exact_pad(in, out, by, rounding::onnx, true);
    }
  }

  TEST_CASE("long rows of packed codes move by any part of a byte") {
    for_trials(40, [](Random& random) {
      const DataType type = random.one_in(2) ? DataType::QAsymmS4 : DataType::QAsymmU2;
      Tensor in(type, {3, random.between(1, 300)}, {{1.0f}});
      random.fill_with_bits(in);
      const Pad by{.before = {1, random.between(0, 9)}, .after = {0, random.between(0, 40)}, .fill = Fill::real(3)};
      Tensor out(type, padded_shape(in.shape(), by), {{1.0f}});
      require_exact_pad(in, out, by, rounding::onnx, true);
    });
  }

  TEST_CASE("padding the quantized axis keeps 32-bit codes whose parameters stay the same") {
    Tensor in(DataType::Signed32, {2}, {{0.1f, 0.3f}, {}, 0});
    in.set_bits(0, 16777217);
    in.set_bits(1, 2000000001);
    Tensor out(DataType::Signed32, {3}, {{9.0f, 0.1f, 0.3f}, {5, 0, 0}, 0});
    require_bits(out, {5, 16777217, 2000000001},
                 [&](const Context& c) { return pad(in.view(), out.view(), {.before = {1}}, c); });
  }

  TEST_CASE("blocks that keep their parameters keep their codes, and others are requantized") {
    Tensor in(DataType::Signed32, {3}, {{1.0f, 2.0f}, {}, 0, 2});
    for (std::size_t i = 0; i < 3; ++i) in.set_bits(i, 16777217);
    Tensor aligned(DataType::Signed32, {6}, {{9.0f, 1.0f, 2.0f}, {}, 0, 2});
    require_exact_pad(in, aligned, {.before = {2}, .after = {1}}, rounding::onnx, true);
    Tensor shifted(DataType::Signed32, {4}, {{1.0f, 2.0f}, {}, 0, 2});
    require_exact_pad(in, shifted, {.before = {1}, .after = {0}}, rounding::onnx, false);
    require_exact_pad(in, shifted, {.before = {0}, .after = {1}, .mode = PadMode::Wrap}, rounding::onnx, false);
  }

  TEST_CASE("an empty input gives a border alone") {
    const Tensor in(DataType::QAsymmU8, {2, 0}, {{1.0f}, {7}});
    Tensor out(DataType::QAsymmU8, {3, 2}, {{1.0f}, {7}});
    require_exact_pad(in, out, {.before = {1, 1}, .after = {0, 1}}, rounding::onnx, true);
  }

  TEST_CASE("an input may be empty along any axis, with parameters of any kind") {
    for_trials(200, [](Random& random) {
      const Shape shape = random.shape(1 + random.below(3), 100);
      const int axis = random.below(shape.rank());
      Shape empty = shape;
      empty[axis] = 0;
      Pad by{.before = shape, .after = shape};
      for (int i = 0; i < shape.rank(); ++i) {
        by.before[i] -= empty[i];
        by.after[i] = 0;
      }
      const auto any_tensor = [&](const Shape& extents) {
        const DataType type = random.type();
        return random.tensor(type, extents, random.any_parameters(type, extents));
      };
      const Tensor in = any_tensor(empty);
      Tensor out = any_tensor(shape);
      require_exact_pad(in, out, by, random.pick(presets), false);
    });
  }

  TEST_CASE("a stored fill is Arm NN's, and a real one is PyTorch's") {
    const Tensor in(DataType::QAsymmU8, {0}, {{0.5f}, {10}});
    Tensor out(DataType::QAsymmU8, {1}, {{0.5f}, {10}});
    require_bits(out, {3}, [&](const Context& c) {
      return pad(in.view(), out.view(), {.after = {1}, .fill = Fill::stored(2.7)}, rounding::armnn, c);
    });
    require_bits(out, {15}, [&](const Context& c) {
      return pad(in.view(), out.view(), {.after = {1}, .fill = Fill::real(2.7)}, rounding::pytorch, c);
    });
  }

  TEST_CASE("output_info gives the shape") {
    const Result<TensorInfo> info = output_info({.shape = {2, 5}}, Pad{.before = {1, -2}, .after = {3, 1}});
    REQUIRE(info.ok());
    CHECK_EQ(info->shape, Shape{6, 4});
  }
}

}  // namespace qkern::test
