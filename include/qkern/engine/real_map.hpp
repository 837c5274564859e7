// An elementwise function of real values, which is all that a kernel such as standardize has to supply.
#pragma once

#include <qkern/config.hpp>
#include <qkern/core/tensor_info.hpp>
#include <qkern/engine/element.hpp>

#include <cstdint>
#include <span>

namespace qkern::detail_abi {

using RealMapLoop = void (*)(Index n, float* out, const float* in, const float* first, const float* second);
using LevelMapLoop = void (*)(Index n, float* out, const std::uint8_t* in, const float* first, const float* second);

/// One value per channel, one for all, or none, which means `absent`.
struct ChannelValues {
  std::span<const float> values;
  float absent;
};

/// `y = one(x, first[c], second[c])`, where c is the index along an axis.
struct RealMap {
  float (*one)(float x, float first, float second);
  RealMapLoop uniform;  // Reads one pair of parameters. Both loops give the bytes of `one`, or are null.
  RealMapLoop varying;  // Reads a pair for each element.
  int axis;             // Negative axes count from the end. It is not used unless an array holds several values.
  ChannelValues first;
  ChannelValues second;
  LevelMapLoop of_levels = nullptr;  // `uniform` for a pixel's levels, which spares a pipeline their decoding.
};

}  // namespace qkern::detail_abi

namespace qkern::inline QKERN_ISA::detail {

/// The axis that the map's parameters follow, or -1.
constexpr int channel_axis_of(const RealMap& map, const Shape& shape) {
  return map.first.values.size() > 1 || map.second.values.size() > 1 ? resolve_axis(map.axis, shape.rank()) : -1;
}

constexpr float value_of(const ChannelValues& array, Index channel) {
  return array.values.empty() ? array.absent : array.values[array.values.size() == 1 ? 0 : to_size(channel)];
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

inline void map_reals(const Input& in, const Output& out, const RealMap& map) {
  const int axis = channel_axis_of(map, in.info.shape);
  for_each_element(out.info.shape, [&](const Coordinates& at) {
    const Index channel = axis < 0 ? 0 : at[axis];
    store(out, at, map.one(load(in, at), value_of(map.first, channel), value_of(map.second, channel)));
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
