#pragma once

#include <qkern/kernels/drivers/elements.hpp>
#include <qkern/kernels/drivers/parallel.hpp>

#include <algorithm>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail::driver {

/// Splits a tile of pixels into planes, and merges the chosen ones. Both sides have at most 4 channels.
template <class Targets>
void select_channels(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Dims& channels,
                     Target target, Executor* executor) {
  const Index size = in.type.bytes;
  const ReorderRows& rows = *Targets::template pick<const ReorderRows*>(target, [size]<class Rows>(Rows) {
    return size == 1 ? &Rows::template reorder<1> : size == 2 ? &Rows::template reorder<2> : &Rows::template reorder<4>;
  });
  const Elements source(in);
  const Elements sink(out);
  const Index in_channels = in.info.shape[in.info.shape.rank() - 1];
  const Index out_channels = channels.rank();
  const Index pixels = out.info.element_count() / out_channels;
  const Index plane_bytes = tile_length;
  const Index step = plane_bytes / size;

  run_tasks(executor, task_count(executor, pixels, pixels * out_channels), pixels, [&](int, Index first, Index end) {
    ByteTile<> staged;
    ByteTile<> planes;
    ByteTile<> chosen;
    for (Index pixel = first; pixel < end; pixel += step) {
      const Index n = std::min(step, end - pixel);
      const Index padded = std::max(n, rows.least_pixels);  // A tile's spare pixels are moved, but never stored.

      const bool reads_in_place = source.adjacent(pixel * in_channels, n * in_channels) == padded * in_channels;
      if (!reads_in_place) source.gather(pixel * in_channels, n * in_channels, staged.data());
      const std::byte* from = reads_in_place ? source.address(pixel * in_channels) : staged.data();
      if (in_channels > 1) {
        rows.split[to_size(in_channels - ReorderRows::least_channels)](padded, planes.data(), from, plane_bytes);
        from = planes.data();
      }

      for (int c = 0; c < out_channels; ++c) {
        copy_bytes(chosen.data() + c * plane_bytes, from + channels[c] * plane_bytes, n * size);
      }
      if (out_channels == 1) {
        sink.scatter(pixel, n, chosen.data());
        continue;
      }

      const bool writes_in_place = sink.adjacent(pixel * out_channels, n * out_channels) == padded * out_channels;
      std::byte* to = writes_in_place ? sink.address(pixel * out_channels) : staged.data();
      rows.merge[to_size(out_channels - ReorderRows::least_channels)](padded, to, chosen.data(), plane_bytes);
      if (!writes_in_place) sink.scatter(pixel * out_channels, n * out_channels, to);
    }
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
