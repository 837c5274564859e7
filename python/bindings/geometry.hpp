// Points, boxes and maps cross the border as tuples of numbers, in the order of their members.
#pragma once

#include <qkern/core/geometry.hpp>
#include <qkern/engine/run_arguments.hpp>

#include <array>
#include <vector>

namespace qkern::python {

using PointTuple = std::array<float, 2>;
using BoxTuple = std::array<float, 4>;
using MapTuple = std::array<double, 6>;

inline ImagePoint from_tuple(const PointTuple& point) { return {point[0], point[1]}; }
inline ImageBox from_tuple(const BoxTuple& box) { return {box[0], box[1], box[2], box[3]}; }
inline PointMap from_tuple(const MapTuple& map) { return {map[0], map[1], map[2], map[3], map[4], map[5]}; }

inline PointTuple to_tuple(const ImagePoint& point) { return {point.x, point.y}; }
inline BoxTuple to_tuple(const ImageBox& box) { return {box.left, box.top, box.right, box.bottom}; }
inline MapTuple to_tuple(const PointMap& map) { return {map.xx, map.xy, map.x0, map.yx, map.yy, map.y0}; }

/// `from_tuple` of each.
template <class Tuple>
auto from_tuples(const std::vector<Tuple>& tuples) {
  std::vector<decltype(from_tuple(Tuple{}))> values;
  values.reserve(tuples.size());
  for (const Tuple& tuple : tuples) values.push_back(from_tuple(tuple));
  return values;
}

/// What a `Places` borrows. At most one of the two is not empty.
struct OwnedPlaces {
  std::vector<ImageBox> boxes;
  std::vector<PointMap> maps;

  [[nodiscard]] Places get() const { return maps.empty() ? Places(boxes) : Places(maps); }
};

}  // namespace qkern::python
