// DETR and RT-DETR pad their images to one size, and mask the padding.
#pragma once

#include <qkern/processor/steps.hpp>

#include <vector>

namespace qkern::inline QKERN_ISA::detail::processor {

inline Recipe masking_recipe(Config& config, ProcessorBackend backend, const Step& resize, bool pads) {
  return recipe_of(config, backend, [resize, padding = usual_padding(config, pads)](const Request& request) {
    Batch batch = stacked(after(resize, request.images), padding, request);
    if (!padding.pads) return batch;
    std::vector<SideOutput::MaskPlanes> planes;
    planes.reserve(batch.portions.size());
    for (const Portion& portion : batch.portions) planes.push_back({1, portion.size().height, portion.size().width});
    const Shape& padded = batch.portions.front().destination.shape;
    batch.side_outputs.emplace_back("pixel_mask", Shape{planes.size(), padded[0], padded[1]}, planes);
    return batch;
  });
}

/// Older files have a number for `size`, beside `max_size`, and another name for `do_pad`.
inline Recipe read_detr(Config& config, ProcessorBackend backend) {
  Step resize = no_step;
  if (config.flag("do_resize")) {
    SizeSetting size = config.size("size", false);
    if (config.is_number("size") && config.has("max_size"))
      size.longest_edge = config.integer("max_size", 1, most_config_side);
    resize = usual_resize(config, backend, size);
  }
  return masking_recipe(config, backend, resize,
                        config.flag(config.mentions("do_pad") ? "do_pad" : "pad_and_return_pixel_mask"));
}

inline Recipe read_rt_detr(Config& config, ProcessorBackend backend) {
  return masking_recipe(config, backend, usual_resize(config, backend), config.flag("do_pad"));
}

}  // namespace qkern::inline QKERN_ISA::detail::processor
