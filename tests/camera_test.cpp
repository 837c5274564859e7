#include <qkern/pipeline.hpp>

#include "support/frames.hpp"

#include <cmath>

namespace qkern::test {
namespace {

/// What the reference writes, which every target must then match.
template <class Kernel>
void require_same_on_all_targets(Tensor& out, const Kernel& kernel) {
  REQUIRE(kernel(Context{.target = Target::Reference}).ok());
  std::vector<Bits> expected;
  for (std::size_t i = 0; i < out.size(); ++i) expected.push_back(out.bits(i));
  require_bits(out, expected, kernel);
}

/// Drives a row producer as a plan does, with each row alone in guarded memory.
template <class Producer>
void require_produced(const Producer& producer, const Tensor& in, const Frames& from, const Tensor& out,
                      const Frames& to) {
  const auto row_of = [](const Tensor& tensor, const Frames& frames, Index y) {
    const std::size_t size = tensor.spec().bytes;
    GuardedBuffer row(frames.position(0, 1, 0, 0) * size);
    for (std::size_t i = 0; i < row.bytes().size() / size; ++i) {
      const Bits bits = tensor.bits(frames.position(0, y, 0, 0) + i);
      std::memcpy(&row.bytes()[i * size], &bits, size);
    }
    return row;
  };
  const GuardedBuffer table(static_cast<std::size_t>(producer.table_bytes()), GuardedBuffer::Flush::Start);
  producer.fill_table(table.bytes().data());
  const Index y = to.height / 2;
  const GuardedBuffer expected = row_of(out, to, y);
  const GuardedBuffer produced(expected.bytes().size());
  producer.produce(y, row_of(in, from, producer.sources(y)[0]).bytes().data(),
                   row_of(in, from, producer.sources(y)[1]).bytes().data(), table.bytes().data(),
                   produced.bytes().data());
  REQUIRE(std::ranges::equal(produced.bytes(), expected.bytes()));
}

/// Runs the tasks on the calling thread, last first.
struct BackwardsExecutor final : Executor {
  [[nodiscard]] int concurrency() const noexcept override { return 3; }
  void run(int count, Task task) noexcept override {
    ++splits;
    while (count > 0) task(--count);
  }
  int splits = 0;
};

/// An output that must come through every refusal unchanged.
struct CameraRefusals {
  static constexpr DataType u8 = DataType::QAsymmU8;

  std::vector<std::uint8_t> source = std::vector<std::uint8_t>(256, 1);
  std::vector<std::uint8_t> sink = std::vector<std::uint8_t>(256, 7);
  std::array<float, 3> scales = {1, 2, 3};

  AnyView in(const Shape& shape, DataType type = u8, const Quantization& q = {}) {
    return view(source, {type, shape, q});
  }
  AnyView out(const Shape& shape, DataType type = u8, const Quantization& q = {}) {
    return view(sink, {type, shape, q});
  }

  void expect(const Status& status, const std::string& message) const {
    CHECK_EQ(status.code(), StatusCode::InvalidArgument);
    CHECK_EQ(std::string(status.message()), message);
    CHECK_EQ(sink, std::vector<std::uint8_t>(256, 7));
  }

  static Status call(AnyView from, AnyView to, const Crop& d) { return crop(from, to, d); }
  static Status call(AnyView from, AnyView to, const SelectChannels& d) { return select_channels(from, to, d); }
  static Status call(AnyView from, AnyView to, const YuvToRgb& d) { return yuv_to_rgb(from, to, d); }
  static Status call(AnyView from, AnyView to, const Resize& d) { return resize(from, to, d); }
  static Status call(AnyView from, AnyView to, const Letterbox& d) { return letterbox(from, to, d).status(); }

  /// The kernel and `output_info` must refuse alike.
  template <class Descriptor>
  void expect(AnyView from, const Descriptor& descriptor, const std::string& message) {
    expect(call(from, out({1, 1, 3}), descriptor), message);
    expect(output_info(from.info(), descriptor).status(), message);
  }

  /// For a descriptor that makes [2, 2, 3] of `shape`.
  template <class Descriptor>
  void expect_same_codes(const Shape& shape, const Descriptor& descriptor, const std::string& kernel) {
    const auto with = [&](AnyView to) { return call(in(shape), to, descriptor); };
    expect(with(out({2, 3, 2})), kernel + ": out: shape must be [2, 2, 3], but is [2, 3, 2]");
    expect(with(out({2, 2, 3}, DataType::QAsymmS8)), kernel + ": out: type must be QAsymmU8, but is QAsymmS8");
    expect(with(out({2, 2, 3}, u8, {.zero_point = 1})), kernel + ": out: scale and zero point must be those of in");
    expect(with(out({2, 2, 3}, u8, per_axis(2, scales))), kernel + ": out: quantization must be per tensor");
    expect(with(in({2, 2, 3})), kernel + ": in and out overlap, and this kernel cannot work in place");
    expect(in(shape, u8, per_axis(0, scales)), descriptor, kernel + ": in: quantization must be per tensor");
  }
};

}  // namespace

TEST_SUITE("camera") {
  TEST_CASE("crop copies a rectangle of any type") {
    for_trials(40, [](Random& random) {
      const DataType type = random.type();
      const Frames from = random_frames(random, 4);
      const Index x = random.between(0, from.width - 1);
      const Index y = random.between(0, from.height - 1);
      const Crop box{x, y, random.between(1, from.width - x), random.between(1, from.height - y)};
      const Frames to = from.sized(box.height, box.width);
      const Tensor in = frame_tensor(random, type, from);
      Tensor out = frame_tensor(random, type, to);
      REQUIRE(output_info(in.view().info(), box)->shape == to.shape());
      require_bits(
          out, to.map([&](PixelPlace at) { return in.bits(from.position(at.image, y + at.y, x + at.x, at.channel)); }),
          [&](const Context& context) { return crop(in.view(), out.view(), box, context); });
    });
  }

  TEST_CASE("select_channels reorders, drops and repeats") {
    for_trials(120, [](Random& random) {
      const DataType type = unpacked_type(random);
      const Frames from = random_frames(random, 5);
      const Frames to = from.with_channels(random.between(1, 5));
      Dims channels;
      while (channels.rank() < to.channels) channels.push_back(random.between(0, from.channels - 1));
      const Tensor in = frame_tensor(random, type, from);
      Tensor out = frame_tensor(random, type, to);
      REQUIRE(output_info(in.view().info(), SelectChannels(channels))->shape == to.shape());
      require_bits(out, to.map([&](PixelPlace at) {
        return in.bits(from.position(at.image, at.y, at.x, channels[int(at.channel)]));
      }),
                   [&](const Context& context) { return select_channels(in.view(), out.view(), channels, context); });
    });
  }

  TEST_CASE("select_channels on a dense image of several parts") {
    Random random(1);
    Tensor in(DataType::QAsymmU8, {131, 133, 4});
    Tensor out(DataType::QAsymmU8, {131, 133, 3});
    random.fill_with_bits(in);
    std::vector<Bits> expected(out.size());
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = in.bits(i / 3 * 4 + 2 - i % 3);
    require_bits(out, expected, [&](const Context& c) { return select_channels(in.view(), out.view(), {2, 1, 0}, c); });
  }

  TEST_CASE("yuv_to_rgb follows each standard, from a frame, from planes and by rows") {
    for_trials(48, [](Random& random) {
      const DataType u8 = DataType::QAsymmU8;
      const YuvToRgb conversion{YuvFormat(random.below(2)), YuvMatrix(random.below(4))};
      const Frames pairs = random_frames(random, 1).sized(random.between(1, 2), random.between(1, 90)).with_channels(2);
      const Frames to = pairs.sized(2 * pairs.height, 2 * pairs.width).with_channels(3);
      const Frames from = to.sized(3 * pairs.height, to.width).with_channels(1);
      const Tensor in = frame_tensor(random, u8, from);
      Tensor out = frame_tensor(random, u8, to);
      REQUIRE(output_info(in.view().info(), conversion)->shape == to.shape());

      const auto code = [&](Index image, Index y, Index x) { return in.bits(from.position(image, y, x, 0)); };
      const auto expected = to.map([&](PixelPlace at) {
        const Index u = at.x / 2 * 2 + (conversion.format == YuvFormat::NV21 ? 1 : 0);
        return exact_rgb(conversion.matrix, code(at.image, at.y, at.x), code(at.image, to.height + at.y / 2, u),
                         code(at.image, to.height + at.y / 2, u ^ 1), at.channel);
      });
      // Each weight is off by at most 2^-21. OpenCV's have three decimals: 0.0004 * 239 + 0.0008 * 128 at worst.
      const double slack = conversion.matrix == YuvMatrix::Bt601Limited ? 0.2 : 0.0003;
      const auto kernel = [&](const Context& context) {
        return yuv_to_rgb(in.view(), out.view(), conversion, context);
      };
      require_close(out, expected, std::vector(out.size(), slack), kernel);
      require_same_on_all_targets(out, kernel);
      for (const Context& context : contexts()) {
        require_produced(detail::YuvRows(in.view().info(), conversion, context.target), in, from, out, to);
      }

      Tensor luma = frame_tensor(random, u8, to.with_channels(1));
      Tensor chroma = frame_tensor(random, u8, pairs);
      const auto y = to.with_channels(1).map([&](PixelPlace at) { return code(at.image, at.y, at.x); });
      const auto uv = pairs.map([&](PixelPlace at) { return code(at.image, to.height + at.y, 2 * at.x + at.channel); });
      for (std::size_t i = 0; i < y.size(); ++i) luma.set_bits(i, y[i]);
      for (std::size_t i = 0; i < uv.size(); ++i) chroma.set_bits(i, uv[i]);
      require_bits(out, to.map([&](PixelPlace at) { return out.bits(to.position(at.image, at.y, at.x, at.channel)); }),
                   [&](const Context& context) {
                     return yuv_to_rgb(luma.view(), chroma.view(), out.view(), conversion, context);
                   });
    });
  }

  TEST_CASE("nearest resize copies the pixel that double arithmetic picks") {
    for_trials(100, [](Random& random) {
      const DataType type = unpacked_type(random);
      const Frames from = random_frames(random, 5);
      const Frames size = random_frames(random, 1);
      const Frames to = from.sized(size.height, random.one_in(10) ? from.width : size.width);
      const Resize nearest{to.width, to.height, Interpolation::Nearest};
      const Tensor in = frame_tensor(random, type, from);
      Tensor out = frame_tensor(random, type, to);
      REQUIRE(output_info(in.view().info(), nearest)->shape == to.shape());
      const auto pick = [](Index i, Index source, Index n) {
        return Index(double(i) * (1 / (double(n) / double(source))));
      };
      require_bits(out, to.map([&](PixelPlace at) {
        return in.bits(
            from.position(at.image, pick(at.y, from.height, to.height), pick(at.x, from.width, to.width), at.channel));
      }),
                   [&](const Context& context) { return resize(in.view(), out.view(), nearest, context); });
      for (const Context& context : contexts()) {
        require_produced(detail::ResizeRows(in.view().info(), nearest, context.target), in, from, out, to);
      }
    });
  }

  TEST_CASE("bilinear resize is within 0.06 of a level before it rounds") {
    for_trials(100, [](Random& random) {
      const DataType type = random.one_in(2) ? DataType::QAsymmU8 : DataType::QAsymmS8;
      const Frames from = random_frames(random, 5);
      const Frames size = random_frames(random, 1);
      const Frames to = from.sized(size.height, random.one_in(10) ? from.width : size.width);
      const Resize bilinear{to.width, to.height};
      const Tensor in = frame_tensor(random, type, from);
      Tensor out = frame_tensor(random, type, to);
      const auto kernel = [&](const Context& context) { return resize(in.view(), out.view(), bilinear, context); };
      // Truncation loses under 2/128 + 2/64, and each axis's weight is off by at most 255/65536.
      require_close(out, to.map([&](PixelPlace at) { return exact_bilinear(in, from, to, at); }),
                    std::vector(out.size(), 0.06), kernel);
      require_same_on_all_targets(out, kernel);
      for (const Context& context : contexts()) {
        require_produced(detail::ResizeRows(in.view().info(), bilinear, context.target), in, from, out, to);
      }
    });
  }

  TEST_CASE("letterbox is a resize between borders of a real colour") {
    for_trials(50, [](Random& random) {
      const DataType type = unpacked_type(random);
      const Parameters parameters = spec_of(type).quantized() ? Parameters{{2.0f}, {3}} : Parameters{};
      const Frames from = random_frames(random, 4).sized(random.between(1, 20), random.between(1, 30));
      const Frames to = from.sized(random.between(1, 20), random.between(1, 30));
      const Letterbox box{to.width,
                          to.height,
                          {114, 1, 37, 4},
                          type == DataType::QAsymmU8 ? Interpolation::Bilinear : Interpolation::Nearest};
      const Tensor in = frame_tensor(random, type, from, parameters);
      Tensor out = frame_tensor(random, type, to, parameters);
      REQUIRE(output_info(in.view().info(), box)->shape == to.shape());

      const LetterboxGeometry place = *letterbox_geometry(in.view().info(), box);
      const Frames inner = from.sized(place.height, place.width);
      const Tensor picture(type, inner.shape(), parameters);
      REQUIRE(resize(in.view(), picture.view(), {place.width, place.height, box.interpolation}).ok());
      require_bits(out, to.map([&](PixelPlace at) {
        const Index y = at.y - place.top;
        const Index x = at.x - place.left;
        return y >= 0 && y < place.height && x >= 0 && x < place.width
                   ? picture.bits(inner.position(at.image, y, x, at.channel))
                   : out.encoded(0, box.color[std::size_t(at.channel)]);
      }),
                   [&](const Context& context) { return letterbox(in.view(), out.view(), box, context).status(); });
    });
  }

  TEST_CASE("the default border is the same grey on any 8-bit image, and one value serves every channel") {
    const auto corner = [](DataType type, const Parameters& parameters, const Color& color) {
      const Tensor in(type, {1, 3, 3}, parameters);
      const Tensor out(type, {3, 3, 3}, parameters);
      const Tensor planned(type, {3, 3, 3}, parameters);
      const Letterbox box{3, 3, color, Interpolation::Nearest};
      REQUIRE(letterbox(in.view(), out.view(), box).ok());
      REQUIRE((Pipeline(in.view().info()) << box << Pad{}).plan()->run(in.view(), planned.view()).ok());
      CHECK(std::ranges::equal(out.view().buffer(), planned.view().buffer()));
      return std::vector{out.bits(0), out.bits(1), out.bits(2)};
    };
    const Color grey = Letterbox{}.color;
    CHECK_EQ(corner(DataType::QAsymmU8, {}, grey), std::vector<Bits>(3, 114));
    CHECK_EQ(corner(DataType::QAsymmU8, {{1.0f / 255}}, grey), std::vector<Bits>(3, 114));
    CHECK_EQ(corner(DataType::QAsymmS8, {{1.0f / 255}, {-128}}, grey), std::vector<Bits>(3, 256 - 14));
    CHECK_EQ(corner(DataType::QAsymmU8, {{0.5f}}, {7}), std::vector<Bits>(3, 14));
    CHECK_EQ(corner(DataType::QAsymmU8, {}, {}), std::vector<Bits>(3, 0));
    CHECK_EQ(corner(DataType::Float32, {}, {0.5f}), std::vector<Bits>(3, 0x3f00'0000));
    const Letterbox uncoloured{.width = 3, .height = 3, .interpolation = Interpolation::Nearest};
    CHECK_EQ(std::string(output_info({DataType::Float32, {1, 3, 3}}, uncoloured).status().message()),
             "letterbox: color must be given for an image of Float32, since its white is not known");
  }

  TEST_CASE("letterbox geometry") {
    const auto place = [](Index width, Index height, Index box_width, Index box_height) {
      const LetterboxGeometry g =
          *letterbox_geometry({DataType::QAsymmU8, {height, width, 3}}, {box_width, box_height});
      return std::vector{g.width, g.height, g.left, g.top};
    };
    CHECK_EQ(place(1920, 1080, 608, 608), std::vector<Index>{608, 342, 0, 133});
    CHECK_EQ(place(1080, 1920, 640, 640), std::vector<Index>{360, 640, 140, 0});
    CHECK_EQ(place(4, 2, 5, 5), std::vector<Index>{5, 2, 0, 1});  // 2.5 goes to even, and the odd row below.
    CHECK_EQ(place(4, 2, 7, 7), std::vector<Index>{7, 4, 0, 1});
    CHECK_EQ(place(1000, 1, 10, 10), std::vector<Index>{10, 1, 0, 4});

    const std::vector<std::int8_t> pixels(8 * 4);
    std::vector<std::int8_t> boxed(16);
    const Quantization unit{1.0f / 255, -128};
    const auto geometry = letterbox(view<DataType::QAsymmS8>(pixels, {4, 8, 1}, unit),
                                    view<DataType::QAsymmS8>(boxed, {4, 4, 1}, unit), {4, 4, {114.0f / 255}});
    REQUIRE(geometry.ok());
    CHECK_EQ(boxed, std::vector<std::int8_t>{-14, -14, -14, -14, 0, 0, 0, 0, 0, 0, 0, 0, -14, -14, -14, -14});
    const LetterboxGeometry::Point point = geometry->source_point({1.5f, 0});
    CHECK_EQ(std::vector{point.x, point.y}, std::vector<float>{3, -2});
    const LetterboxGeometry::Box box = geometry->source_box({1, 0.5f, 4.5f, 2.5f});
    CHECK_EQ(std::vector{box.left, box.top, box.right, box.bottom}, std::vector<float>{2, 0, 8, 3});
  }

  TEST_CASE("an executor changes no byte") {
    std::vector<std::uint8_t> source(592 * 592 * 3);
    for (std::size_t i = 0; i < source.size(); ++i) source[i] = static_cast<std::uint8_t>(i * i >> 5);
    const auto check = [&](const Shape& shape, const auto& kernel) {
      std::vector<std::uint8_t> alone(source.size());
      std::vector<std::uint8_t> split(source.size());
      BackwardsExecutor executor;
      const auto in = view<DataType::QAsymmU8>(source, shape);
      REQUIRE(kernel(in, view<DataType::QAsymmU8>(alone, {592, 592, 3}), Context{}).ok());
      REQUIRE(kernel(in, view<DataType::QAsymmU8>(split, {592, 592, 3}), Context{.executor = &executor}).ok());
      CHECK_EQ(executor.splits, *selected_target() == Target::Reference ? 0 : 1);
      CHECK(std::memcmp(alone.data(), split.data(), alone.size()) == 0);
    };
    check({888, 592}, [](auto in, auto out, Context context) { return yuv_to_rgb(in, out, {}, context); });
    check({300, 500, 3}, [](auto in, auto out, Context context) { return resize(in, out, {592, 592}, context); });
    check({592, 592, 3},
          [](auto in, auto out, Context context) { return select_channels(in, out, {2, 1, 0}, context); });
  }

  TEST_CASE_FIXTURE(CameraRefusals, "empty outputs are no error") {
    CHECK(crop(in({2, 2, 3}), out({0, 1, 3}), {1, 2, 1, 0}).ok());
    CHECK(select_channels(in({0, 3}), out({0, 2}), {2, 0}).ok());
    CHECK(yuv_to_rgb(in({0, 4}), out({0, 4, 3}), {}).ok());
    CHECK(resize(in({0, 2, 2, 3}), out({0, 1, 1, 3}), {1, 1}).ok());
    CHECK(letterbox(in({2, 2, 0}), out({1, 3, 0}), {3, 1}).ok());
    CHECK_EQ(sink, std::vector<std::uint8_t>(256, 7));
  }

  TEST_CASE_FIXTURE(CameraRefusals, "the output keeps the input's codes") {
    expect_same_codes({3, 3, 3}, Crop{0, 0, 2, 2}, "crop");
    expect_same_codes({3, 2}, YuvToRgb{}, "yuv_to_rgb");
    expect_same_codes({3, 3, 3}, Resize{2, 2}, "resize");
    expect_same_codes({3, 3, 3}, Letterbox{2, 2}, "letterbox");
    expect(select_channels(in({2, 3}), out({2, 3}), {0}), "select_channels: out: shape must be [2, 1], but is [2, 3]");
  }

  TEST_CASE_FIXTURE(CameraRefusals, "crop and select_channels refuse") {
    const AnyView image = in({2, 4, 3});
    expect(in({2, 4}), Crop{}, "crop: in: shape must be [H, W, C] or [N, H, W, C], but is [2, 4]");
    expect(image, Crop{3, 0, 2, 1}, "crop: x 3 and width 2 do not lie within the image's width 4");
    expect(image, Crop{-1, 0, 2, 1}, "crop: x -1 and width 2 do not lie within the image's width 4");
    expect(image, Crop{0, 1, 2, -1}, "crop: y 1 and height -1 do not lie within the image's height 2");
    expect(in({}), SelectChannels{0}, "select_channels: in: a scalar has no channels");
    expect(image, SelectChannels{}, "select_channels: channels must name 1 to 8 channels, but is []");
    expect(image, SelectChannels(std::vector(9, 0)),
           "select_channels: channels must name 1 to 8 channels, but is [0, 0, 0, 0, 0, 0, 0, 0, ...]");
    expect(image, SelectChannels{0, 3}, "select_channels: channel 3 is out of range for shape [2, 4, 3]");
    expect(image, SelectChannels{-1}, "select_channels: channel -1 is out of range for shape [2, 4, 3]");
    expect(in({3}, u8, per_axis(0, scales)), SelectChannels{0}, "select_channels: in: quantization must be per tensor");
    expect(in({4}, DataType::QAsymmU4), SelectChannels{0},
           "select_channels: in: type must not be packed, but is QAsymmU4");
  }

  TEST_CASE_FIXTURE(CameraRefusals, "yuv_to_rgb refuses") {
    expect(in({3, 2}), YuvToRgb{.format = YuvFormat{2}}, "yuv_to_rgb: format is not a YuvFormat");
    expect(in({3, 2}), YuvToRgb{.matrix = YuvMatrix{4}}, "yuv_to_rgb: matrix is not a YuvMatrix");
    expect(in({3, 2}, DataType::QAsymmS8), YuvToRgb{}, "yuv_to_rgb: in: type must be QAsymmU8, but is QAsymmS8");
    const std::string frame =
        "yuv_to_rgb: in: shape must be [H * 3 / 2, W], [H * 3 / 2, W, 1] or [N, H * 3 / 2, W, 1] with even H and W, "
        "but is ";
    expect(in({6}), YuvToRgb{}, frame + "[6]");
    expect(in({4, 2}), YuvToRgb{}, frame + "[4, 2]");
    expect(in({3, 3}), YuvToRgb{}, frame + "[3, 3]");
    expect(in({3, 2, 2}), YuvToRgb{}, frame + "[3, 2, 2]");
    const AnyView rgb = out({2, 2, 3});
    expect(yuv_to_rgb(in({3, 2}), in({1, 1, 2}), rgb, {}),
           "yuv_to_rgb: in: shape must be [H, W], [H, W, 1] or [N, H, W, 1] with even H and W, but is [3, 2]");
    expect(yuv_to_rgb(in({2, 2}), in({1, 2}), rgb, {}), "yuv_to_rgb: chroma: shape must be [1, 1, 2], but is [1, 2]");
    expect(yuv_to_rgb(in({2, 2}), in({1, 1, 2}, DataType::QAsymmS8), rgb, {}),
           "yuv_to_rgb: chroma: type must be QAsymmU8, but is QAsymmS8");
    expect(yuv_to_rgb(in({2, 2}), out({1, 1, 2}), rgb, {}),
           "yuv_to_rgb: chroma: in and out overlap, and this kernel cannot work in place");
  }

  TEST_CASE_FIXTURE(CameraRefusals, "resize and letterbox refuse") {
    const AnyView image = in({2, 4, 3});
    expect(image, Resize{1, 1, Interpolation{2}}, "resize: interpolation is not an Interpolation");
    expect(image, Resize{0, 1}, "resize: width must be from 1 to 1073741824, but is 0");
    expect(image, Resize{1, 1073741825}, "resize: height must be from 1 to 1073741824, but is 1073741825");
    expect(image, Resize{1 << 30, 1 << 30}, "resize: out: the size of shape [1073741824, 1073741824, 3] overflows");
    expect(in({0, 4, 3}), Resize{1, 1}, "resize: in: height must be from 1 to 1073741824, but is 0");
    expect(in({2, 4, 3}, DataType::Float32), Resize{1, 1},
           "resize: in: bilinear interpolation needs 8-bit codes, but the type is Float32");
    expect(in({2, 4, 3}, DataType::QAsymmU4), Resize{1, 1, Interpolation::Nearest},
           "resize: in: type must not be packed, but is QAsymmU4");
    expect(image, Letterbox{1, 0}, "letterbox: height must be from 1 to 1073741824, but is 0");
    expect(in({2, 2, 5}), Letterbox{1, 1}, "letterbox: in: there are 5 channels, but color has 4");
    expect(image, Letterbox{1, 1, {0, std::nanf("")}}, "letterbox: color[1] must be finite, but is NaN");
    expect(letterbox_geometry(image.info(), {0, 1}).status(),
           "letterbox: width must be from 1 to 1073741824, but is 0");
  }
}

}  // namespace qkern::test
