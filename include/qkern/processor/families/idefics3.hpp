// Idefics3 and SmolVLM cut an image into squares, and follow them with the whole of it in one more.
#pragma once

#include <qkern/processor/steps.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::processor {

/// The size with this longer side, and the other in proportion, rounded down.
inline Size with_longer_side(const Size& in, Index side) {
  const double ratio = as_real(in.width) / as_real(in.height);
  if (in.width >= in.height) return {floor_of(as_real(side) / ratio), side};
  return {side, floor_of(as_real(side) * ratio)};
}

/// The shorter side is even, unless the family's own limit then shrinks it.
inline Size idefics3_size(const Size& in, Index longest) {
  constexpr Index limit = 4096;
  Size size = with_longer_side(in, longest);
  Index& shorter = in.width >= in.height ? size.height : size.width;
  shorter = std::max<Index>(shorter + shorter % 2, 1);
  if (std::max(size.height, size.width) > limit) size = with_longer_side(size, limit);
  return {std::max<Index>(size.height, 1), std::max<Index>(size.width, 1)};
}

struct Squares {
  Resizer resize;
  Index side;
  bool splits;
  bool pads;
  bool reports_grids;

  /// `[samples, squares, C, side, side]`, or with its channels last.
  [[nodiscard]] Batch batch_of(std::vector<Portion> images, const Request& request) const {
    Batch batch;
    std::vector<Index> counts;  // Of each sample's squares.
    std::vector<std::int64_t> rows;
    std::vector<std::int64_t> columns;
    for (const Index sample_size : request.sample_sizes) {
      Index count = 0;
      for (Index i = 0; i < sample_size; ++i) {
        Portion& image = images[rows.size()];
        const Size grid = splits ? split(image) : Size{};
        if (grid.height > 0)
          batch.portions.emplace_back(image).destination = destination_of(grid, {counts.size(), count}, request);
        count += grid.height * grid.width;
        resize(image, {side, side});
        batch.portions.emplace_back(image).destination =
            request.with_image({.first = {counts.size(), count++}}, {side, side});
        rows.push_back(grid.height);
        columns.push_back(grid.width);
      }
      counts.push_back(count);
    }
    pad_samples(batch, counts, request);
    if (reports_grids) {
      batch.side_outputs.emplace_back("rows", Shape{rows.size()}, rows);
      batch.side_outputs.emplace_back("cols", Shape{columns.size()}, columns);
    }
    return batch;
  }

  /// Resizes to whole squares, and gives their rows and columns. One square alone counts as none.
  [[nodiscard]] Size split(Portion& image) const {
    const Size in = image.size();
    const Size fitted = with_longer_side(in, rounded_up(std::max(in.height, in.width), side));
    resize(image, {rounded_up(fitted.height, side), rounded_up(fitted.width, side)});
    if (image.size() == Size{side, side}) return {};
    return {image.size().height / side, image.size().width / side};
  }

  [[nodiscard]] Destination destination_of(const Size& grid, const Dims& first, const Request& request) const {
    Destination destination{first};
    destination.along(grid.height, 1, grid.width).along(side, request.row_axis(2));
    destination.along(grid.width, 1).along(side, request.row_axis(2) + 1);
    return destination.along(request.channels, request.channel_axis(2));
  }

  /// Gives each sample as many squares as the fullest has.
  void pad_samples(Batch& batch, const std::vector<Index>& counts, const Request& request) const {
    const Index most = *std::max_element(counts.begin(), counts.end());
    batch.shape = request.shape_of({counts.size(), most}, {side, side});
    std::vector<SideOutput::MaskPlanes> planes;
    for (std::size_t sample = 0; sample < counts.size(); ++sample) {
      const Index missing = most - counts[sample];
      planes.insert(planes.end(), {{counts[sample], side, side}, {missing, 0, 0}});
      if (missing == 0) continue;
      if (!pads) throw Refusal("the samples come to different numbers of squares, and do_pad is false");
      batch.blanks.push_back(request.with_image(Destination{{sample, counts[sample]}}.along(missing, 1), {side, side}));
    }
    if (pads) batch.side_outputs.emplace_back("pixel_attention_mask", Shape{counts.size(), most, side, side}, planes);
  }
};

inline Step idefics3_resize(Config& config, ProcessorBackend backend) {
  const SizeSetting size = size_setting(config);
  if (size.height > 0) return usual_resize(config, backend, size);
  if (size.longest_edge == 0) throw Refusal("size needs a longest_edge, or a height and a width, in this family");
  return resize_step(config, backend, [size](const Size& in) { return idefics3_size(in, size.longest_edge); });
}

inline Recipe read_idefics3(Config& config, ProcessorBackend backend) {
  const Squares squares{resizer_of(config, backend), config.size("max_image_size").longest_edge,
                        config.flag("do_image_splitting"), config.flag("do_pad"), config.flag("return_row_col_info")};
  if (squares.side == 0) throw Refusal("max_image_size needs a longest_edge");
  const Step resize = config.flag("do_resize") ? idefics3_resize(config, backend) : no_step;
  return recipe_of(config, backend, [squares, resize](const Request& request) {
    return squares.batch_of(after(resize, request.images), request);
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::processor
