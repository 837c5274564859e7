// A region is a resize of a box with a border around it, or a warp. So this kernel has no loops of its own.
#pragma once

#include <qkern/kernels/regions/checks.hpp>
#include <qkern/kernels/resize/driver.hpp>
#include <qkern/kernels/warp/driver.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// What a checked `Regions` comes to, for images of one type.
class RegionsRecipe {
 public:
  RegionsRecipe(const Regions& regions, const Output& out)
      : resize_(resize_of(regions)),
        batch_(ImageAxes::of(out.info.shape)),
        type_(out.info.type),
        elements_(&out.type),
        border_(border_pixel(regions.color, out)) {}

  [[nodiscard]] const ImageAxes& batch() const { return batch_; }
  [[nodiscard]] const PixelBytes& border() const { return border_; }

  /// An image with no place gets a box of its own size, which lies outside the input.
  [[nodiscard]] Rect box_of(const Places& places, Index image) const {
    if (image < std::ssize(places.boxes())) return window_of(places.boxes()[to_size(image)]);
    return {-batch_.width, 0, batch_.width, batch_.height};
  }

  [[nodiscard]] ResizeRecipe resize_for(const Rect& box) const {
    return {{1, box.height, box.width, batch_.channels}, batch_, type_, *elements_, resize_};
  }

  [[nodiscard]] WarpRecipe warp_for(const PointMap& map) const {
    return {WarpGrid(map), border_, elements_->lowest < 0};
  }

  /// A box whose filters are longer than those of any that the checks let through. Its sides are over an eighth
  /// longer, since a filter's taps and a table's padding grow in steps.
  [[nodiscard]] Rect box_beyond_all(const ImageAxes& in) const {
    const Index side = larger(longest_box_side(in), larger(batch_.width, batch_.height)) / 8 * 9 + 64;
    return {0, 0, side, side};
  }

  /// One of twice the batch's size, which OpenCV's rules may filter in another way than all the rest.
  [[nodiscard]] Rect halved_box() const { return {0, 0, 2 * batch_.width, 2 * batch_.height}; }

  /// The same recipe with Pillow's weights. Those have the same taps as torchvision's, and need no search for a scale.
  [[nodiscard]] RegionsRecipe for_its_taps() const {
    RegionsRecipe copy = *this;
    copy.resize_.resampling.arithmetic = ResizeArithmetic::Pillow;
    return copy;
  }

 private:
  Resize resize_;
  ImageAxes batch_;
  DataType type_;
  const TypeFacts* elements_;
  PixelBytes border_;
};

QKERN_LAZY class RegionRows final : public RowMaker {
 public:
  RegionRows(const RowMaker& source, const RegionsRecipe& recipe)
      : RowMaker(recipe.batch(), source), source_(source), recipe_(recipe) {}

  static bool can_make(const RegionsRecipe& recipe, const ImageAxes& in) {
    return ResizedRows<Unused...>::can_make(recipe.for_its_taps().resize_for(recipe.box_beyond_all(in)), in.channels);
  }

  [[nodiscard]] Rows open(const RowRequest& request, Arena& arena) const override {
    if (request.inputs == nullptr) return measure(request, arena);
    const Places& places = *request.inputs->arguments.places;
    RowRequest of_source = request;
    of_source.image = 0;
    if (request.image < std::ssize(places.maps())) {
      return Warper<Unused...>::open(source_, recipe_.warp_for(places.maps()[to_size(request.image)]), of_source,
                                     arena);
    }
    const Rect box = recipe_.box_of(places, request.image);
    return open_box(box, recipe_.resize_for(box), of_source, arena);
  }

 private:
  [[nodiscard]] Rows open_box(const Rect& box, const ResizeRecipe& resize, const RowRequest& request,
                              Arena& arena) const {
    const BorderedRows<Unused...> cut(source_, box, recipe_.border());
    return ResizedRows<Unused...>(cut, resize).open(request, arena);
  }

  /// Takes as much as a warp does, or the most demanding box in either order of its axes.
  [[nodiscard]] Rows measure(const RowRequest& request, Arena& arena) const {
    const RowRequest whole = request.for_window({0, 0, extents().width, extents().height});
    Arena warping;
    static_cast<void>(Warper<Unused...>::open(source_, recipe_.warp_for({}), whole, warping));
    Index most = warping.used();
    for (const Rect& box : {recipe_.box_beyond_all(source_.extents()), recipe_.halved_box()}) {
      ResizeRecipe resize = recipe_.resize_for(box);
      for (const bool filters_rows_first : {false, true}) {
        Arena resizing;
        resize.filters_rows_first = filters_rows_first;
        static_cast<void>(open_box(box, resize, whole, resizing));
        most = larger(most, resizing.used());
      }
    }
    arena.array<std::byte>(most);
    return {nullptr, request.window.width * pixel_bytes()};
  }

  const RowMaker& source_;
  RegionsRecipe recipe_;
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

QKERN_LAZY void extract_regions(const InputImage& in, const Places& places, const OutputImage& out,
                                const RegionsRecipe& recipe, const TypeFacts& type) {
  for (Index image = 0; image < out.images; ++image) {
    if (image < std::ssize(places.maps())) {
      warp({in, 0, 0, recipe.border()}, out.only(image), WarpGrid(places.maps()[to_size(image)]), type);
    } else {
      const Rect box = recipe.box_of(places, image);
      resize(BorderedImage{in, box.x, box.y, recipe.border()}, out.only(image), recipe.resize_for(box));
    }
  }
}

}  // namespace qkern::inline QKERN_ISA::detail::reference

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_regions(const Tensor<const std::byte>& in, const Places& places, const Output& out,
                               const Regions& regions, const Context& context) {
  Checks check(Regions::kernel);
  Shape batch;
  if (!check.context(context) || !check.operands(in, out, InPlace::Refused) ||
      !check_regions(check, regions, in.info, in.type, batch) || !check_same_codes(check, in, out, batch) ||
      !check.unwritten("boxes", places.boxes()) || !check.unwritten("maps", places.maps()) ||
      !check_places(check, places, regions, in.info, in.type)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  const InputImage from(in);
  const OutputImage to(out);
  const RegionsRecipe recipe(regions, out);
  if (is_simd(check.target()) && RegionRows<>::can_make(recipe, from)) {
    const StoredRows<> stored(from, check.target());
    if (write_image(RegionRows<>(stored, recipe), {from, {nullptr, &places}}, to, context.executor, 2 * warp_work(to)))
      return {};
  }
  reference::extract_regions(from, places, to, recipe, in.type);
  return {};
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
