// Qwen2-VL keeps an image's proportions within a budget of pixels, and gives a row for each patch.
#pragma once

#include <qkern/processor/steps.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::processor {

/// The nearest size whose sides are multiples of `unit`, and whose area is within the budget.
inline Size size_within(const Size& in, Index unit, Index least_area, Index most_area) {
  if (std::max(in.height, in.width) > 200 * std::min(in.height, in.width)) {
    throw Refusal("an image of " + in.text() + " has one side over 200 times the other, which this family refuses");
  }
  const auto in_units = [&](const auto& count) {
    return Size{count(as_real(in.height)) * unit, count(as_real(in.width)) * unit};
  };
  const double area = as_real(in.height * in.width);
  const Size nearest = in_units([&](double side) { return round_to<Index>(side / as_real(unit), Ties::ToEven); });
  if (nearest.height * nearest.width > most_area) {
    const double shrinkage = std::sqrt(area / as_real(most_area));
    return in_units([&](double side) { return std::max<Index>(floor_of(side / shrinkage / as_real(unit)), 1); });
  }
  if (nearest.height * nearest.width >= least_area) return nearest;
  const double growth = std::sqrt(as_real(least_area) / area);
  return in_units([&](double side) { return ceiling_of(side * growth / as_real(unit)); });
}

struct Patches {
  Index side;
  Index merged;  // The patches of a square of this side follow one another.
  Index frames;  // A still image is repeated this often.

  /// A patch is `[C, frames, side, side]`, or with its channels last.
  [[nodiscard]] Batch batch_of(const std::vector<Portion>& images, const Request& request) const {
    const Index channels = request.channels;
    const Index pixel_step = request.is_channels_last ? channels : 1;
    const Index frame_step = side * side * pixel_step;
    const Index frames_at_once = max_rank / channels;  // As many as `SelectChannels` can repeat.
    Batch batch{{0, channels * frames * side * side}, {}};
    std::vector<std::int64_t> grids;
    for (const Portion& image : images) {
      if (image.size().height % (side * merged) != 0 || image.size().width % (side * merged) != 0) {
        throw Refusal("an image of " + image.size().text() + " is not whole squares of " +
                      std::to_string(side * merged) + " pixels, and do_resize is false");
      }
      const Size grid{image.size().height / side, image.size().width / side};
      for (Index frame = 0; frame < frames; frame += frames_at_once) {
        Portion& portion = batch.portions.emplace_back(image);
        portion.repeats = std::min(frames_at_once, frames - frame);
        portion.destination = {.first = {batch.shape[0], frame * frame_step}};
        portion.destination.along(grid.height / merged, 0, grid.width * merged).along(merged, 0, merged);
        portion.destination.along(side, 1, side * pixel_step);
        portion.destination.along(grid.width / merged, 0, merged * merged).along(merged, 0).along(side, 1, pixel_step);
        portion.destination.along(channels, 1, request.is_channels_last ? 1 : frames * frame_step);
        portion.destination.along(portion.repeats, 1, frame_step);
      }
      batch.shape[0] += grid.height * grid.width;
      grids.insert(grids.end(), {1, grid.height, grid.width});
    }
    batch.side_outputs.emplace_back("image_grid_thw", Shape{images.size(), 3}, grids);
    return batch;
  }
};

/// The edges of `size` are areas here. Older files have `min_pixels` and `max_pixels` for them.
inline Step qwen2_vl_resize(Config& config, ProcessorBackend backend, Index unit) {
  constexpr Index most_area = Index{1} << 40;  // Some files mean no limit. The resized size has one anyway.
  const bool has_both = config.has("min_pixels") && config.has("max_pixels");
  const SizeSetting size = has_both ? SizeSetting{} : config.size("size", false, most_area);
  const Index least = config.has("min_pixels") ? config.integer("min_pixels", 1, most_pixels) : size.shortest_edge;
  const Index most = config.has("max_pixels") ? config.integer("max_pixels", 1, most_area) : size.longest_edge;
  if (least == 0 || most == 0) throw Refusal("size needs a shortest_edge and a longest_edge in this family");
  return resize_step(config, backend, [=](const Size& in) { return size_within(in, unit, least, most); });
}

inline Recipe read_qwen2_vl(Config& config, ProcessorBackend backend) {
  const Patches patches{config.integer("patch_size", 1, 1024), config.integer("merge_size", 1, 16),
                        config.integer("temporal_patch_size", 1, 16)};
  const Step resize =
      config.flag("do_resize") ? qwen2_vl_resize(config, backend, patches.side * patches.merged) : no_step;
  return recipe_of(config, backend, [patches, resize](const Request& request) {
    return patches.batch_of(after(resize, request.images), request);
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::processor
