// tests/images compares each family with transformers. This covers what only C++ reaches, and the refusals.
#include <qkern/image_processor.hpp>

#include <doctest/doctest.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

namespace qkern::test {
namespace {

std::vector<std::uint8_t> noise(Index count) {
  std::vector<std::uint8_t> levels;
  for (std::uint32_t i = 0; i < count; ++i) levels.push_back(static_cast<std::uint8_t>(i * i * 2654435761U >> 24));
  return levels;
}

template <class T>
T accepted(Result<T> result) {
  REQUIRE_EQ(std::string(result.status().message()), "");
  return *std::move(result);
}

ImageProcessor processor_of(const std::string& family, const std::string& config) {
  return accepted(ImageProcessor::from_json(config, {.family = family}));
}

std::vector<float> values_of(const ProcessorPlan& plan, std::span<const SourceImage> images) {
  std::vector<float> values(std::size_t(plan.output().element_count()), -99);
  std::vector<std::byte> workspace(plan.workspace_bytes());
  REQUIRE_EQ(std::string(plan.run(images, view(values, plan.output()), workspace).message()), "");
  return values;
}

std::vector<float> values_of(const ImageProcessor& processor, const SourceImage& image) {
  return values_of(accepted(processor.plan(image)), {&image, 1});
}

void check_says(const Status& status, const std::string& words) {
  INFO(std::string(status.message()));
  CHECK(std::string(status.message()).find(words) != std::string::npos);
}

struct Folder {
  Folder() { std::filesystem::create_directories(path); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path); }

  void write(const char* name, const std::string& text) const { std::ofstream(path / name, std::ios::binary) << text; }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("qkern-" + std::to_string(std::random_device()()));
};

struct SmallConfig {
  const char* family;
  const char* config;
};

constexpr std::array<SmallConfig, 8> small_configs{{
    {"CLIP", R"({"size": 21, "crop_size": [30, 17]})"},
    {"Detr", R"({"size": 25, "max_size": 50})"},
    {"Sam", R"({"size": {"longest_edge": 40}, "pad_size": 41})"},
    {"Gemma3", R"({"size": 19, "do_pan_and_scan": true, "pan_and_scan_min_crop_size": 8,
                   "pan_and_scan_max_num_crops": 3, "pan_and_scan_min_ratio_to_activate": 1.2})"},
    {"Qwen2VL", R"({"min_pixels": 100, "max_pixels": 90000, "patch_size": 5, "temporal_patch_size": 3})"},
    {"Idefics3", R"({"size": {"longest_edge": 70}, "max_image_size": {"longest_edge": 18}})"},
    {"Pixtral", R"({"size": {"longest_edge": 60}})"},
    {"TimmWrapper", R"({"input_size": [3, 20, 24], "crop_mode": "border"})"},
}};

}  // namespace

TEST_SUITE("processor") {
  TEST_CASE("a picture that can be worked out by hand") {
    const std::vector<std::uint8_t> grey = {0, 51, 102, 255};
    const SourceImage image = view<DataType::QAsymmU8>(grey, {2, 2, 1});
    const ImageProcessor processor =
        processor_of("Detr", R"({"do_resize": false, "do_rescale": false, "image_mean": 51, "image_std": 2,
                                 "pad_size": {"height": 2, "width": 3}})");
    const ProcessorPlan plan = accepted(processor.plan(image));
    CHECK(plan.output().shape == Shape{1, 1, 2, 3});
    CHECK(values_of(processor, image) == std::vector<float>{-25.5f, 0, 0, 25.5f, 102, 0});
    CHECK(plan.side_output("pixel_mask")->values() == std::vector<std::int64_t>{1, 1, 0, 1, 1, 0});
    CHECK(plan.side_output("image_sizes") == nullptr);
    std::vector<std::int64_t> short_mask(5);
    check_says(plan.side_output("pixel_mask")->write(short_mask), "pixel_mask: out must hold 6 values, but holds 5");
  }

  TEST_CASE("every target, layout and type gives the reference's values") {
    const std::vector<std::uint8_t> levels = noise(40000);
    const std::array<SourceImage, 3> images = {
        view<DataType::QAsymmU8>(levels, {23, 390, 3}).with_strides({1600, 4, 1}),
        SourceImage(YuvFrame::of_buffer(YuvFormat::NV12, levels, 45, 31), YuvMatrix::Bt709Full, {1, true}),
        view<DataType::QAsymmU8>(levels, {37, 29, 1})};
    for (const auto& [family, config] : small_configs) {
      INFO(family);
      const ImageProcessor processor = processor_of(family, config);
      ProcessorOutput output{.sample_sizes = {1, 0, 2}};
      const ProcessorPlan reference = accepted(processor.plan(images, output, {Target::Reference}));
      const std::vector<float> expected = values_of(reference, images);
      CHECK(std::count(expected.begin(), expected.end(), -99.0f) == 0);
      const Shape shape = reference.output().shape;
      const TensorInfo codes{DataType::QAsymmS8, shape, {0.02f, -5}};
      std::vector<std::int8_t> expected_codes(expected.size());
      REQUIRE(quantize(view(expected, reference.output()), view(expected_codes, codes)).ok());

      for (const Target target : all_targets) {
        if (!is_available(target) || target == Target::OpenCl) continue;
        output.to = to<DataType::Float32>();
        CHECK(values_of(accepted(processor.plan(images, output, {target})), images) == expected);

        // Into every other element, of codes.
        output.to = to<DataType::QAsymmS8>(codes.quantization);
        TensorInfo spaced = codes;
        for (const Index stride : detail::strides_of(codes)) spaced.strides.push_back(2 * stride);
        std::vector<std::int8_t> out(2 * expected.size());
        REQUIRE(accepted(processor.plan(images, output, {target})).run(images, view(out, spaced)).ok());
        std::vector<std::int8_t> wanted;
        for (const std::int8_t code : expected_codes) wanted.insert(wanted.end(), {code, 0});
        CHECK(out == wanted);
      }
    }
  }

  TEST_CASE("channels last is a permutation") {
    const std::vector<std::uint8_t> levels = noise(Index{50} * 70 * 4);
    const SourceImage image = view<DataType::QAsymmU8>(levels, {50, 70, 3});
    for (const auto& [family, config] : small_configs) {
      INFO(family);
      const ImageProcessor processor = processor_of(family, config);
      const Shape shape = accepted(processor.plan(image)).output().shape;
      const Index plane = shape.rank() == 2 ? shape[1] / 3 : shape[shape.rank() - 2] * shape[shape.rank() - 1];
      const std::vector<float> first = values_of(processor, image);
      std::vector<float> expected;
      for (Index start = 0; start < std::ssize(first); start += 3 * plane) {
        for (Index i = 0; i < 3 * plane; ++i) expected.push_back(first[std::size_t(start + i % 3 * plane + i / 3)]);
      }
      CHECK(values_of(accepted(processor.plan(image, {.is_channels_last = true})), {&image, 1}) == expected);
    }
  }

  TEST_CASE("the workspace is a few rows" * doctest::skip(!detail::is_simd(*selected_target({})))) {
    const TensorInfo photo{DataType::QAsymmU8, {3024, 4032, 4}};
    for (const char* family : {"CLIP", "Sam", "Gemma3", "Qwen2VL", "Idefics3", "Pixtral"}) {
      INFO(family);
      CHECK_LT(accepted(processor_of(family, "{}").plan(photo)).workspace_bytes(), 50 * 4032 * 4);
    }
  }

  TEST_CASE("a config means the same however it is spelled or saved") {
    const std::vector<std::uint8_t> levels = noise(Index{20} * 31 * 3);
    const SourceImage image = view<DataType::QAsymmU8>(levels, {20, 31, 3});
    const std::vector<float> expected = values_of(processor_of("ViT", R"({"size": {"height": 7, "width": 7}})"), image);
    for (const char* text : {R"({"feature_extractor_type": "ViTFeatureExtractor", "size": 7, "unused": [{}]})",
                             "\xef\xbb\xbf{\r\n\t\"image_processor_type\": \"ViTImageProcessorFast\", // Small.\r\n"
                             "\"size\": 7.0, \"do_resize\": 1}\r\n",
                             R"({"image_processor": {"image_processor_type": "ViTImageProcessor", "size": [7, 7]}})"}) {
      CHECK(values_of(accepted(ImageProcessor::from_json(text)), image) == expected);
    }
    CHECK(values_of(accepted(ImageProcessor::from_json("{}", {.family = "ViT", .overrides = R"({"size": 7})"})),
                    image) == expected);
  }

  TEST_CASE("a folder gives the file that transformers would read") {
    const Folder folder;
    const auto family = [&] { return accepted(ImageProcessor::from_pretrained(folder.path)).options().family; };
    const auto refusal = [&](const char* name) { return ImageProcessor::from_pretrained(folder.path / name).status(); };
    check_says(refusal("absent.json"), "absent.json: No such file");
    check_says(refusal(""), "there is no preprocessor_config.json");
    folder.write("config.json", R"({"architecture": "resnet18", "pretrained_cfg": {}})");
    CHECK_EQ(family(), "TimmWrapper");
    folder.write("config.json", R"({"model_type": "resnet"})");
    check_says(refusal("config.json"), "describes a model, and not its input");
    folder.write("preprocessor_config.json", "{}");
    folder.write("processor_config.json", "{}");
    CHECK_EQ(family(), "ConvNext");
    folder.write("config.json", R"({"model_type": "beit"})");
    check_says(refusal(""), R"(no family is known for the model_type "beit")");
    folder.write("processor_config.json", R"({"image_processor": {"image_processor_type": "SamImageProcessor"}})");
    CHECK_EQ(family(), "Sam");
  }

  TEST_CASE("configs are refused by name") {
    const auto refused = [](const std::string& text, const std::string& words, const char* family = "ViT") {
      check_says(ImageProcessor::from_json(text, {.family = family}).status(), words);
    };
    refused(R"({"image_processor_type": "BeitImageProcessor"})", R"("BeitImageProcessor" is not one of ViT, DeiT)", "");
    refused("{}", "the config has no image_processor_type", "");
    refused("{\n\"size\": 7,}", "the config is not JSON: parse error at line 2");
    refused(std::string("\xff\xfe{\0}\0", 6), "is UTF-16, or not text; save it as UTF-8");
    refused(std::string(100000, '[') + std::string(100000, ']'), "must hold a JSON object");
    refused(std::string(std::size_t{1} << 24, ' ') + "{}", "has over 16777216 bytes");
    refused(R"({"resample": 5})", "resample is 5, the Hamming filter");
    refused(R"({"size": 16385})", "size must be a whole number from 1 to 16384, but is 16385");
    refused(R"({"size": {"height": 3}})", "size must give a height and a width");
    refused(R"({"size": {"heigth": 3}})", R"(size has the unknown key "heigth")");
    refused(R"({"do_resize": "no"})", R"(do_resize must be true or false, but is "no")");
    refused(R"({"image_std": [1, 0, 1]})", "image_std must be a number from 1e-09");
    refused(R"({"do_center_crop": true})", "the config needs crop_size");
    refused(R"({"size": 5})", "size needs a longest_edge", "Sam");
    refused(R"({"interpolation": "hamming"})", R"(or "box", but is "hamming")", "TimmWrapper");
    check_says(ImageProcessor::from_json("{}", {.family = "ViT", .overrides = R"({"sise": 7})"}).status(),
               R"(the override "sise" would have no effect)");
  }

  TEST_CASE("images and outputs are refused when planning") {
    const auto refused = [](const char* family, const Shape& shape, const std::string& words,
                            const ProcessorOutput& output = {}) {
      check_says(processor_of(family, "{}").plan(TensorInfo{DataType::QAsymmU8, shape}, output).status(), words);
    };
    refused("ViT", {3, 50, 60}, "the shape must be [H, W, C], with pixels of 1, 3 or 4 channels, but is [3, 50, 60]");
    refused("ViT", {50, 0, 3}, "the shape must be");
    refused("ViT", {50, 60, 4}, "an image has 4 channels, but the config has statistics for 3");
    refused("CLIP", {1, 100000, 3}, "would be resized to 22400000x224");
    refused("Qwen2VL", {1, 201, 3}, "over 200 times the other");
    refused("ViT", {5, 5, 3}, "must have 8 bits or more", {to<DataType::QAsymmS4>({1.0f})});
    refused("ViT", {5, 5, 3}, "the output's codes need a scale", {to<DataType::QAsymmS8>()});
    refused("ViT", {5, 5, 3}, "sample_sizes must add up to the 1 images", {.sample_sizes = {2, -1}});

    const std::array<SourceImage, 2> two = {TensorInfo{DataType::QAsymmU8, {5, 6, 3}},
                                            TensorInfo{DataType::QAsymmU8, {6, 5, 3}}};
    check_says(processor_of("ViT", R"({"do_resize": false})").plan(two).status(), "come to 6x5 and to 5x6");
    check_says(processor_of("Sam", R"({"pad_size": 9})").plan(two).status(), "but pad_size is 9x9");
    const ImageProcessor huge = processor_of("Qwen2VL", R"({"min_pixels": 2e8, "max_pixels": 3e8})");
    check_says(huge.plan(two).status(), "over 1073741824 elements for each image");
  }

  TEST_CASE("a run that is refused writes nothing, though only its last image is wrong") {
    const std::vector<std::uint8_t> levels = noise(Index{6} * 5 * 3);
    const SourceImage good = view<DataType::QAsymmU8>(levels, {6, 5, 3});
    const ProcessorPlan plan = accepted(processor_of("ViT", R"({"size": 4})").plan(std::array{good, good}));
    std::vector<float> out(96, 7);
    const auto refused = [&](const SourceImage& last, const std::string& words) {
      check_says(plan.run(std::array{good, last}, view(out, plan.output())), words);
      CHECK(out == std::vector<float>(96, 7));
    };
    refused(view<DataType::QAsymmU8>(levels, {5, 6, 3}), "shape must be [6, 5, 3]");
    refused(view<DataType::QAsymmU8>(std::span(levels).first(9), {6, 5, 3}), "the buffer holds 9 elements");
    refused(view(out, good.pixels().info()), "in and out overlap");
    refused({good.pixels(), {2}}, "image 1 differs from the planned one");
    check_says(plan.run(good, view(out, plan.output())), "the plan takes 2 images, but is given 1");
  }
}

}  // namespace qkern::test
