// The maps that lead from an output's points back to its source's.
#include "geometry.hpp"

#include "module.hpp"
#include "refusals.hpp"

#include <qkern/kernels/letterbox/letterbox.hpp>
#include <qkern/kernels/orient/orient.hpp>
#include <qkern/kernels/regions/descriptor.hpp>

namespace qkern::python {
namespace {

/// `map` is a `PointMap` or a `LetterboxGeometry`, here and below.
template <class Map>
std::vector<PointTuple> source_points(const Map& map, std::vector<PointTuple> points) {
  for (PointTuple& point : points) point = to_tuple(map.source_point(from_tuple(point)));
  return points;
}

template <class Map>
std::vector<BoxTuple> source_boxes(const Map& map, std::vector<BoxTuple> boxes) {
  for (BoxTuple& box : boxes) box = to_tuple(map.source_box(from_tuple(box)));
  return boxes;
}

TensorInfo grey_image(Index width, Index height) { return {DataType::QAsymmU8, {height, width, 1}}; }

void bind_point_map(nb::module_& module) {
  nb::class_<PointMap>(module, "PointMap")
      .def_static(
          "of", [](const MapTuple& members) { return from_tuple(members); }, "members"_a)
      .def_prop_ro("members", [](const PointMap& map) { return to_tuple(map); })
      .def("source_points", &source_points<PointMap>, "points"_a)
      .def("source_boxes", &source_boxes<PointMap>, "boxes"_a)
      .def("then", &PointMap::then, "earlier"_a)
      .def("inverse", &PointMap::inverse)
      .def_static("from_opencv", &PointMap::from_opencv, "matrix"_a)
      .def_static(
          "from_corners",
          [](const std::array<PointTuple, 3>& corners, Index width, Index height) {
            return PointMap::from_corners(from_tuple(corners[0]), from_tuple(corners[1]), from_tuple(corners[2]), width,
                                          height);
          },
          "corners"_a, "width"_a, "height"_a)
      .def_static(
          "aligning",
          [](const std::vector<PointTuple>& landmarks, const std::vector<PointTuple>& wanted) {
            return PointMap::aligning(from_tuples(landmarks), from_tuples(wanted));
          },
          "landmarks"_a, "wanted"_a)
      .def_static(
          "of_orient",
          [](int quarter_turns, bool mirror, Index width, Index height) {
            const Orient turn{quarter_turns, mirror};
            require(output_info(grey_image(width, height), turn));
            return turn.source_map(width, height);
          },
          "quarter_turns"_a, "mirror"_a, "width"_a, "height"_a)
      .def_static(
          "of_region",
          [](const BoxTuple& box, Index width, Index height) {
            return Regions{.width = width, .height = height}.source_map(from_tuple(box));
          },
          "box"_a, "width"_a, "height"_a);
}

void bind_letterbox_geometry(nb::module_& module) {
  nb::class_<LetterboxGeometry>(module, "LetterboxGeometry")
      .def(nb::init<Index, Index, Index, Index, Index, Index>(), "width"_a, "height"_a, "left"_a, "top"_a,
           "source_width"_a, "source_height"_a)
      .def("source_points", &source_points<LetterboxGeometry>, "points"_a)
      .def("source_boxes", &source_boxes<LetterboxGeometry>, "boxes"_a)
      .def("source_map", &LetterboxGeometry::source_map);
  module.def(
      "letterbox_picture",
      [](Index source_width, Index source_height, Index width, Index height) {
        const auto found = require(letterbox_geometry(grey_image(source_width, source_height), {width, height}));
        return std::tuple(found.width, found.height, found.left, found.top);
      },
      "source_width"_a, "source_height"_a, "width"_a, "height"_a);
}

}  // namespace

void bind_geometry(nb::module_& module) {
  bind_point_map(module);
  bind_letterbox_geometry(module);
  nb::class_<OwnedPlaces>(module, "Places")
      .def_static(
          "of_boxes", [](const std::vector<BoxTuple>& boxes) { return OwnedPlaces{from_tuples(boxes), {}}; }, "boxes"_a)
      .def_static(
          "of_maps", [](const std::vector<MapTuple>& maps) { return OwnedPlaces{{}, from_tuples(maps)}; }, "maps"_a)
      .def("__len__", [](const OwnedPlaces& places) { return places.boxes.size() + places.maps.size(); });
}

}  // namespace qkern::python
