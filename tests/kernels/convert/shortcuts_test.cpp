// Some fast paths apply only to some inputs, which hard random ones seldom are.
#include <qkern/engine/tile.hpp>

#include "support/random.hpp"

namespace qkern::test::shortcuts_test {
namespace {

using enum DataType;

void require_exact(const Tensor& in, Tensor& out, Rounding rule) {
  INFO("from ", in.describe());
  std::vector<Bits> expected(in.size());
  for (std::size_t i = 0; i < in.size(); ++i) expected[i] = out.encoded(i, in.real(i), rule);
  require_bits(out, expected, [&](const Context& context) {
    if (in.spec().type <= BFloat16) return quantize(in.view(), out.view(), rule, context);
    if (out.spec().type == Float32) return dequantize(in.view(), out.view(), context);
    return requantize(in.view(), out.view(), rule, context);
  });
}

/// `kernel` on a tensor beyond the cache must repeat what it gives for one row, which the other tests cover.
template <class In, class Out, std::size_t CodesPerOut = 1, class Kernel>
void require_rows_alike(const std::vector<In>& row, std::size_t skipped, const Kernel& kernel) {
  const std::size_t rows = static_cast<std::size_t>(detail::cache_bytes() / 2) / row.size() + 1;
  std::vector<In> in;
  for (std::size_t r = 0; r < rows; ++r) in.insert(in.end(), row.begin(), row.end());
  std::vector<Out> expected(row.size() / CodesPerOut);
  std::vector<Out> out(skipped + rows * expected.size());
  REQUIRE(kernel(std::span(row), std::span(expected)).ok());
  REQUIRE(kernel(std::span<const In>(in), std::span(out).subspan(skipped)).ok());
  std::size_t wrong = 0;
  for (std::size_t r = 0; r < rows; ++r) {
    const Out* const actual = &out[skipped + r * expected.size()];
    wrong += std::memcmp(actual, expected.data(), expected.size() * sizeof(Out)) != 0 ? 1U : 0U;
  }
  CHECK_EQ(wrong, 0);
}

/// `n` zeros in `room`, of which the first starts a cache line.
template <class T>
std::span<T> from_a_line(std::vector<T>& room, std::size_t n) {
  room.resize(n + 64);
  return std::span(room).subspan((0 - reinterpret_cast<std::uintptr_t>(room.data())) % 64 / sizeof(T), n);
}

/// Transposes a matrix too large for the oracle, whose elements are hashes of their positions.
template <DataType Type, class Bits>
void require_transposed(std::size_t rows, std::size_t columns, std::size_t skipped) {
  std::vector<Bits> in_room;
  const std::span<Bits> in = from_a_line(in_room, rows * columns);
  std::vector<Bits> expected(skipped + in.size() + 64);
  Bits* const turned = expected.data() + skipped;
  Bits* element = in.data();
  for (std::size_t r = 0; r < rows; ++r) {
    for (std::size_t c = 0; c < columns; ++c) {
      *element++ = turned[c * rows + r] = static_cast<Bits>((r * columns + c) * 2654435761U >> 7);
    }
  }
  for (const Context& context : contexts()) {
    if (context.target == Target::Reference) continue;
    std::vector<Bits> out_room;
    const std::span<Bits> out = from_a_line(out_room, expected.size());
    REQUIRE(permute(view(std::as_bytes(std::span(in)), {Type, {rows, columns}}),
                    view(std::as_writable_bytes(std::span(out).subspan(skipped)), {Type, {columns, rows}}), {1, 0},
                    context)
                .ok());
    CHECK_EQ(std::memcmp(out.data(), expected.data(), out.size() * sizeof(Bits)), 0);
  }
}

}  // namespace

TEST_SUITE("shortcuts") {
  TEST_CASE("transposes that bypass the cache, into rows that start anywhere in a line") {
    require_transposed<QAsymmU8, std::uint8_t>(3136, 4096, 5);
    require_transposed<QAsymmU8, std::uint8_t>(3099, 4100, 0);
    require_transposed<Float32, std::uint32_t>(1539, 2051, 3);
    require_transposed<Float32, std::uint32_t>(1552, 1411, 3);
    require_transposed<Float16, std::uint16_t>(2080, 2049, 0);
  }

  TEST_CASE("transposes whose rows start on cache lines, and crowd the cache on either side") {
    for (const std::size_t skipped : {0U, 4U}) {
      for (const auto& [rows, columns] :
           {std::pair{64U, 64U}, {128U, 512U}, {2048U, 320U}, {512U, 1024U}, {192U, 300U}}) {
        require_transposed<QAsymmU8, std::uint8_t>(rows, columns, skipped);
        require_transposed<Float16, std::uint16_t>(rows, columns, skipped);
        require_transposed<Float32, std::uint32_t>(rows, columns, skipped);
      }
    }
  }

  TEST_CASE("a lone value beside a tie is noticed among easy ones") {
    for_trials(60, [](Random& random) {
      const Spec& spec = spec_of(random.pick(std::array{QAsymmU8, QAsymmS8, QAsymmS8, QAsymmS4, QAsymmU16, QSymmS16}));
      const auto any_code = [&] {
        return random.between(static_cast<Index>(spec.lowest), static_cast<Index>(spec.highest));
      };
      Parameters parameters{{}, {}, random.one_in(3) ? 1 : -1};
      const Index channels = random.between(2, 5);
      for (Index c = 0; c < (parameters.axis < 0 ? 1 : channels); ++c) {
        parameters.scales.push_back(random.uniform(0.01, 0.02));
        parameters.zero_points.push_back(static_cast<std::int32_t>(any_code()));
      }
      Tensor in(Float32, {2000, channels});
      Tensor out(spec.type, in.shape(), parameters);
      for (std::size_t i = 0; i < in.size(); i += 131) {
        const Affine affine = out.affine(i);
        const double tie = (static_cast<double>(any_code() - affine.zero_point) + 0.5) * double{affine.scale};
        const auto near = static_cast<Bits>(std::bit_cast<Bits>(static_cast<float>(tie)) + random.between(-2, 2));
        in.set_bits(i, random.one_in(8) ? std::bit_cast<Bits>(random.hard_real(spec, affine)) : near);
      }
      for (std::size_t i = 0; i < in.size(); ++i) {
        if (i % 131 != 0) in.set_bits(i, 0);
      }
      for (const Rounding rule : {rounding::onnx, rounding::armnn}) require_exact(in, out, rule);
    });
  }

  TEST_CASE("the rare scales whose split reciprocal would give a wrong code") {
    struct Case {
      DataType type;
      float scale;
      float value;
    };
    for (const Case& rare :
         {Case{QAsymmS8, 0x1.23fffep-6f, 0x1.ca87fep+0f}, Case{QAsymmU8, 0x1.b3fffcp-6f, 0x1.572dfcp+2f},
          Case{QSymmS16, 0x1.7473fep-6f, 0x1.a59702p+8f}, Case{QSymmS16, 0x1.e8e7fcp-6f, 0x1.8b8af8p+9f}}) {
      Tensor in(Float32, {256});
      Tensor out(rare.type, {256}, {{rare.scale}});
      for (std::size_t i = 0; i < in.size(); ++i) in.set_bits(i, std::bit_cast<Bits>(rare.value));
      require_exact(in, out, rounding::onnx);
    }
  }

  TEST_CASE("16-bit floats that go straight to codes, with or without one that a conversion fails on") {
    for_trials(80, [](Random& random) {
      const Spec& spec = spec_of(random.pick(std::array{QAsymmU8, QAsymmS8}));
      const float scale = random.one_in(3) ? random.pick(std::array{0x1p-5f, 0.75f, 6.0f}) : random.uniform(0.01, 2);
      const Index zero_point = random.between(static_cast<Index>(spec.lowest), static_cast<Index>(spec.highest));
      Tensor in(random.pick(std::array{BFloat16, Float16}), {random.between(1, 700)});
      Tensor out(spec.type, in.shape(), {{scale}, {static_cast<std::int32_t>(zero_point)}});
      const auto set = [&](std::size_t i, float value) { in.set_bits(i, in.encoded(i, value, rounding::onnx)); };
      for (std::size_t i = 0; i < in.size(); ++i) set(i, static_cast<float>(random.between(-600, 600)) / 2 * scale);
      if (random.one_in(2)) {
        constexpr float infinity = std::numeric_limits<float>::infinity();
        set(static_cast<std::size_t>(random.between(0, in.shape()[0] - 1)),
            random.pick(std::array{infinity, -infinity, std::numeric_limits<float>::quiet_NaN(), 0x1p40f}));
      }
      require_exact(in, out, random.one_in(4) ? random.pick(presets) : rounding::onnx);
    });
  }

  TEST_CASE("blocks that hold whole vectors") {
    for_trials(40, [](Random& random) {
      const DataType type = random.pick(std::array{QAsymmS4, QAsymmU8, QAsymmU2, QAsymmS16, Float4E2M1});
      const Shape shape{random.between(1, 4), 32 * random.between(1, 40)};
      Parameters parameters;
      while (parameters.axis != 1 || parameters.block_size != 32) parameters = random.any_parameters(type, shape);
      parameters.block_size *= random.between(1, 3);
      const auto count = static_cast<std::size_t>(TensorInfo{.shape = parameters.grid(shape)}.element_count());
      parameters.scales.resize(count);
      if (!parameters.scale_bits.empty()) parameters.scale_bits.resize(count);
      if (!parameters.zero_points.empty()) parameters.zero_points.resize(count);
      Tensor reals = random.tensor(Float32, shape);
      Tensor codes = random.tensor(type, shape, parameters);
      random.fill_for(reals, codes);
      require_exact(reals, codes, random.pick(presets));
      require_exact(codes, reals, rounding::onnx);
    });
  }

  TEST_CASE("each block's own scale applies where ties and extreme scales are few") {
    for_trials(40, [](Random& random) {
      const Spec& spec = spec_of(random.pick(std::array{QAsymmS4, QAsymmU8, QAsymmS8, QAsymmU2}));
      const auto lowest = static_cast<Index>(spec.lowest);
      const auto highest = static_cast<Index>(spec.highest);
      Parameters parameters{{}, {}, 0, 16 * random.between(1, 4)};
      const Index blocks = random.between(1, 200);
      for (Index b = 0; b < blocks; ++b) {
        const float magnitude = random.one_in(40) ? random.pick(std::array{0x1p-130f, 0x1p110f}) : 1;
        parameters.scales.push_back(random.uniform(0.5, 8) * magnitude);
        parameters.zero_points.push_back(static_cast<std::int32_t>(random.between(lowest, highest)));
      }
      Tensor in(Float32, {blocks * parameters.block_size});
      Tensor out(spec.type, in.shape(), parameters);
      for (std::size_t i = 0; i < in.size(); ++i) {
        const Affine affine = out.affine(i);
        const auto easy = static_cast<float>(random.between(lowest - 1, highest + 1) - affine.zero_point);
        in.set_bits(i, std::bit_cast<Bits>(random.one_in(300) ? random.hard_real(spec, affine) : easy * affine.scale));
      }
      require_exact(in, out, random.pick(presets));
    });
  }

  TEST_CASE("column-major to row-major and back, in several patches") {
    for_trials(12, [](Random& random) {
      const Shape shape = random.pick(std::array{Shape{70, 530}, Shape{530, 70}, Shape{3, 11000}, Shape{2100, 5}});
      const DataType type = random.pick(std::array{QAsymmS8, QAsymmS8, QSymmS16, QAsymmU4});
      const Dims column_major{1, shape[0] + random.below(2)};
      const bool turns_reals = random.one_in(2);
      Tensor reals(Float32, shape, {}, turns_reals ? column_major : Dims{});
      Tensor codes(type, shape, random.any_parameters(type, shape), turns_reals ? Dims{} : column_major);
      random.fill_for(reals, codes);
      require_exact(reals, codes, random.pick(presets));
      require_exact(codes, reals, rounding::onnx);
    });
  }

  TEST_CASE("several short axes in any order and with gaps, in several patches") {
    for_trials(16, [](Random& random) {
      const Shape shape =
          random.pick(std::array{Shape{3, 70, 150}, Shape{150, 70, 3}, Shape{4, 40, 12, 17}, Shape{70, 50, 3, 3}});
      const auto any_strides = [&] {
        Dims strides = shape;
        Index stride = 1;
        for (const Index axis : random.order(shape.rank())) {
          strides[static_cast<int>(axis)] = stride;
          stride *= shape[static_cast<int>(axis)] + (random.one_in(4) ? 1 : 0);
        }
        return strides;
      };
      const DataType type = random.pick(std::array{QAsymmS8, QAsymmS8, QSymmS16, QAsymmU4});
      Tensor reals(Float32, shape, {}, any_strides());
      Tensor codes(type, shape, random.any_parameters(type, shape), any_strides());
      random.fill_for(reals, codes);
      require_exact(reals, codes, random.pick(presets));
      require_exact(codes, reals, rounding::onnx);
    });
  }

  TEST_CASE("8 bits to 8 bits, on a ramp or off it") {
    for_trials(60, [](Random& random) {
      const std::array types = {QAsymmU8, QAsymmS8, QAsymmU8, QAsymmS8, Float8E4M3FN};
      const auto tensor = [&](const Shape& shape, float scale) {
        const Spec& spec = spec_of(random.pick(types));
        const Index zero_point = spec.quantized() ? random.between(0, 255) + static_cast<Index>(spec.lowest) : 0;
        return Tensor(spec.type, shape, {{scale}, {static_cast<std::int32_t>(zero_point)}});
      };
      const Shape shape{random.between(2048, 2200)};
      const float scale = random.scale();
      Tensor in = tensor(shape, scale);
      Tensor out = tensor(shape, random.one_in(3)   ? 2 * scale
                                 : random.one_in(4) ? random.hard_scale()
                                                    : scale * random.uniform(0.3, 3));
      random.fill_with_bits(in);
      require_exact(in, out, random.pick(std::array{rounding::onnx, rounding::armnn, rounding::pytorch}));
    });
  }

  TEST_CASE("tensors beyond the cache") {
    Random random(1);
    const Quantization model{0.03f, 3};
    std::vector<std::int8_t> codes(4099);
    for (std::int8_t& code : codes) code = static_cast<std::int8_t>(random.bits());
    const std::vector<float> scales = random.floats(4099, 0.01f, 0.05f);
    for (const std::size_t skipped : {0U, 1U}) {  // Only an aligned output can be streamed.
      require_rows_alike<float, std::int8_t>(random.floats(4099, -4, 4), skipped, [&](auto in, auto out) {
        return quantize(view<Float32>(in, {in.size()}), view<QAsymmS8>(out, {in.size()}, model));
      });
      require_rows_alike<float, std::uint16_t>(random.floats(4099, -4, 4), skipped, [&](auto in, auto out) {
        return cast(view<Float32>(in, {in.size()}), view<BFloat16>(out, {in.size()}));
      });
      require_rows_alike<float, std::int8_t>(random.floats(4099, -8, 8), skipped, [&](auto in, auto out) {
        const Quantization narrow{.has_axis = true, .axis = 1, .scales = scales, .is_narrow = true};
        const Shape shape{in.size() / scales.size(), scales.size()};
        return quantize(view<Float32>(in, shape), view<QSymmS8>(out, shape, narrow));
      });
      require_rows_alike<float, std::uint8_t, 2>(random.floats(4100, -4, 4), skipped, [&](auto in, auto out) {
        return quantize(view<Float32>(in, {in.size()}), view<QAsymmS4>(out, {in.size()}, {0.45f, 1}));
      });
      require_rows_alike<float, std::uint8_t, 4>(random.floats(4100, -4, 4), skipped, [&](auto in, auto out) {
        return quantize(view<Float32>(in, {in.size()}), view<QAsymmU2>(out, {in.size()}, {1.7f, 1}));
      });
      require_rows_alike<std::int8_t, float>(codes, skipped, [&](auto in, auto out) {
        return dequantize(view<QAsymmS8>(in, {in.size()}, model), view<Float32>(out, {in.size()}));
      });
    }
  }

  TEST_CASE("one bad scale or zero point is found among many") {
    for (const std::size_t place : {0U, 63U, 64U, 200U, 255U, 299U}) {
      const std::vector<float> reals(300);
      std::vector<std::int8_t> codes(300);
      std::vector<float> scales(300, 0x1p-149f);
      std::vector<std::int32_t> zero_points(300, -128);
      const auto refusal = [&]() -> std::string {
        return quantize(view<Float32>(reals, {300}), view<QAsymmS8>(codes, {300}, per_axis(0, scales, zero_points)))
            .message();
      };
      CHECK_EQ(refusal(), "");
      scales[place] = -HUGE_VALF;
      CHECK_NE(refusal().find("scales[" + std::to_string(place) + "] must be finite"), std::string::npos);
      zero_points[place] = 128;
      CHECK_NE(refusal().find("zero point 128"), std::string::npos);
    }
  }

  TEST_CASE("a small call is refused or done exactly as the reference does it, whichever argument is changed") {
    const std::array scales = {0.5f, 2.0f};
    int refusals = 0;
    for_trials(600, [&](Random& random) {
      alignas(4) std::array<std::byte, 1024> start{};
      for (std::byte& byte : start)
        byte = static_cast<std::byte>(random.below(64));  // Floats made of these are finite.
      std::array<TensorInfo, 2> infos = {{{DataType::Float32, {2, 32}}, {DataType::QSymmS16, {2, 32}, {0x1p-40f, 3}}}};
      const bool casts = random.one_in(3);
      if (casts) infos[1] = {random.pick(std::array{Float16, BFloat16, Float8E4M3FN}), {2, 32}};
      std::array<std::size_t, 2> offsets = {0, 512};
      std::array<std::size_t, 2> sizes = {256, 128};

      const auto side = static_cast<std::size_t>(random.below(2));
      TensorInfo& info = infos[side];
      switch (random.below(14)) {
        case 0: info.shape = random.pick(std::array<Shape, 5>{{{64}, {32, 2}, {2, 31}, {-2, -32}, {2, 32, 1}}}); break;
        case 1: infos[0].shape = infos[1].shape = {Index{1} << 32, Index{1} << 32, 2}; break;
        case 2: info.strides = {random.pick(std::array{0, 1, 32}), 1}; break;
        case 3: info.quantization.scale = random.pick(std::array{0.0f, -1.0f, 1e-40f, 2.0f, HUGE_VALF, NAN}); break;
        case 4: info.quantization.zero_point = random.pick(std::array{-32769, 1, 32768}); break;
        case 5: info.quantization = random.one_in(2) ? Quantization{} : per_axis(0, scales); break;
        case 6: info.quantization.scales = scales; break;
        case 7: info.quantization.block_size = 4; break;
        case 8: info.quantization.is_narrow = true; break;
        case 9: info.quantization.scale_type = random.one_in(2) ? DataType::BFloat16 : DataType::Boolean; break;
        case 10: info.type = random.one_in(4) ? DataType::User0 : random.type(); break;
        case 11: --sizes[side]; break;
        case 12: offsets[side] = random.pick(std::array<std::size_t, 6>{0, 1, 254, 256, 388, 513}); break;
        default: break;
      }

      const bool encodes = random.one_in(2);
      const auto outcome = [&](Target target) {
        alignas(4) std::array<std::byte, 1024> memory = start;
        const AnyView reals{std::span(memory).subspan(offsets[0], sizes[0]), infos[0]};
        const AnyView codes{std::span(memory).subspan(offsets[1], sizes[1]), infos[1]};
        const Context context{.target = target};
        const Status status = casts     ? cast(encodes ? reals : codes, encodes ? codes : reals, context)
                              : encodes ? quantize(reals, codes, context)
                                        : dequantize(codes, reals, context);
        return std::pair(std::string(status.message()), memory);
      };
      const auto expected = outcome(Target::Reference);
      const auto actual = outcome(Target::Auto);
      REQUIRE_EQ(actual.first, expected.first);
      REQUIRE(actual.second == expected.second);
      refusals += expected.first.empty() ? 0 : 1;
    });
    CHECK_GT(refusals, 0);
  }
}

}  // namespace qkern::test::shortcuts_test
