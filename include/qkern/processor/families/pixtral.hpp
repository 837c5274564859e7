// Pixtral shrinks an image to fit a size, and then stretches it to whole patches.
#pragma once

#include <qkern/processor/steps.hpp>

#include <algorithm>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::processor {

inline Step pixtral_resize(Config& config, ProcessorBackend backend) {
  const SizeSetting size = size_setting(config);
  const Size limit = size.longest_edge > 0 ? Size{size.longest_edge, size.longest_edge} : Size{size.height, size.width};
  if (limit.height == 0) throw Refusal("size needs a longest_edge, or a height and a width, in this family");
  return resize_step(config, backend, [limit, patch = height_and_width(config, "patch_size")](const Size& in) {
    const double ratio =
        std::max({as_real(in.height) / as_real(limit.height), as_real(in.width) / as_real(limit.width), 1.0});
    return Size{rounded_up(floor_of(as_real(in.height) / ratio), patch.height),
                rounded_up(floor_of(as_real(in.width) / ratio), patch.width)};
  });
}

inline Recipe read_pixtral(Config& config, ProcessorBackend backend) {
  const Step resize = config.flag("do_resize") ? pixtral_resize(config, backend) : no_step;
  const Step crop = usual_crop(config, backend);
  return recipe_of(config, backend, [resize, crop, backend, pads = config.flag("do_pad")](const Request& request) {
    const std::vector<Portion> resized = after(resize, request.images);
    Batch batch = stacked(after(crop, resized), {pads}, request);
    batch.side_outputs = {sizes_of("image_sizes", backend == ProcessorBackend::Pil ? batch.portions : resized)};
    return batch;
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::processor
