// SAM fits an image into a square, and reports its size before and after.
#pragma once

#include <qkern/processor/steps.hpp>

#include <vector>

namespace qkern::inline QKERN_ISA::detail::processor {

inline Step sam_resize(Config& config, ProcessorBackend backend) {
  const Index longest = size_setting(config).longest_edge;
  if (longest == 0) throw Refusal("size needs a longest_edge in this family");
  return resize_step(config, backend, [longest](const Size& in) { return size_by_edges(in, 0, longest); });
}

inline Recipe read_sam(Config& config, ProcessorBackend backend) {
  const Step resize = config.flag("do_resize") ? sam_resize(config, backend) : no_step;
  const Step crop = usual_crop(config, backend);
  const Padding padding = usual_padding(config, config.flag("do_pad"));
  return recipe_of(config, backend, [resize, crop, padding](const Request& request) {
    const std::vector<Portion> resized = after(resize, request.images);
    Batch batch = stacked(after(crop, resized), padding, request);
    batch.side_outputs = {sizes_of("original_sizes", request.images), sizes_of("reshaped_input_sizes", resized)};
    return batch;
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::processor
