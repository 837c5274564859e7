// Runs a `RealMap` over a tensor.
#pragma once

#include <qkern/engine/access/reader_writer.hpp>
#include <qkern/engine/access/uncrossed.hpp>
#include <qkern/engine/element.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/engine/real_map.hpp>

#include <array>

namespace qkern::inline QKERN_ISA::detail::driver {

/// For tensors that are not empty, and a map that has loops.
inline void map_reals(const Source& in, const Sink& out, const RealMap& map, Target target, Executor* executor) {
  const int axis = channel_axis_of(map, in.info.shape);
  const Channels channels = axis < 0 ? Channels{} : Channels::along(in.info.shape, axis);
  share_positions(executor, out, 1, [&](Index position, Index end) {
    std::array<ParameterTable<float>, 2> tables;
    ChannelParameters<float, float> parameters(map.first.values, map.first.absent, map.second.values, map.second.absent,
                                               channels, in.info.element_count(),
                                               {tables[0].data(), tables[1].data(), tile_length});
    WithScratch<Reader> reader(in, target);
    WithScratch<Writer> writer(out, target);
    Tile<float> tile;
    while (position < end) {
      const auto piece = parameters.at(position, lesser(tile_length, end - position));
      const float* x = reader.read(position, piece.length, tile.data());
      float* y = writer.destination(position, piece.length, tile.data());
      run_loop(piece.is_varying() ? map.varying : map.uniform, piece.length, Stream<float>{y}, Stream<const float>{x},
               piece.first, piece.second);
      writer.write(position, piece.length, y);
      position += piece.length;
    }
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver

namespace qkern::inline QKERN_ISA::detail {

/// Applies the map on any CPU target, to tensors of one shape that have passed their checks.
QKERN_LAZY void map_reals(const Source& in, const Sink& out, RealMap map, Target target, Executor* executor) {
  if (!is_simd(target) || out.info.element_count() == 0) return reference::map_reals(in, out, map);
  TensorInfo transposed;
  const Source from = uncrossed_reals<Unused...>(in, out, transposed, target, executor);
  const Dims order = better_order(out.info, from.info);
  map.axis = place_in(order, map.axis);
  driver::map_reals(reordered(from, order), reordered(out, order), map, target, executor);
}

}  // namespace qkern::inline QKERN_ISA::detail
