// The kernels that take an image.
#include "choices.hpp"
#include "geometry.hpp"
#include "kernel.hpp"
#include "module.hpp"

namespace qkern::python {
namespace {

using OptionalName = std::optional<std::string_view>;
using ColorTuple = std::array<float, Color::max_channels>;

Interpolation interpolation_named(std::string_view name) {
  return choose<Interpolation>("interpolation", name,
                               {{"bilinear", Interpolation::Bilinear},
                                {"nearest", Interpolation::Nearest},
                                {"bicubic", Interpolation::Bicubic},
                                {"lanczos", Interpolation::Lanczos},
                                {"area", Interpolation::Area}});
}

CoordinateMode coordinates_named(std::string_view name) {
  return choose<CoordinateMode>("coordinates", name,
                                {{"half_pixel", CoordinateMode::HalfPixel},
                                 {"pytorch_half_pixel", CoordinateMode::PytorchHalfPixel},
                                 {"half_pixel_symmetric", CoordinateMode::HalfPixelSymmetric},
                                 {"align_corners", CoordinateMode::AlignCorners},
                                 {"asymmetric", CoordinateMode::Asymmetric},
                                 {"tf_crop_and_resize", CoordinateMode::CropAndResize}});
}

NearestRule nearest_rule_named(std::string_view name) {
  return choose<NearestRule>("nearest", name,
                             {{"pillow", NearestRule::Pillow},
                              {"opencv", NearestRule::OpenCv},
                              {"torch", NearestRule::Torch},
                              {"torch_exact", NearestRule::TorchExact},
                              {"tflite", NearestRule::Tflite},
                              {"floor", NearestRule::Floor},
                              {"ceil", NearestRule::Ceil},
                              {"round_prefer_floor", NearestRule::HalfDown},
                              {"round_prefer_ceil", NearestRule::HalfUp}});
}

ResizeArithmetic arithmetic_named(std::string_view name) {
  return choose<ResizeArithmetic>("arithmetic", name,
                                  {{"pillow", ResizeArithmetic::Pillow},
                                   {"torchvision", ResizeArithmetic::Torchvision},
                                   {"opencv", ResizeArithmetic::OpenCv},
                                   {"float", ResizeArithmetic::Float}});
}

/// A preset, with those of its members replaced that are given.
Resampling resampling_of(std::string_view preset, OptionalName coordinates, OptionalName nearest,
                         OptionalName arithmetic, std::optional<bool> antialias, std::optional<bool> excludes_outside,
                         std::optional<std::uint8_t> lanczos_lobes, std::optional<float> cubic_a) {
  auto rules = choose<Resampling>("resampling", preset,
                                  {{"pillow", resampling::pillow},
                                   {"torchvision", resampling::torchvision},
                                   {"opencv", resampling::opencv},
                                   {"plain", resampling::plain}});
  if (coordinates) rules.coordinates = coordinates_named(*coordinates);
  if (nearest) rules.nearest = nearest_rule_named(*nearest);
  if (arithmetic) rules.arithmetic = arithmetic_named(*arithmetic);
  rules.antialias = antialias.value_or(rules.antialias);
  rules.excludes_outside = excludes_outside.value_or(rules.excludes_outside);
  rules.lanczos_lobes = lanczos_lobes.value_or(rules.lanczos_lobes);
  rules.cubic_a = cubic_a.value_or(rules.cubic_a);
  return rules;
}

Kernel resize_kernel(Index width, Index height, std::string_view interpolation, bool is_channels_last,
                     const Resampling& rules, Index shortest_edge, Index longest_edge, std::string_view edge_rounding,
                     double scale_x, double scale_y, bool has_alpha, const BoxTuple& roi) {
  const auto rule =
      choose<EdgeRounding>("edge_rounding", edge_rounding,
                           {{"torchvision", EdgeRounding::Torchvision}, {"transformers", EdgeRounding::Transformers}});
  return keeping_type(Resize{.width = width,
                             .height = height,
                             .interpolation = interpolation_named(interpolation),
                             .is_channels_last = is_channels_last,
                             .resampling = rules,
                             .shortest_edge = shortest_edge,
                             .longest_edge = longest_edge,
                             .edge_rounding = rule,
                             .scale_x = scale_x,
                             .scale_y = scale_y,
                             .has_alpha = has_alpha,
                             .roi = from_tuple(roi)},
                      resize);
}

Kernel letterbox_kernel(Index width, Index height, std::optional<ColorTuple> color, std::string_view interpolation,
                        const Resampling& rules) {
  return make_kernel(
      Letterbox{width, height, color ? Color(*color) : Color::grey(), interpolation_named(interpolation), rules},
      [](const AnyConstView& in, const AnyView& out, const Letterbox& how, Rounding, const Context& context) {
        return letterbox(in, out, how, context).status();
      });
}

Kernel center_crop_kernel(Index width, Index height, std::string_view rounding) {
  const auto rule = choose<CenterRounding>("rounding", rounding,
                                           {{"torchvision", CenterRounding::Torchvision},
                                            {"transformers", CenterRounding::Transformers},
                                            {"transformers_pil", CenterRounding::TransformersPil}});
  return keeping_type(CenterCrop{width, height, rule}, center_crop);
}

/// As a stage, it leaves `places` aside: each run of the plan brings its own.
Kernel regions_kernel(Index count, Index width, Index height, std::string_view interpolation, const Resampling& rules,
                      const ColorTuple& color, const OwnedPlaces& places) {
  return make_kernel(Regions{count, width, height, interpolation_named(interpolation), rules, color},
                     [places](const AnyConstView& in, const AnyView& out, const Regions& how, Rounding,
                              const Context& context) { return extract_regions(in, places.get(), out, how, context); });
}

}  // namespace

void bind_image_kernels(nb::module_& module) {
  nb::class_<Resampling>(module, "Resampling")
      .def_static("of", &resampling_of, "preset"_a, "coordinates"_a.none(), "nearest"_a.none(), "arithmetic"_a.none(),
                  "antialias"_a.none(), "excludes_outside"_a.none(), "lanczos_lobes"_a.none(), "cubic_a"_a.none());
  module.def("resize", &resize_kernel, "width"_a, "height"_a, "interpolation"_a, "is_channels_last"_a, "resampling"_a,
             "shortest_edge"_a, "longest_edge"_a, "edge_rounding"_a, "scale_x"_a, "scale_y"_a, "has_alpha"_a, "roi"_a);
  module.def("letterbox", &letterbox_kernel, "width"_a, "height"_a, "color"_a.none(), "interpolation"_a,
             "resampling"_a);
  module.def("regions", &regions_kernel, "count"_a, "width"_a, "height"_a, "interpolation"_a, "resampling"_a, "color"_a,
             "places"_a);
  module.def(
      "warp",
      [](Index width, Index height, const PointMap& map, const ColorTuple& color) {
        return keeping_type(Warp{width, height, map, color}, warp);
      },
      "width"_a, "height"_a, "map"_a, "color"_a);

  module.def(
      "crop", [](Index x, Index y, Index width, Index height) { return keeping_type(Crop{x, y, width, height}, crop); },
      "x"_a, "y"_a, "width"_a, "height"_a);
  module.def("center_crop", &center_crop_kernel, "width"_a, "height"_a, "rounding"_a);
  module.def(
      "pad_to_multiple",
      [](Index width, Index height, double fill, bool fill_is_code) {
        return keeping_type(PadToMultiple{width, height, {fill, fill_is_code}}, pad_to_multiple);
      },
      "width"_a, "height"_a, "fill"_a, "fill_is_code"_a);
  module.def(
      "orient", [](int quarter_turns, bool mirror) { return keeping_type(Orient{quarter_turns, mirror}, orient); },
      "quarter_turns"_a, "mirror"_a);
  module.def(
      "exif_turn",
      [](int orientation) {
        const Orient turn = Orient::exif(orientation);
        if (turn.quarter_turns > 3) {
          throw std::invalid_argument("orient: exif must be from 0 to 8, but is " + std::to_string(orientation));
        }
        return std::pair(turn.quarter_turns, turn.mirror);
      },
      "orientation"_a);
}

}  // namespace qkern::python
