// Reads configs, and runs those that are accepted. Raw bytes are seldom JSON, so most are built from a vocabulary.
#include <qkern/image_processor.hpp>

#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace qkern::fuzz::configs {
namespace {

constexpr std::array keys = {"do_resize",
                             "size",
                             "default_to_square",
                             "resample",
                             "do_center_crop",
                             "crop_size",
                             "do_rescale",
                             "rescale_factor",
                             "do_normalize",
                             "image_mean",
                             "image_std",
                             "do_convert_rgb",
                             "do_pad",
                             "pad_size",
                             "crop_pct",
                             "max_size",
                             "use_square_size",
                             "do_pan_and_scan",
                             "pan_and_scan_min_crop_size",
                             "pan_and_scan_max_num_crops",
                             "pan_and_scan_min_ratio_to_activate",
                             "min_pixels",
                             "max_pixels",
                             "patch_size",
                             "merge_size",
                             "temporal_patch_size",
                             "do_image_splitting",
                             "max_image_size",
                             "return_row_col_info",
                             "input_size",
                             "interpolation",
                             "crop_mode",
                             "mean",
                             "std",
                             "image_processor",
                             "pretrained_cfg"};
constexpr std::array oddities = {"null",       "true",    "false",         "-1", "0.5", "0.01",
                                 "16384",      "1e300",   "1099511627776", "[]", "{}",  "\"border\"",
                                 "\"squash\"", "\"box\"", "[0.5, 0.25, 2]"};

std::string value_from(FuzzedDataProvider& data) {
  const auto number = [&] { return std::to_string(data.ConsumeIntegralInRange(0, 63)); };
  const auto pair = [&](const std::string& first, const std::string& second) {
    const std::string start = "{\"" + first + "\": " + number();
    return start + ", \"" + second + "\": " + number() + "}";
  };
  switch (data.ConsumeIntegralInRange(0, 8)) {
    case 0: return number();
    case 1: return pair("height", "width");
    case 2: return pair("shortest_edge", "longest_edge");
    case 3: return pair("max_height", "max_width");
    case 4: return "{\"longest_edge\": " + number() + "}";
    case 5: return "[3, " + number() + ", 9]";
    default: return data.PickValueInArray(oddities);
  }
}

void require(bool holds, const char* what, const std::string& config) {
  if (holds) return;
  std::fprintf(stderr, "%s, for %s\n", what, config.c_str());
  std::abort();
}

void try_config(const std::uint8_t* bytes, std::size_t size) {
  static_cast<void>(ImageProcessor::from_json({reinterpret_cast<const char*>(bytes), size}));

  FuzzedDataProvider data(bytes, size);
  const ProcessorOptions options{data.ConsumeBool() ? ProcessorBackend::Pil : ProcessorBackend::Torchvision,
                                 std::string(data.PickValueInArray(detail::processor::families).name)};
  static const std::vector<std::uint8_t> levels(std::size_t{64} * 64 * 4, 200);
  std::vector<SourceImage> images;
  for (int count = data.ConsumeIntegralInRange(1, 2); count > 0; --count) {
    const Shape shape{data.ConsumeIntegralInRange(1, 64), data.ConsumeIntegralInRange(1, 64),
                      data.PickValueInArray({3, 1, 4})};
    images.emplace_back(view<DataType::QAsymmU8>(levels, shape));
  }
  std::string config = "{\"unused\": 0";
  for (int count = data.ConsumeIntegralInRange(0, 8); count > 0; --count) {
    config.append(", \"").append(data.PickValueInArray(keys)).append("\": ").append(value_from(data));
  }
  config += "}";

  const Result<ImageProcessor> processor = ImageProcessor::from_json(config, options);
  if (!processor.ok()) return;
  const Result<ProcessorPlan> plan = processor->plan(images);
  if (!plan.ok() || plan->output().element_count() > 50000 || plan->workspace_bytes() > 50000) return;
  std::vector<float> out(static_cast<std::size_t>(plan->output().element_count()), std::nanf(""));
  require(plan->run(images, view(out, plan->output())).ok(), "a plan refuses its own images", config);
  require(std::all_of(out.begin(), out.end(), [](float x) { return std::isfinite(x); }), "a value is missing", config);
  for (const SideOutput& side : plan->side_outputs()) require(!side.values().empty(), side.name(), config);
}

}  // namespace
}  // namespace qkern::fuzz::configs

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  qkern::fuzz::configs::try_config(bytes, size);
  return 0;
}
