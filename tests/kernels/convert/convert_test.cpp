#include "support/random.hpp"

namespace qkern::test {
namespace {

/// A small float with no scale can be either. The shape decides, so that both are tried.
bool holds_codes(const TensorInfo& info) {
  const Spec& spec = spec_of(info.type);
  const bool has_scale =
      info.quantization.has_axis || info.quantization.scale != 1 || info.quantization.scale_type != DataType::Float32;
  return spec.quantized() || (spec.is_mini_float() && (has_scale || info.element_count() % 2 == 1));
}

Status convert(const AnyView& in, const AnyView& out, Rounding rule, const Context& context) {
  const bool to_codes = holds_codes(out.info());
  if (holds_codes(in.info())) return to_codes ? requantize(in, out, rule, context) : dequantize(in, out, rule, context);
  return to_codes ? quantize(in, out, rule, context) : cast(in, out, rule, context);
}

std::vector<Bits> converted(const Tensor& in, const Tensor& out, Rounding rule) {
  const bool to_codes = holds_codes(out.view().info());
  if (!holds_codes(in.view().info())) rule.input_type = in.spec().type;
  std::vector<Bits> expected(in.size());
  for (std::size_t i = 0; i < in.size(); ++i) {
    expected[i] = to_codes ? out.encoded(i, in.real(i), rule) : exact_cast(out.spec().type, in.real(i), rule);
  }
  return expected;
}

void require_exact_conversion(const Tensor& in, Tensor& out, Rounding rule) {
  INFO("from ", in.describe());
  require_bits(out, converted(in, out, rule),
               [&](const Context& c) { return convert(in.view(), out.view(), rule, c); });
}

}  // namespace

TEST_SUITE("convert") {
  TEST_CASE("every pair of types, in any layout, with any parameters") {
    for_trials(3, [](Random& random) {
      for (const Spec& from : specs) {
        for (const Spec& to : specs) {
          const Shape shape = random.shape(random.below(max_rank + 1), 3000);
          Tensor in =
              random.tensor(from.type, shape, random.unusual(random.any_parameters(from.type, shape), from.type));
          Tensor out = random.tensor(
              to.type, shape,
              random.one_in(4) ? Parameters{} : random.unusual(random.any_parameters(to.type, shape), to.type));
          random.fill_for(in, out);
          require_exact_conversion(in, out, random.pick(presets));
        }
      }
    });
  }

  TEST_CASE("hard floats, to every type, by every rule") {
    for_trials(12, [](Random& random) {
      for (const Spec& to : specs) {
        const Shape shape = random.shape(3, 2500);
        Tensor in(DataType::Float32, shape);
        Tensor out(to.type, shape,
                   random.one_in(4) ? Parameters{} : random.unusual(random.any_parameters(to.type, shape), to.type));
        random.fill_for(in, out);
        for (const Rounding rule : presets) require_exact_conversion(in, out, rule);
      }
    });
  }

  TEST_CASE("every tail length and alignment, up against a guard page") {
    Random random(1);
    for (Index n = 0; n <= 67; ++n) {
      for (const Spec& spec : specs) {
        Tensor reals(DataType::Float32, {n});
        Tensor codes(spec.type, {n}, random.parameters(spec.type, {n}));
        random.fill_for(reals, codes);
        require_exact_conversion(reals, codes, random.pick(presets));
        require_exact_conversion(codes, reals, rounding::onnx);
      }
    }
  }

  TEST_CASE("every f16 and bf16 value, and each side of every tie between them") {
    for (const DataType type : {DataType::Float16, DataType::BFloat16}) {
      Tensor halves(type, {65536});
      for (Bits bits = 0; bits < 65536; ++bits) halves.set_bits(bits, bits);
      Tensor reals(DataType::Float32, {65536});
      require_exact_conversion(halves, reals, rounding::onnx);

      for (const Bits nudge : {~Bits{0}, Bits{0}, Bits{1}}) {
        for (Bits bits = 0; bits < 65536; ++bits) {
          const double tie = (double{exact_decode(type, bits)} + double{exact_decode(type, (bits + 1) & 0xffff)}) / 2;
          reals.set_bits(bits, std::bit_cast<Bits>(static_cast<float>(tie)) + nudge);
        }
        require_exact_conversion(reals, halves, rounding::onnx);
      }
    }
  }

  TEST_CASE("every code of the small floats, and every f16 value cast to them") {
    Tensor halves(DataType::Float16, {65536});
    for (Bits bits = 0; bits < 65536; ++bits) halves.set_bits(bits, bits);
    for (const Spec& spec : specs) {
      if (!spec.is_mini_float() && spec.type != DataType::Float8E8M0) continue;
      Tensor small(spec.type, {65536});
      for (const Rounding rule : {rounding::onnx, rounding::pytorch}) require_exact_conversion(halves, small, rule);
      Tensor codes(spec.type, {256});
      for (Bits bits = 0; bits < 256; ++bits) codes.set_bits(bits, bits);
      Tensor reals(DataType::Float32, {256});
      require_exact_conversion(codes, reals, rounding::onnx);
    }
  }

  TEST_CASE("packed rows that start at every place in a byte") {
    Random random(1);
    for (const DataType type : {DataType::QAsymmS4, DataType::QAsymmU4, DataType::QAsymmS2, DataType::QAsymmU2}) {
      for (const Index width : {127, 128, 129, 131, 300}) {
        Tensor reals(DataType::Float32, {5, width});
        Tensor codes(type, {5, width}, {}, {(width + 4) / 4 * 4 + 1, 1});
        random.fill_for(reals, codes);
        require_exact_conversion(reals, codes, rounding::onnx);
        require_exact_conversion(codes, reals, rounding::onnx);
      }
    }
  }

  TEST_CASE("scales that each serve a few elements, in lines that end anywhere") {
    for_trials(200, [](Random& random) {
      using enum DataType;
      const DataType type = random.pick(std::array{QAsymmS8, QAsymmU4, QAsymmS2, QAsymmU16, Float8E4M3FN});
      const Index few = random.pick(std::array<Index, 10>{2, 4, 5, 8, 9, 16, 32, 48, 128, 300});
      const Index many = random.one_in(2) ? random.between(250, 1100) : 16 * random.between(1, 60);
      const std::array<std::pair<Shape, Parameters>, 3> kinds = {{
          {{3, many}, {{}, {}, 1, few}},
          {{2, 1 + 4 * many / few, few}, {{}, {}, 1}},
          {{2, 5, random.one_in(2) ? few : many}, {{}, {}, 1, 2}},
      }};
      const auto& kind = kinds[static_cast<std::size_t>(random.below(3))];
      const Shape& shape = kind.first;
      // Halves go in tiles, which end within a line.
      Tensor reals(random.pick(std::array{Float32, Float32, Float16, BFloat16}), shape);
      Tensor codes(type, shape, random.unusual(random.with_any_scales(kind.second, type, shape), type));
      random.fill_for(reals, codes);
      require_exact_conversion(reals, codes, random.pick(presets));
      require_exact_conversion(codes, reals, rounding::onnx);
    });
  }

  TEST_CASE("in place") {
    for_trials(100, [](Random& random) {
      const Spec from = random.pick(specs);
      Spec to = random.pick(specs);
      while (to.bits != from.bits) to = random.pick(specs);
      const Shape shape = random.shape(random.below(4), 3000);
      Tensor in = random.tensor(from.type, shape);
      Tensor out(to.type, shape, random.parameters(to.type, shape), in.view().info().strides);
      random.fill_for(in, out);
      require_bits(out, converted(in, out, rounding::onnx), [&](const Context& context) {
        std::ranges::copy(in.view().buffer(), out.view().buffer().begin());
        return convert({out.view().buffer(), in.view().info()}, out.view(), rounding::onnx, context);
      });
    });
  }

  TEST_CASE("an input may repeat elements with a stride of 0") {
    Random random(1);
    for (const Dims& strides : {Dims{0, 1}, Dims{1, 0}, Dims{0, 0}}) {
      Tensor in(DataType::Float32, {5, 70}, {}, strides);
      Tensor out(DataType::QAsymmU8, {5, 70}, {{0.25f}, {9}});
      random.fill_with_reals(in, -5, 60);
      require_exact_conversion(in, out, rounding::onnx);
    }
  }
}

}  // namespace qkern::test
