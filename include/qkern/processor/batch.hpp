// What a family makes of some images: the portions of `pixel_values`, each a pipeline, and the side outputs.
#pragma once

#include <qkern/processor/refusal.hpp>
#include <qkern/processor/side_output.hpp>
#include <qkern/processor/source_image.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::processor {

/// The limits of an image at any step. A config that is within its own can pass these, given a very thin image.
inline constexpr Index most_side = Index{1} << 24;
inline constexpr Index most_pixels = Index{1} << 28;

struct Size {
  Index height;
  Index width;

  friend bool operator==(const Size&, const Size&) = default;
  [[nodiscard]] std::string text() const { return std::to_string(width) + "x" + std::to_string(height); }
};

/// Where a portion lies in `pixel_values`.
struct Destination {
  /// The portion's shape gets one more axis. A step along it is `step` steps along `axis` of `pixel_values`.
  Destination& along(Index extent, int axis, Index step = 1) {
    shape.push_back(extent);
    axes.push_back(axis);
    steps.push_back(step);
    return *this;
  }

  Dims first{};  // The leading coordinates of its first element. The rest are 0.
  Shape shape{};
  Dims axes{};
  Dims steps{};
};

/// Each of `count` channels, `times` over.
inline SelectChannels repeated_channels(Index count, Index times) {
  Dims selected;
  for (Index i = 0; i < count * times; ++i) selected.push_back(i / times);
  return selected;
}

/// An image on its way to a destination, as HWC levels.
class Portion {
 public:
  Portion(std::size_t image, const TensorInfo& pixels) : image_(image), pipeline_(pixels), pixels_(pixels) {}

  /// Which of the batch's images it comes from.
  [[nodiscard]] std::size_t image() const { return image_; }
  [[nodiscard]] const Pipeline& pipeline() const { return pipeline_; }
  [[nodiscard]] Size size() const { return {pixels_.shape[0], pixels_.shape[1]}; }
  [[nodiscard]] Index channels() const { return pixels_.shape[2]; }

  template <class Descriptor>
  Portion& operator<<(const Descriptor& stage) {
    pixels_ = required(output_info(pixels_, stage));
    pipeline_ << stage;
    return *this;
  }

  /// Gives it `count` channels, if it has only one.
  void spread_grey(Index count) {
    if (channels() < count) *this << repeated_channels(1, count);
  }

  Size border{};            // Real zeros, below it and to its right.
  Index repeats = 1;        // Of each channel.
  Destination destination;  // It has the elements of the portion with its border and its repeats, in their order.

 private:
  std::size_t image_;
  Pipeline pipeline_;
  TensorInfo pixels_;
};

/// What a family is asked for.
struct Request {
  std::vector<Portion> images;
  std::vector<Index> sample_sizes;  // How many of the images each sample has.
  Index channels;                   // Of the output.
  bool is_channels_last;

  /// The shape of `pixel_values`, where it ends with the axes of an image.
  [[nodiscard]] Shape shape_of(Shape leading, const Size& size) const {
    if (!is_channels_last) leading.push_back(channels);
    leading.push_back(size.height);
    leading.push_back(size.width);
    if (is_channels_last) leading.push_back(channels);
    return leading;
  }

  /// Among those, after `leading` others. The axis of the columns follows that of the rows.
  [[nodiscard]] int row_axis(int leading) const { return is_channels_last ? leading : leading + 1; }
  [[nodiscard]] int channel_axis(int leading) const { return is_channels_last ? leading + 2 : leading; }

  /// Adds the axes of an image to a destination whose `first` has all of the leading coordinates.
  [[nodiscard]] Destination with_image(Destination destination, const Size& size) const {
    const int leading = destination.first.rank();
    return destination.along(size.height, row_axis(leading))
        .along(size.width, row_axis(leading) + 1)
        .along(channels, channel_axis(leading));
  }
};

struct Batch {
  Shape shape;  // Of `pixel_values`.
  std::vector<Portion> portions;
  std::vector<Destination> blanks{};  // They hold real zeros.
  std::vector<SideOutput> side_outputs{};
};

/// A family with its settings.
using Arranger = std::function<Batch(const Request&)>;

/// How the images of a batch come to one size.
struct Padding {
  bool pads = false;
  std::optional<Size> size{};  // By default, the greatest height and width among them.
};

/// The portions one after another, as `[N, C, H, W]` or `[N, H, W, C]`.
inline Batch stacked(std::vector<Portion> portions, const Padding& padding, const Request& request) {
  Size size = padding.size.value_or(portions.front().size());
  for (const Portion& portion : portions) {
    if (!padding.pads && portion.size() != size) {
      throw Refusal("the images come to " + size.text() + " and to " + portion.size().text() +
                    ", which do not stack; process them one at a time");
    }
    const Size both{std::max(size.height, portion.size().height), std::max(size.width, portion.size().width)};
    if (padding.size && both != size) {
      throw Refusal("an image comes to " + portion.size().text() + ", but pad_size is " + size.text());
    }
    size = both;
  }
  Index count = 0;
  for (Portion& portion : portions) {
    portion.border = {size.height - portion.size().height, size.width - portion.size().width};
    portion.destination = request.with_image({.first = {count++}}, size);
  }
  return {request.shape_of({count}, size), std::move(portions)};
}

/// The height and the width of each portion.
inline SideOutput sizes_of(const char* name, const std::vector<Portion>& portions) {
  std::vector<std::int64_t> values;
  for (const Portion& portion : portions) values.insert(values.end(), {portion.size().height, portion.size().width});
  return {name, {portions.size(), 2}, values};
}

}  // namespace qkern::inline QKERN_ISA::detail::processor
