// The families that make one image of a fixed size.
#pragma once

#include <qkern/processor/steps.hpp>

namespace qkern::inline QKERN_ISA::detail::processor {

/// Also DeiT, SigLIP and BiT, which differ only in their defaults.
inline Recipe read_vit(Config& config, ProcessorBackend backend) {
  const Padding padding = usual_padding(config, config.flag("do_pad"));
  return recipe_of(config, backend, stacker(usual_resize(config, backend), usual_crop(config, backend), padding));
}

inline Recipe read_clip(Config& config, ProcessorBackend backend) {
  if (!config.flag("use_square_size") || !config.flag("do_resize")) return read_vit(config, backend);
  const Step resize = usual_resize(config, backend, {224, 224});  // Whatever the config's size is.
  const Padding padding = usual_padding(config, config.flag("do_pad"));
  return recipe_of(config, backend, stacker(resize, usual_crop(config, backend), padding));
}

inline Recipe read_mobilenet_v2(Config& config, ProcessorBackend backend) {
  return recipe_of(config, backend, stacker(usual_resize(config, backend), usual_crop(config, backend), {}));
}

/// A small size is cropped from a larger one, and a large one is stretched to.
inline Step convnext_resize(Config& config, ProcessorBackend backend) {
  const Index side = size_setting(config).shortest_edge;
  if (side == 0) throw Refusal("size needs a shortest_edge in this family");
  if (side >= 384) return usual_resize(config, backend, {side, side});
  const Index shortest = floor_of(as_real(side) / config.real("crop_pct", 0.01, 100));
  if (shortest == 0) throw Refusal("crop_pct leaves no pixel of the size");
  return [resize = usual_resize(config, backend, {.shortest_edge = shortest}),
          crop = center_crop_to({side, side}, backend)](Portion& portion) {
    resize(portion);
    portion << crop;
  };
}

inline Recipe read_convnext(Config& config, ProcessorBackend backend) {
  const Step resize = config.flag("do_resize") ? convnext_resize(config, backend) : no_step;
  return recipe_of(config, backend, stacker(resize, usual_crop(config, backend), {}));
}

}  // namespace qkern::inline QKERN_ISA::detail::processor
