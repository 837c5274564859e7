#include "support/camera.hpp"
#include "support/plans.hpp"

namespace qkern::test {
namespace {

/// Of any size up to the limit, inside the image or not.
ImageBox random_box(Random& random, const Frames& from) {
  const auto edge = [&](Index extent) { return float(random.between(-20, 2 * extent + 10)) / 2; };
  const auto side = [&](Index extent) { return random.uniform(0, random.one_in(25) ? 1023 : double(extent) + 20); };
  const float left = edge(from.width);
  const float top = edge(from.height);
  return {left, top, left + side(from.width), top + side(from.height)};
}

/// Requires the kernel and a plan, fused and not, to give `expected` on every target.
void require_regions(const Tensor& in, const Places& places, Tensor& out, const Regions& how,
                     const std::vector<Bits>& expected) {
  require_bits(out, expected, [&](const Context& c) { return extract_regions(in.view(), places, out.view(), how, c); });
  for (const Fusion fusion : {Fusion::Always, Fusion::Off}) {
    require_bits(out, expected, [&](const Context& context) {
      const Plan plan = *(Pipeline(in.view().info()) << how << Pad{}).plan(context, fusion);
      return plan.run(in.view(), places, out.view(), GuardedBuffer(plan.workspace_bytes()).bytes());
    });
  }
}

/// The same, where the reference gives what is expected.
void require_regions_of_reference(const Tensor& in, const Places& places, Tensor& out, const Regions& how) {
  REQUIRE(extract_regions(in.view(), places, out.view(), how, {Target::Reference}).ok());
  std::vector<Bits> expected(out.size());
  for (std::size_t i = 0; i < out.size(); ++i) expected[i] = out.bits(i);
  require_regions(in, places, out, how, expected);
}

}  // namespace

TEST_SUITE("regions") {
  TEST_CASE("a box is a pad and then a resize") {
    for_trials(60, [](Random& random) {
      const DataType type = weighted_type(random);
      const Frames from{1, random.between(5, 40), random.between(1, 90), random.between(1, 4)};
      const Frames to{random.between(1, 3), random.between(1, 12), random.between(1, 40), from.channels, true};
      const Resize resizing = random_resize(random, to);
      const Regions how{to.images, to.width, to.height, resizing.interpolation, resizing.resampling, {9}};
      Tensor in = input_frame(random, type, from);
      if (!in.spec().quantized()) random.fill_with_reals(in, -3, 5);
      std::vector<ImageBox> boxes(std::size_t(random.between(to.images - 1, to.images)));
      std::vector<Bits> expected;
      for (ImageBox& box : boxes) {
        box = random_box(random, from);
        const auto x = Index(std::nearbyint(box.left));
        const auto y = Index(std::nearbyint(box.top));
        const Index width = std::max<Index>(Index(std::nearbyint(box.right)) - x, 1);
        const Index height = std::max<Index>(Index(std::nearbyint(box.bottom)) - y, 1);
        const Tensor cut(type, {height, width, from.channels});
        const Pad by{{-y, -x, 0}, {y + height - from.height, x + width - from.width, 0}, {}, Fill::real(9)};
        const Tensor resized(type, {to.height, to.width, to.channels});
        REQUIRE(pad(in.view(), cut.view(), by).ok());
        REQUIRE(
            resize(cut.view(), resized.view(), {to.width, to.height, how.interpolation, true, how.resampling}).ok());
        for (std::size_t i = 0; i < resized.size(); ++i) expected.push_back(resized.bits(i));
        const ImagePoint corner = how.source_map(box).source_point({float(to.width), float(to.height)});
        REQUIRE_LE(std::hypot(corner.x - float(x + width), corner.y - float(y + height)), 1e-6f);
      }
      Tensor out = frame_tensor(random, type, to);
      expected.resize(out.size(), out.encoded(0, 9));
      require_regions(in, boxes, out, how, expected);
    });
  }

  TEST_CASE("the workspace holds a box that OpenCV halves, which it filters in another way") {
    Random random(1);
    const Tensor in = input_frame(random, DataType::QAsymmU8, {1, 8, 400, 2});
    const Regions how{1, 200, 4, Interpolation::Bilinear, resampling::opencv};
    Tensor out = frame_tensor(random, DataType::QAsymmU8, {1, 4, 200, 2, true});
    const std::array boxes = {ImageBox{0, 0, 400, 8}};
    require_regions_of_reference(in, boxes, out, how);
  }

  TEST_CASE("the workspace holds a band of an image that is stored by columns") {
    Random random(1);
    Tensor in(DataType::QAsymmU8, {1, 120, 640, 3}, {}, {0, 3, 360, 1});
    random.fill_with_bits(in);
    const std::array boxes = {ImageBox{0, 0, 640, 120}};
    for (const Resampling& rules : {resampling::opencv, resampling::pillow}) {
      const Regions how{1, 20, 12, Interpolation::Bilinear, rules};
      Tensor out(DataType::QAsymmU8, {1, 12, 20, 3});
      require_regions_of_reference(in, boxes, out, how);
    }
  }

  TEST_CASE("a map is a warp") {
    for_trials(20, [](Random& random) {
      const Frames from{1, random.between(5, 40), random.between(1, 90), random.between(1, 4)};
      const Frames to{2, random.between(1, 40), random.between(1, 40), from.channels, true};
      const Tensor in = input_frame(random, DataType::QAsymmU8, from);
      const std::array maps = {random_map(random, from), random_map(random, from)};
      std::vector<Bits> expected;
      for (const PointMap& map : maps) {
        const Tensor warped(DataType::QAsymmU8, {to.height, to.width, to.channels});
        REQUIRE(warp(in.view(), warped.view(), {to.width, to.height, map, Color::grey()}).ok());
        for (std::size_t i = 0; i < warped.size(); ++i) expected.push_back(warped.bits(i));
      }
      Tensor out = frame_tensor(random, DataType::QAsymmU8, to);
      require_regions(in, maps, out, {.count = 2, .width = to.width, .height = to.height, .color = Color::grey()},
                      expected);
    });
  }

  TEST_CASE("regions of a turned frame are those of its RGB") {
    for_trials(40, [](Random& random) {
      const RandomFrame camera(random);
      const Orient turn{random.below(4), random.one_in(2)};
      const Frames upright =
          turn.quarter_turns % 2 == 0 ? camera.rgb() : camera.rgb().sized(camera.frame.width, camera.frame.height);
      const Frames to{2, random.between(1, 40), random.between(1, 40), 3, true};
      const Regions how{2, to.width, to.height, Interpolation::Bilinear,
                        random.one_in(2) ? resampling::opencv : resampling::pillow};
      const std::array boxes = {random_box(random, upright), random_box(random, upright)};
      const std::array maps = {random_map(random, upright), random_map(random, upright)};
      const Places places = random.one_in(2) ? Places(boxes) : Places(maps);
      const Pipeline pipeline = Pipeline(camera.frame.info()) << YuvToRgb{} << turn << how;
      Tensor out = frame_tensor(random, DataType::QAsymmU8, to);
      require_same_on_all_targets(out, [&](const Context& context) {
        const Plan plan = *pipeline.plan(context, Fusion::Always);
        if (context.target != Target::Reference) REQUIRE_EQ(pass_numbers(plan), std::vector{1, 1, 1});
        return plan.run(camera.frame, places, out.view(), GuardedBuffer(plan.workspace_bytes()).bytes());
      });
    });
  }

  TEST_CASE("a plan converts a frame once if the regions cover it several times, and otherwise only where they lie") {
    Random random(1);
    Tensor frame(DataType::QAsymmU8, {300, 400});
    random.fill_with_reals(frame, 0, 255);
    const Pipeline pipeline = Pipeline(frame.view().info()) << YuvToRgb{} << Regions{3, 8, 8};
    const std::size_t frame_bytes = 200 * 400 * 3;
    const auto workspace_written = [&](const Places& places) {
      std::vector<std::byte> workspace;
      Tensor out(DataType::QAsymmU8, {3, 8, 8, 3});
      std::size_t least = SIZE_MAX;
      require_same_on_all_targets(out, [&](const Context& context) {
        const Plan plan = *pipeline.plan(context, Fusion::Always);
        workspace.assign(plan.workspace_bytes(), std::byte{0x5a});
        const Status status = plan.run(frame.view(), places, out.view(), workspace);
        least = std::min(least,
                         workspace.size() - static_cast<std::size_t>(std::ranges::count(workspace, std::byte{0x5a})));
        return status.ok() ? plan.run(frame.view(), places, out.view()) : status;
      });
      return least;
    };
    CHECK_GT(workspace_written(std::vector<ImageBox>(3, {1, 1, 399, 199})), frame_bytes * 9 / 10);
    CHECK_GT(workspace_written(std::vector<PointMap>(3, {.xx = 20, .yy = 20})), frame_bytes * 9 / 10);
    if (selected_target({}).ok() && *selected_target({}) != Target::Reference)
      CHECK_LT(workspace_written(std::vector<ImageBox>(3, {10, 10, 40, 40})), frame_bytes / 4);
  }

  TEST_CASE_FIXTURE(CameraRefusals, "regions are refused") {
    const AnyView image = in({2, 4, 3});
    const AnyView batch = out({2, 1, 1, 3});
    const Regions two{2, 1, 1};
    const Plan plan = *(Pipeline(image.info()) << two).plan();
    const auto expect_places = [&](const Places& places, const std::string& why) {
      expect(extract_regions(image, places, batch, two), "extract_regions: " + why);
      expect(plan.run(image, places, batch), "run: extract_regions: " + why);
    };
    const std::string disordered = " must have left <= right and top <= bottom, all within 8388608 of 0";
    expect_places(std::vector<ImageBox>(3), "there are 3 places, but count is 2");
    expect_places(std::vector<ImageBox>{{}, {2, 0, 1, 1}}, "box 1" + disordered);
    expect_places(std::vector<ImageBox>{{0, 0, 1, std::nanf("")}}, "box 0" + disordered);
    expect_places(std::vector<ImageBox>{{0, 0, 1025, 1}},
                  "box 0 is 1025 by 1, but the longest side for this input is 1024");
    expect_places(std::vector<PointMap>{{.x0 = 1e10}},
                  "map 0 must be finite, with slopes within 2^14 and a start within 2^31");
    expect(extract_regions(image, std::vector<PointMap>(1), batch, {2, 1, 1, Interpolation::Bicubic}),
           "extract_regions: maps need interpolation to be Bilinear");
    expect(output_info(image.info(), Regions{0, 1, 1}).status(),
           "extract_regions: count must be from 1 to 1073741824, but is 0");
    expect(output_info({u8, {2, 2, 4, 3}}, two).status(),
           "extract_regions: in: there must be one image, but the shape is [2, 2, 4, 3]");
    expect(plan.run(image, batch), "run: the plan has a Regions stage, so it needs boxes or maps");
    expect((Pipeline(image.info()) << Resize{1, 1}).plan()->run(image, std::vector<ImageBox>(1), out({1, 1, 3})),
           "run: boxes or maps are given, but the plan has no Regions stage");
    expect((Pipeline(image.info()) << Regions{1, 2, 2} << two).plan().status(),
           "stage 2, extract_regions: an earlier stage takes the run's places");
  }
}

}  // namespace qkern::test
