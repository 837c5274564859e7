// Faults that users have reported against inference runtimes, each with the right value.
#include "support/random.hpp"

namespace qkern::test {
namespace {

using Codes = std::vector<std::int8_t>;
using Floats = std::vector<float>;

void check_quantize(const Floats& x, const Quantization& q, const Codes& expected, Rounding rule = rounding::onnx) {
  Codes codes(x.size());
  const auto in = view<DataType::Float32>(x, {x.size()});
  on_every_target(
      [&](const Context& c) { return quantize(in, view<DataType::QAsymmS8>(codes, {x.size()}, q), rule, c); },
      [&] { CHECK_EQ(std::exchange(codes, Codes(x.size(), 99)), expected); });
}

/// Checks the floats that `kernel(out, context)` writes.
template <class Kernel>
void check_floats(const Shape& shape, const Floats& expected, float tolerance, const Kernel& kernel) {
  Tensor out(DataType::Float32, shape);
  require_close(out, {expected.begin(), expected.end()}, std::vector<double>(expected.size(), tolerance),
                [&](const Context& c) { return kernel(out.view(), c); });
}

void check_pad(const Codes& x, const Quantization& q, const Pad& by, const Codes& expected) {
  Codes y(expected.size());
  const auto in = view<DataType::QAsymmS8>(x, {x.size()}, q);
  on_every_target([&](const Context& c) { return pad(in, view<DataType::QAsymmS8>(y, {y.size()}, q), by, c); },
                  [&] { CHECK_EQ(std::exchange(y, Codes(expected.size(), 99)), expected); });
}

}  // namespace

TEST_SUITE("edge_cases") {
  TEST_CASE("the vector body and the tail round alike") {
    check_quantize(Floats(67, 1.25f), {0.5f, 0}, Codes(67, 2));
    check_quantize(Floats(67, 1.25f), {0.5f, 1}, Codes(67, 3));
  }

  TEST_CASE("Armv7 does not truncate") { check_quantize({0.9f, -0.9f, 1.4f}, {0.5f}, {2, -2, 3}); }

  TEST_CASE("values are clamped before they are converted") {
    check_quantize({std::nanf(""), HUGE_VALF, -HUGE_VALF, 3e9f}, {0.1f, 7}, {7, 127, -128, 127});
  }

  TEST_CASE("a reciprocal stands in for division only when asked") {
    check_quantize({1.55f}, {0.1f}, {15});
    check_quantize({1.55f}, {0.1f}, {16}, rounding::pytorch);
  }

  TEST_CASE("a scale whose reciprocal overflows") {
    for (const Rounding rule : presets) check_quantize({1e-37f, 0, -4e-38f}, {7.87402e-40f}, {127, 0, -51}, rule);
    const Floats x = {2e-37f, -5e-38f};
    const Quantization chosen =
        *choose_quantization(view<DataType::Float32>(x, {2}), DataType::QAsymmS8, calibration::onnx.symmetric());
    for (const Rounding rule : {rounding::pytorch, rounding::xnnpack}) check_quantize(x, chosen, {127, -32}, rule);
  }

  TEST_CASE("the quotient has the precision of the scale") {
    const Floats x = {exact_f16_value(nearest_half(2.05, 10))};
    check_quantize(x, {.scale = 0.02f, .scale_type = DataType::Float16}, {102});
    check_quantize(x, {.scale = exact_f16_value(nearest_half(0.02, 10))}, {103});
  }

  TEST_CASE("negative and zero scales") {
    const Codes three = {3};
    for (const float scale : {-0.5f, 0.0f}) {
      check_floats({1}, {3 * scale}, 0, [&](const AnyView& out, const Context& c) {
        return dequantize(view<DataType::QAsymmS8>(three, {1}, {scale}), out, c);
      });
    }
    const std::array scales = {-0.5f, 0.0f, -0.0f};
    const std::array<std::int32_t, 3> zero_points = {1, 7, -9};
    for (const Rounding rule : presets) {
      check_quantize({1.5f, 1.5f, HUGE_VALF}, per_axis(0, scales, zero_points), {-2, 7, -9}, rule);
    }
    CHECK_EQ(codes_where<DataType::QAsymmS8>(Is::Above, 1, {-0.5f}), CodeRange{-128, -3});
    CHECK_EQ(*codes_where(DataType::QAsymmS8, Is::AtMost, 1, {-0.5f}), CodeRange{-2, 127});
    CHECK(codes_where(DataType::QAsymmS8, Is::Above, 0, {0.0f})->empty());
  }

  TEST_CASE("fixed point reads negative scales, and writes the zero point for a scale of 0") {
    const Codes x = {5, -6, 10, -10, 5, -6, 10, -10};
    const std::array scales = {4.0f, 0.0f};
    const std::array<std::int32_t, 2> zero_points = {0, 3};
    Codes y(8);
    const auto out = [&] { return view<DataType::QAsymmS8>(y, {2, 4}, per_axis(0, scales, zero_points)); };
    const auto in = view<DataType::QAsymmS8>(x, {2, 4}, {-1.0f});
    on_every_target([&](const Context& c) { return requantize(in, out(), rounding::tflite_reference, c); },
                    [&] { CHECK_EQ(std::exchange(y, Codes(8, 99)), Codes{-1, 2, -3, 3, 3, 3, 3, 3}); });
  }

  TEST_CASE("a narrow range is kept by whatever encodes with it") {
    const Floats x = {-1000, -127.5f, 127};
    const Affine chosen = *choose_quantization(-127, 127, DataType::QAsymmS8, calibration::onnx.symmetric().narrow());
    check_quantize(x, chosen, {-127, -127, 127});
    CHECK_EQ(Codec<DataType::QAsymmS8>::encode(-1000, chosen), -127);
    const Codes lowest(3000, -128);
    Codes y(lowest.size());
    const auto in = view<DataType::QAsymmS8>(lowest, {lowest.size()}, {1.0f});
    const auto out = [&] { return view<DataType::QAsymmS8>(y, {y.size()}, chosen); };
    const auto verify = [&] { CHECK(std::exchange(y, Codes(y.size())) == Codes(lowest.size(), -127)); };
    for (const Rounding rule : {rounding::onnx, rounding::xnnpack}) {
      on_every_target([&](const Context& c) { return requantize(in, out(), rule, c); }, verify);
    }
    on_every_target([&](const Context& c) { return pad(in, out(), {}, c); }, verify);
  }

  TEST_CASE("PyTorch saturates e4m3fn, and no other 8-bit float") {
    const Floats x = {470, -HUGE_VALF};
    const auto check = [&](DataType type, const std::vector<Bits>& expected) {
      Tensor out(type, {2});
      require_bits(out, expected, [&](const Context& c) {
        return cast(view<DataType::Float32>(x, {2}), out.view(), rounding::pytorch, c);
      });
    };
    check(DataType::Float8E4M3FN, {0x7e, 0xfe});
    check(DataType::Float8E4M3FNUZ, {0x80, 0x80});
    check(DataType::Float8E5M2, {0x5f, 0xfc});
  }

  TEST_CASE("a crop past the end goes on into the border") {
    check_pad({1, 2, 3}, {}, {.before = {-4}, .after = {2}, .fill = Fill::stored(-1)}, {-1});
    check_pad({1, 2, 3}, {}, {.before = {3}, .after = {-4}, .fill = Fill::stored(-1)}, {-1, -1});
  }

  TEST_CASE("borders hold the zero point") {
    check_pad({-99, -98}, {.zero_point = -100}, {.before = {1}, .after = {1}}, {-100, -99, -98, -100});
  }

  TEST_CASE("a reflection wider than the axis") {
    check_pad({4, 7, 9}, {}, {.before = {5}, .mode = PadMode::Reflect}, {7, 4, 7, 9, 7, 4, 7, 9});
  }

  TEST_CASE("a negative quantization axis") {
    const Codes codes = {1, 2, 3, 4, 5, 6, 7, 8};
    const std::array scales = {1.0f, 10.0f};
    const auto in = view<DataType::QSymmS8>(codes, {2, 2, 2}, per_axis(-1, scales));
    check_floats({2, 2, 2}, {1, 20, 3, 40, 5, 60, 7, 80}, 0,
                 [&](const AnyView& out, const Context& c) { return dequantize(in, out, c); });
  }

  TEST_CASE("an order is not its inverse, and scales follow their axis") {
    Codes x(24);
    std::iota(x.begin(), x.end(), std::int8_t{0});
    const std::array scales = {1.0f, 10.0f};
    const auto in = view<DataType::QSymmS8>(x, {2, 3, 4}, per_axis(0, scales));
    const Result<TensorInfo> info = output_info(in.info(), Permute{1, 2, 0});
    REQUIRE(info.ok());
    CHECK_EQ(info->shape, Shape{3, 4, 2});
    CHECK_EQ(info->quantization.axis, 2);
    Codes y(24);
    on_every_target([&](const Context& c) { return permute(in, view(y, *info), {1, 2, 0}, c); },
                    [&] { CHECK_EQ(Codes(y.begin(), y.begin() + 4), Codes{0, 12, 1, 13}); });
  }

  TEST_CASE("packed codes: an odd length, and a row that starts mid-byte with a short last block") {
    const auto check = [](const Floats& x, const Shape& shape, const Quantization& q,
                          const std::vector<std::uint8_t>& expected) {
      std::vector<std::uint8_t> bytes(3, 0xff);
      const auto in = view<DataType::Float32>(x, shape);
      on_every_target([&](const Context& c) { return quantize(in, view<DataType::QAsymmS4>(bytes, shape, q), c); },
                      [&] { CHECK_EQ(std::exchange(bytes, std::vector<std::uint8_t>(3, 0xff)), expected); });
    };
    check({1, -2, 3, -8, 7}, {5}, {.scale = 1}, {0xe1, 0x83, 0x07});
    const std::array scales = {1.0f, 2.0f, 1.0f, 4.0f};
    check({1, -2, 6, -4, 5, -40}, {2, 3}, per_block(1, 2, scales), {0xe1, 0xc3, 0x85});
  }

  TEST_CASE("a subnormal keeps its sign in fp4, even where vectors flush it") {
    const Floats x = {-1e-40f, -0.0f};
    Tensor out(DataType::Float4E2M1, {2});
    require_bits(out, {0x8, 0x0}, [&](const Context& c) {
      return quantize(view<DataType::Float32>(x, {2}), out.view(), rounding::pytorch, c);
    });
  }

  TEST_CASE("strides are honoured") {
    const Codes channels_last = {1, 2, 3, 4};
    const std::array scales = {1.0f, 10.0f};
    const auto in =
        view<DataType::QSymmS8>(channels_last, {1, 2, 1, 2}, per_axis(1, scales)).with_strides({4, 1, 4, 2});
    check_floats({1, 2, 1, 2}, {1, 3, 20, 40}, 0,
                 [&](const AnyView& out, const Context& c) { return dequantize(in, out, c); });
  }

  TEST_CASE("the last row needs no stride padding") {
    Tensor frame(DataType::QAsymmU8, {480, 864}, {}, {896, 1});
    REQUIRE_EQ(frame.view().buffer().size(), 430048);
    check_floats({480, 864}, Floats(frame.size(), frame.real(0)), 0,
                 [&](const AnyView& out, const Context& c) { return dequantize(frame.view(), out, c); });
  }

  TEST_CASE("an even LRN window") {
    const Floats x = {1, 2, 3, 4};
    const auto with = [&](const LocalResponseNorm& norm) {
      return [&x, norm](const AnyView& out, const Context& c) {
        return local_response_norm(view<DataType::Float32>(x, {1, 4}), out, norm, c);
      };
    };
    check_floats({1, 4}, {0.285714f, 2 / 7.5f, 3 / 13.5f, 4 / 9.0f}, 1e-6f, with(LocalResponseNorm::onnx(2, 1, 1, 1)));
    check_floats({1, 4}, {0.666667f, 2 / 3.5f, 3 / 7.5f, 4 / 13.5f}, 1e-6f,
                 with(LocalResponseNorm::pytorch(2, 1, 1, 1)));
  }

  TEST_CASE("the variance does not cancel") {
    const Floats x = {30000, 30001, 30002};
    check_floats({3}, {-1.224736f, 0, 1.224736f}, 1e-6f, [&](const AnyView& out, const Context& c) {
      return layer_norm(view<DataType::Float32>(x, {3}), out, {}, c);
    });
  }

  TEST_CASE("f16 sums do not overflow") {
    Tensor in(DataType::Float16, {8});
    Tensor out(DataType::Float16, {8});
    for (std::size_t i = 0; i < 8; ++i) in.set_bits(i, in.encoded(i, i % 2 == 0 ? 300.0f : -300.0f));
    require_bits(out, {0x3c00, 0xbc00, 0x3c00, 0xbc00, 0x3c00, 0xbc00, 0x3c00, 0xbc00},
                 [&](const Context& c) { return layer_norm(in.view(), out.view(), {}, c); });
  }

  TEST_CASE("a border colour is a real value, not a code") {
    check_pad({}, {1.0f / 255, -128}, {.before = {1}, .fill = Fill::real(114.0 / 255)}, {-14});
  }
}

}  // namespace qkern::test
