#include "support/camera.hpp"
#include "support/crc32.hpp"
#include "support/exact_resize.hpp"

#include <qkern/kernels/resize/filter.hpp>

namespace qkern::test {
namespace {

struct StoredCase {
  Resampling rules;
  Interpolation interpolation;
  Shape shape;
  Index height, width;
  bool has_alpha;
  std::uint32_t crc;
};

std::vector<StoredCase> stored_cases() {
  using namespace resampling;
  using enum Interpolation;
  return {
#include "kernels/resize/stored_cases.inl"
  };
}

Shape resized_shape(Index height, Index width, const Resize& how) {
  return output_info({DataType::QAsymmU8, {height, width, 3}}, how)->shape;
}

}  // namespace

TEST_SUITE("resize") {
  TEST_CASE("the presets give their libraries' bytes") {
    for (const StoredCase& stored : stored_cases()) {
      Tensor in(DataType::QAsymmU8, stored.shape);
      for (std::uint32_t i = 0; i < in.size(); ++i) in.set_bits(i, i * i * 2654435761U >> 24);
      const Tensor out(DataType::QAsymmU8, {stored.height, stored.width, stored.shape[2]});
      const Resize how{.width = stored.width,
                       .height = stored.height,
                       .interpolation = stored.interpolation,
                       .resampling = stored.rules,
                       .has_alpha = stored.has_alpha};
      INFO(in.describe(), " to ", out.describe());
      on_every_target([&](const Context& context) { return resize(in.view(), out.view(), how, context); },
                      [&] { REQUIRE_EQ(crc32(out.view().buffer()), stored.crc); });
    }
  }

  TEST_CASE("every target gives the reference's bytes, for any rules, type and layout") {
    for_trials(250, [](Random& random) {
      const DataType type = weighted_type(random);
      const auto [from, to] = resized_frames(random, 6);
      Resize how = random_resize(random, to);
      how.has_alpha = type == DataType::QAsymmU8 && (from.channels == 2 || from.channels == 4) && random.one_in(2);
      Tensor in = input_frame(random, type, from);
      if (!in.spec().quantized()) random.fill_with_reals(in, -3, 5);
      Tensor out = frame_tensor(random, type, to);
      require_same_on_all_targets(out, [&](const Context& c) { return resize(in.view(), out.view(), how, c); });
    });
  }

  TEST_CASE("nearest copies the bits of any type") {
    for_trials(60, [](Random& random) {
      const DataType type = unpacked_type(random);
      const auto [from, to] = resized_frames(random, 5);
      const Resize nearest{to.width, to.height, Interpolation::Nearest, true};
      const Tensor in = input_frame(random, type, from);
      Tensor out = frame_tensor(random, type, to);
      const auto picks = [](Index source, Index n) {  // Pillow adds up its steps.
        std::vector<Index> picked;
        const double step = double(source) / double(n);
        for (double at = step / 2; std::ssize(picked) < n; at += step) picked.push_back(Index(at));
        return picked;
      };
      const std::vector<Index> rows = picks(from.height, to.height);
      const std::vector<Index> columns = picks(from.width, to.width);
      require_bits(out, to.map([&](PixelPlace at) {
        return in.bits(from.position(at.image, rows[std::size_t(at.y)], columns[std::size_t(at.x)], at.channel));
      }),
                   [&](const Context& context) { return resize(in.view(), out.view(), nearest, context); });
    });
  }

  TEST_CASE("Pillow's sum of steps is the same when most of it is skipped") {
    for_trials(100, [](Random& random) {
      const Index out = random.between(1, 30000);
      const Index in =
          random.one_in(2) ? random.between(1, 60000) : out / std::gcd(out, Index{60}) * 2 * random.between(1, 9);
      const detail::ResizeAxis axis(in, out, resampling::pillow);
      const double step = double(in) / double(out);
      double at = step / 2;
      for (Index i = 0, next = 0; i < out; ++i, at += step) {
        if (i < next) continue;
        REQUIRE_EQ(detail::NearestPicker(axis)(i), Index(at));
        next = i + random.between(1, 200);
      }
    });
  }

  TEST_CASE("torchvision's number of bits is the most at which every weight fits 16") {
    for_trials(1500, [](Random& random) {
      Resampling rules = resampling::torchvision;
      rules.cubic_a = random.pick(std::array{-0.5f, -0.75f, -1.0f, 0.0f});
      const Index out = random.between(3, 40);
      const Index in = std::lround(static_cast<float>(out) * std::exp2(random.uniform(-1, 5)));
      const detail::Filter filter({in, out, rules}, random.one_in(2) ? Interpolation::Bicubic : Interpolation::Bilinear,
                                  false);
      double largest = 0;
      for (Index i = 0; i < out; ++i) {
        const detail::Taps taps = filter.taps(i);
        const double total = filter.total(taps);
        for (Index k = 0; k < taps.count; ++k) largest = std::max(largest, filter.raw_weight(taps, k) / total);
      }
      INFO("from ", in, " to ", out);
      const int bits = filter.bits_for_short_weights();
      REQUIRE_LT(std::ldexp(largest, bits), 32767.5);
      REQUIRE_GE(std::ldexp(largest, bits + 1), 32767.5);
    });
  }

  TEST_CASE("what is weighted in f32 keeps its bound") {
    for_trials(80, [](Random& random) {
      const DataType type = weighted_type(random);
      const auto [from, to] = resized_frames(random, 5);
      Resize how{to.width, to.height,
                 random.pick(std::array{Interpolation::Bilinear, Interpolation::Bicubic, Interpolation::Lanczos}), true,
                 resampling::plain};
      how.resampling.antialias = random.one_in(2);
      how.resampling.excludes_outside = random.one_in(2);
      Tensor in = input_frame(random, type, from);
      if (!in.spec().quantized()) random.fill_with_reals(in, -3, 5);
      Tensor out = frame_tensor(random, type, to);
      const ExactResize exact = exact_resize(in, from, to, how);
      require_close(out, exact.values, exact.bounds,
                    [&](const Context& c) { return resize(in.view(), out.view(), how, c); });
    });
  }

  TEST_CASE("NaNs of any sign and payload, and infinities that cancel, give the one quiet NaN") {
    const Resize how{5, 3};
    for (const auto& [type, infinity, quiet_nan] : {std::tuple(DataType::Float32, 0x7f80'0000U, 0x7fc0'0000U),
                                                    {DataType::Float16, 0x7c00, 0x7e00},
                                                    {DataType::BFloat16, 0x7f80, 0x7fc0}}) {
      for (const Bits payloads : {1U, 61U}) {
        Tensor in(type, {payloads == 1 ? 9 : 3000, 40, 1});
        const Bits sign = Bits{1} << (in.spec().bits - 1);
        for (Bits i = 0; i < in.size(); ++i) in.set_bits(i, infinity | i % payloads | (i % 2 == 0 ? sign : 0));
        Tensor out(type, {3, 5, 1});
        require_bits(out, std::vector<Bits>(out.size(), quiet_nan),
                     [&](const Context& c) { return resize(in.view(), out.view(), how, c); });
      }
    }
  }

  TEST_CASE("signed codes resize as their levels do") {
    for_trials(20, [](Random& random) {
      const auto [from, to] = resized_frames(random, 4);
      const Resize how{to.width, to.height, Interpolation::Bilinear, true,
                       random.one_in(2) ? resampling::pillow : resampling::opencv};
      const Tensor levels = frame_tensor(random, DataType::QAsymmU8, from);
      Tensor codes(DataType::QAsymmS8, from.shape());
      for (std::size_t i = 0; i < codes.size(); ++i) codes.set_bits(i, levels.bits(i) ^ 0x80);
      const Tensor resized(DataType::QAsymmU8, to.shape());
      REQUIRE(resize(levels.view(), resized.view(), how).ok());
      Tensor out(DataType::QAsymmS8, to.shape());
      require_bits(out, to.map([&](PixelPlace at) { return resized.bits(to.position(at)) ^ 0x80; }),
                   [&](const Context& context) { return resize(codes.view(), out.view(), how, context); });
    });
  }

  TEST_CASE("a picture that is too large for the stack goes in strips, or to the reference") {
    Random random(1);
    for (const auto& [from, to] : {std::pair(Frames{1, 40, 2100, 3}, Frames{1, 9, 700, 3}),
                                   {{1, 3, 30000, 1}, {1, 2, 3, 1}},
                                   {{1, 9000, 2, 2}, {1, 2, 3, 2}}}) {
      const Tensor in = input_frame(random, DataType::QAsymmU8, from);
      Tensor out = frame_tensor(random, DataType::QAsymmU8, to);
      const Resize how{to.width, to.height, Interpolation::Bicubic};
      require_same_on_all_targets(out, [&](const Context& c) { return resize(in.view(), out.view(), how, c); });
    }
  }

  TEST_CASE("filters of hundreds of taps give the reference's bytes") {
    Random random(2);
    for (const DataType type : {DataType::QAsymmU8, DataType::Float16}) {
      for (const auto& [from, to] : {std::pair(Frames{1, 900, 20, 3}, Frames{1, 2, 9, 3}),
                                     {{1, 9000, 5, 1}, {1, 37, 2, 1}},
                                     {{1, 7, 1100, 3}, {1, 5, 3, 3}},
                                     {{1, 300, 410, 2}, {1, 1, 2, 2}}}) {
        Tensor in = input_frame(random, type, from);
        if (!in.spec().quantized()) random.fill_with_reals(in, -3, 5);
        Tensor out = frame_tensor(random, type, to);
        const Resize how{to.width, to.height, Interpolation::Bicubic, true};
        require_same_on_all_targets(out, [&](const Context& c) { return resize(in.view(), out.view(), how, c); });
      }
    }
  }

  TEST_CASE("a flat image stays flat where a repeated edge gathers a negative lobe") {
    const std::vector<std::uint8_t> flat(1000, 200);
    Resize how{.width = 11, .height = 1, .interpolation = Interpolation::Bicubic, .is_channels_last = true};
    how.resampling = resampling::torchvision;
    how.resampling.excludes_outside = false;
    how.resampling.coordinates = CoordinateMode::CropAndResize;
    for (int thousandths = 800; thousandths <= 1000; ++thousandths) {
      how.roi = {0.3f, 0, static_cast<float>(thousandths) / 1000, 1};
      std::vector<std::uint8_t> out(11);
      on_every_target(
          [&](const Context& c) {
            return resize(view<DataType::QAsymmU8>(flat, {1, 1000, 1}), view<DataType::QAsymmU8>(out, {1, 11, 1}), how,
                          c);
          },
          [&] { REQUIRE_EQ(std::ranges::count(out, 200), 11); });
    }
  }

  TEST_CASE("RGBX is sampled where it lies") {
    for_trials(20, [](Random& random) {
      const Index width = random.between(1, 90);
      const Index height = random.between(1, 6);
      std::vector<std::uint8_t> rgbx(std::size_t(4 * width * height - 1));
      for (std::uint8_t& level : rgbx) level = std::uint8_t(random.between(0, 255));
      const auto in = view<DataType::QAsymmU8>(rgbx, {height, width, 3}).with_strides({4 * width, 4, 1});
      const Resize how{random.between(1, 90), 3, random.one_in(3) ? Interpolation::Nearest : Interpolation::Bilinear,
                       true, resampling::opencv};
      Tensor out(DataType::QAsymmU8, {3, how.width, 3});
      require_same_on_all_targets(out, [&](const Context& c) { return resize(in, out.view(), how, c); });
    });
  }

  TEST_CASE("RGBX is filtered where it lies, by a call and by a plan") {
    for_trials(30, [](Random& random) {
      const Index width = random.between(1, random.one_in(3) ? 400 : 70);
      const Index height = random.between(1, 40);
      std::vector<std::uint8_t> rgbx(std::size_t(4 * width * height - 1));
      for (std::uint8_t& level : rgbx) level = std::uint8_t(random.between(0, 255));
      const auto in = view<DataType::QAsymmU8>(rgbx, {height, width, 3}).with_strides({4 * width, 4, 1});
      const Resize how{random.between(1, 90), random.between(1, 20), Interpolation::Bicubic, true,
                       random.one_in(2) ? resampling::pillow : resampling::torchvision};
      Tensor out(DataType::QAsymmU8, {how.height, how.width, 3});
      require_same_on_all_targets(out, [&](const Context& c) { return resize(in, out.view(), how, c); });
      require_same_on_all_targets(out, [&](const Context& c) {
        return (Pipeline(in.info()) << how << Permute{0, 1, 2}).plan(c, Fusion::Always)->run(in, out.view());
      });
    });
  }

  TEST_CASE("sizes by edges and by scales") {
    constexpr EdgeRounding transformers = EdgeRounding::Transformers;
    CHECK(resized_shape(1080, 1920, {.shortest_edge = 800, .longest_edge = 1333, .edge_rounding = transformers}) ==
          Shape{750, 1333, 3});
    CHECK(resized_shape(427, 640, {.longest_edge = 100, .edge_rounding = transformers}) == Shape{67, 100, 3});
    CHECK(resized_shape(1080, 1920, {.shortest_edge = 256}) == Shape{256, 455, 3});
    CHECK(resized_shape(500, 375, {.shortest_edge = 224}) == Shape{298, 224, 3});
    CHECK(resized_shape(1080, 1920, {.shortest_edge = 800, .longest_edge = 1333}) == Shape{749, 1333, 3});
    CHECK(resized_shape(480, 640, {.shortest_edge = 800, .longest_edge = 1333}) == Shape{800, 1066, 3});
    CHECK(resized_shape(1080, 1920, {.longest_edge = 1024}) == Shape{576, 1024, 3});
    CHECK(resized_shape(5, 9000, {.longest_edge = 100}) == Shape{1, 100, 3});
    CHECK(resized_shape(5, 4, {.scale_x = 0.6, .scale_y = 2}) == Shape{10, 2, 3});
  }

  TEST_CASE("the coordinate modes") {
    const auto positions = [](CoordinateMode mode, Resize how) {
      const std::array ramp = {0.0f, 1.0f, 2.0f, 3.0f, 4.0f};
      how.height = 1;
      how.resampling = resampling::plain;
      how.resampling.coordinates = mode;
      const auto in = view<DataType::Float32>(ramp, {1, 5, 1});
      std::vector<float> out(std::size_t(output_info(in.info(), how)->shape[1]));
      REQUIRE(resize(in, view<DataType::Float32>(out, {1, out.size(), 1}), how).ok());
      return out;
    };
    using enum CoordinateMode;
    CHECK_EQ(positions(HalfPixel, {.width = 2}), std::vector{0.75f, 3.25f});
    CHECK_EQ(positions(HalfPixel, {.scale_x = 0.5}), std::vector{0.5f, 2.5f});
    CHECK_EQ(positions(HalfPixelSymmetric, {.scale_x = 0.5}), std::vector{1.0f, 3.0f});
    CHECK_EQ(positions(HalfPixel, {.width = 1}), std::vector{2.0f});
    CHECK_EQ(positions(PytorchHalfPixel, {.width = 1}), std::vector{0.0f});
    CHECK_EQ(positions(AlignCorners, {.width = 3}), std::vector{0.0f, 2.0f, 4.0f});
    CHECK_EQ(positions(Asymmetric, {.width = 2}), std::vector{0.0f, 2.5f});
    CHECK_EQ(positions(CropAndResize, {.width = 3, .roi = {0.25f, 0, 0.5f, 1}}), std::vector{1.0f, 1.5f, 2.0f});
  }

  TEST_CASE_FIXTURE(CameraRefusals, "resize refuses") {
    const AnyView image = in({2, 4, 3});
    const auto with = [](const Resampling& rules, Interpolation filter = {}) {
      return Resize{1, 1, filter, false, rules};
    };
    expect(image, Resize{1, 1, Interpolation{5}}, "resize: interpolation is not an Interpolation");
    expect(image, with({.coordinates = CoordinateMode{6}}), "resize: coordinates is not a CoordinateMode");
    expect(image, with({.nearest = NearestRule{9}}), "resize: nearest is not a NearestRule");
    expect(image, with({.arithmetic = ResizeArithmetic{4}}), "resize: arithmetic is not a ResizeArithmetic");
    expect(image, with({.lanczos_lobes = 5}), "resize: lanczos_lobes must be from 2 to 4, but is 5");
    expect(image, with({.cubic_a = 0.5f}), "resize: cubic_a must be from -1 to 0");
    expect(image, with({CoordinateMode::Asymmetric}, Interpolation::Area),
           "resize: Area needs coordinates to be HalfPixel");
    expect(image, with({CoordinateMode::Asymmetric}, Interpolation::Nearest),
           "resize: a library's own nearest rule has its own coordinates; set nearest too, as to Floor");
    expect(image, Resize{0, 1}, "resize: width must be from 1 to 1073741824, but is 0");
    expect(image, Resize{1, 1073741825}, "resize: height must be from 1 to 1073741824, but is 1073741825");
    expect(image, Resize{1 << 30, 1 << 30}, "resize: out: the size of shape [1073741824, 1073741824, 3] overflows");
    expect(image, Resize{.width = 1, .shortest_edge = 1},
           "resize: shortest_edge and longest_edge cannot be given beside a width, a height or a scale");
    expect(image, Resize{.longest_edge = -1}, "resize: longest_edge must be from 1 to 1073741824, but is -1");
    expect(image, Resize{.height = 1, .scale_x = -1}, "resize: scale_x must give from 1 to 1073741824 pixels");
    expect(image, Resize{.width = 1, .height = 3, .scale_y = 1}, "resize: scale_y gives 2 pixels, but 3 are asked for");
    expect(image, Resize{.width = 1, .height = 1, .roi = {0, 0, 1, 0}},
           "resize: roi needs coordinates to be CropAndResize");
    expect(image, Resize{.width = 1, .height = 1, .resampling = {CoordinateMode::CropAndResize}, .roi = {0, 0, 2, 1}},
           "resize: roi must lie from 0 to 1, with its edges in order");
    expect(image, Resize{.width = 1, .height = 1, .has_alpha = true},
           "resize: has_alpha needs 2 or 4 channels of QAsymmU8, but in has 3 of QAsymmU8");
    expect(in({0, 4, 3}), Resize{1, 1}, "resize: in: height must be from 1 to 1073741824, but is 0");
    expect(in({2, 4, 3}, DataType::Signed32), Resize{1, 1},
           "resize: in: only Nearest can resize Signed32; the filters take 8 or 16-bit codes, Float32, Float16 and "
           "BFloat16");
    expect(in({2, 4, 3}, DataType::QAsymmU4), Resize{1, 1, Interpolation::Nearest},
           "resize: in: type must not be packed, but is QAsymmU4");
  }
}

}  // namespace qkern::test
