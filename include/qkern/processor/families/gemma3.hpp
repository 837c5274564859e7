// Gemma 3 may "pan and scan": it follows a long image with some crops along it.
#pragma once

#include <qkern/processor/steps.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::processor {

struct PanAndScan {
  Index least_side;
  Index most_crops;
  double least_ratio;

  [[nodiscard]] std::vector<Crop> crops_of(const Size& in) const {
    const Index longer = std::max(in.width, in.height);
    const Index shorter = std::min(in.width, in.height);
    const double ratio = as_real(longer) / as_real(shorter);
    const Index count = std::min(most_crops, std::max<Index>(std::min(longer / least_side, floor_of(ratio + 0.5)), 2));
    const Index length = (longer + count - 1) / count;
    std::vector<Crop> crops;
    if (ratio < least_ratio || std::min(length, shorter) < least_side) return crops;
    for (Index start = 0; start < count * length; start += length) {
      const Index kept = std::min(length, longer - start);
      crops.push_back(in.width >= in.height ? Crop{start, 0, kept, shorter} : Crop{0, start, shorter, kept});
    }
    return crops;
  }
};

inline Recipe read_gemma3(Config& config, ProcessorBackend backend) {
  std::optional<PanAndScan> scan;
  if (config.flag("do_pan_and_scan")) {
    scan = {config.integer("pan_and_scan_min_crop_size", 1, most_config_side),
            config.integer("pan_and_scan_max_num_crops", 1, 256),
            config.real("pan_and_scan_min_ratio_to_activate", 0, most_factor)};
  }
  const bool always_resizes = scan && backend == ProcessorBackend::Torchvision;
  const Step resize =
      always_resizes ? usual_resize(config, backend, size_setting(config)) : usual_resize(config, backend);
  return recipe_of(config, backend, [scan, resize](const Request& request) {
    std::vector<Portion> portions;
    std::vector<std::int64_t> counts;
    for (const Portion& image : request.images) {
      const std::vector<Crop> crops = scan ? scan->crops_of(image.size()) : std::vector<Crop>();
      portions.push_back(image);
      for (const Crop& crop : crops) portions.emplace_back(image) << crop;
      counts.push_back(std::ssize(crops));
    }
    Batch batch = stacked(after(resize, portions), {}, request);
    batch.side_outputs.emplace_back("num_crops", Shape{counts.size()}, counts);
    return batch;
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::processor
