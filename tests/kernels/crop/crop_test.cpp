#include "support/camera.hpp"
#include "support/plans.hpp"

namespace qkern::test {

TEST_SUITE("crop") {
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

  TEST_CASE("a centre crop leans as each library's does, and a pad reaches the next multiple") {
    using Row = std::vector<std::uint8_t>;
    const auto fitted = [](Index width, const auto& how) {
      Row row(static_cast<std::size_t>(width));
      std::iota(row.begin(), row.end(), 1);
      const auto in = view<DataType::QAsymmU8>(row, {1, width, 1});
      const TensorInfo info = *output_info(in.info(), how);
      Row out(storage_bytes(info));
      REQUIRE(CameraRefusals::call(in, view(out, info), how).ok());
      const std::vector<std::byte> fused =
          plan_output((Pipeline(in.info()) << how << Pad{}).plan({}, Fusion::Always), in);
      CHECK(std::ranges::equal(std::as_bytes(std::span(out)), fused));
      return out;
    };
    using enum CenterRounding;
    CHECK_EQ(fitted(3, CenterCrop{2, 1}), Row{1, 2});
    CHECK_EQ(fitted(5, CenterCrop{2, 1}), Row{3, 4});
    CHECK_EQ(fitted(5, CenterCrop{2, 1, Transformers}), Row{2, 3});
    CHECK_EQ(fitted(5, CenterCrop{2, 1, TransformersPil}), Row{2, 3});
    CHECK_EQ(fitted(2, CenterCrop{5, 1}), Row{0, 1, 2, 0, 0});
    CHECK_EQ(fitted(2, CenterCrop{5, 1, Transformers}), Row{0, 1, 2, 0, 0});
    CHECK_EQ(fitted(2, CenterCrop{5, 1, TransformersPil}), Row{0, 0, 1, 2, 0});
    CHECK_EQ(fitted(3, PadToMultiple{2, 2, Fill::real(9)}), Row{1, 2, 3, 9, 9, 9, 9, 9});
    CHECK_EQ(fitted(4, PadToMultiple{2, 1}), Row{1, 2, 3, 4});
  }

  TEST_CASE("a crop after a resize reads only the pixels that it needs") {
    if (*selected_target() == Target::Reference) return;  // That runs one stage after another.
    // The first and the last rows lie in the guard pages.
    const GuardedBuffer middle(65536);
    const std::span<const std::byte> whole(middle.bytes().data() - 1024, 66 * 1024);
    const AnyConstView in(whole, {DataType::QAsymmU8, {66, 256, 4}});
    const Result<Plan> plan = (Pipeline(in.info()) << Resize{128, 33} << CenterCrop{20, 20}).plan({}, Fusion::Always);
    CHECK_EQ(plan_output(plan, in).size(), 20 * 20 * 4);
    CHECK_LT(plan->workspace_bytes(),
             (Pipeline(in.info()) << Resize{128, 33} << Pad{}).plan({}, Fusion::Always)->workspace_bytes() / 2);
  }

  TEST_CASE_FIXTURE(CameraRefusals, "center_crop and pad_to_multiple refuse") {
    expect(in({2, 4, 3}), CenterCrop{1, 1, CenterRounding{3}}, "center_crop: rounding is not a CenterRounding");
    expect(in({2, 4, 3}), CenterCrop{1, 0}, "center_crop: height must be from 1 to 1073741824, but is 0");
    expect(in({2, 4, 3}), PadToMultiple{0, 1}, "pad_to_multiple: width must be from 1 to 1073741824, but is 0");
  }
}

}  // namespace qkern::test
