#pragma once

#include <qkern/engine/access/reader_writer.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/engine/strips.hpp>
#include <qkern/kernels/calibrate/loops.hpp>
#include <qkern/kernels/calibrate/reference.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail::driver {

/// Measures parts of a tensor that is not empty.
class ReachFinder {
 public:
  ReachFinder(const Source& in, Target target)
      : reader_(in, target), loops_(SimdTargets::pick<ReachLoops>(target, [](auto tag) { return reach_loops(tag); })) {}

  /// The reach of `n` consecutive elements.
  Reach of_run(Index position, Index n) {
    Reach reach;
    read(position, n, [&](Index /*done*/, Index length, const float* x) { reach.include(loops_.whole(length, x)); });
    return reach;
  }

  /// Finds the reach of each place in a strip, for `of_column` to give.
  void measure(const Strip& strip) {
    const std::size_t bytes = to_size(covering_chunks(strip.length)) * sizeof(std::int32_t);
    std::memset(below_.data(), 0, bytes);
    std::memset(above_.data(), 0, bytes);
    strip.for_each_stretch([&](Index position, Index n) {
      read(position, n, [&](Index done, Index length, const float* x) {
        loops_.columns(length, below_.data() + done, above_.data() + done, x);
      });
    });
  }

  [[nodiscard]] Reach of_column(Index i) { return {below_.data()[i], above_.data()[i]}; }

 private:
  /// Calls `visit(done, length, values)` with whole chunks. Zeros complete the last, since every reach holds zero.
  template <class Visit>
  void read(Index position, Index n, const Visit& visit) {
    const Index stride = reader_.is_plain() ? n : tile_length;
    for (Index done = 0; done < n; done += stride) {
      const Index length = std::min(stride, n - done);
      const Index whole = whole_chunks(length);
      const float* x = reader_.read(position + done, length, values_.data());
      if (whole > 0) visit(done, whole, x);
      ChunkOf<float> last;
      if (whole < length) visit(done + whole, chunk, completed(last, x + whole, length - whole, 0.0f));
    }
  }

  WithScratch<Reader> reader_;
  ReachLoops loops_;
  Tile<float> values_;
  Tile<std::int32_t> below_;
  Tile<std::int32_t> above_;
};

inline Reach reach(const Source& in, Target target, Executor* executor) {
  const Index count = in.info.element_count();
  const int tasks = task_count(executor, count, count);
  std::array<Reach, most_tasks> parts;
  run_tasks(executor, tasks, count, [&](int task, Index first, Index end) {
    parts[to_size(task)].include(ReachFinder(in, target).of_run(first, end - first));
  });
  for (int task = 1; task < tasks; ++task) parts[0].include(parts[to_size(task)]);
  return parts[0];
}

/// For `count` channels that take turns of `stride` positions. It does the share from channel `first` to `end - 1`,
/// except that a strip of several channels goes whole to the share that holds its first.
inline void choose_per_index(ReachFinder& finder, Index count, Index stride, Index total, Index first, Index end,
                             const ParameterWriter& write) {
  const Index period = count * stride;
  if (stride >= long_run) {
    for (Index channel = first; channel < end; ++channel) {
      Reach reach;
      for (Index at = channel * stride; at < total; at += period) reach.include(finder.of_run(at, stride));
      write(channel, reach);
    }
    return;
  }
  for_each_strip(count, stride, total, [&](const Strip& strip) {
    if (strip.first < first * stride || strip.first >= end * stride) return;
    finder.measure(strip);
    for (Index start = 0; start < std::min(strip.length, period); start += stride) {
      Reach reach;
      for (Index turn = start; turn < strip.length; turn += period) {
        for (Index i = turn; i < turn + stride; ++i) reach.include(finder.of_column(i));
      }
      write((strip.first + start) / stride, reach);
    }
  });
}

/// For an axis of `extent` indices that lie `stride` positions apart: blocks `first` to `end - 1`, counted
/// along that axis and those before it.
inline void choose_per_block(ReachFinder& finder, Index extent, Index stride, Index first, Index end,
                             const ParameterWriter& write) {
  const Index per_slab = (extent - 1) / write.along.block_size + 1;
  Index index = first % per_slab * write.along.block_size;
  Index position = (first / per_slab * extent + index) * stride;
  for (Index group = first * stride; group < end * stride;) {
    const Index size = std::min(write.along.block_size, extent - index);
    if (stride == 1) {
      write(group++, finder.of_run(position, size));
    } else {
      for_each_tile(stride, [&](Index done, Index length) {
        finder.measure({position + done, length, stride, position + size * stride});
        for (Index i = 0; i < length; ++i) write(group++, finder.of_column(i));
      });
    }
    position += size * stride;
    index = index + size == extent ? 0 : index + size;
  }
}

inline void choose_along_axis(const Source& in, const ParameterWriter& write, Target target, Executor* executor) {
  const Shape& shape = in.info.shape;
  const int axis = resolve_axis(write.along.axis, shape.rank());
  const Index stride = dense_stride(shape, axis);
  const Index total = in.info.element_count();
  const Index units = product(parameter_shape(shape, write.along), 0, axis + 1);
  for_each_share(executor, units, 1, total, [&](Index first, Index end) {
    ReachFinder finder(in, target);
    if (write.along.block_size > 0) return choose_per_block(finder, shape[axis], stride, first, end, write);
    choose_per_index(finder, shape[axis], stride, total, first, end, write);
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
