#pragma once

#include <qkern/kernels/drivers/parallel.hpp>
#include <qkern/kernels/drivers/real_access.hpp>
#include <qkern/kernels/drivers/strips.hpp>
#include <qkern/reference/choose_quantization.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail::driver {

/// Measures parts of a tensor that is not empty.
class ReachFinder {
 public:
  ReachFinder(const Source& in, Target target)
      : reader_(in, target),
        row_(SimdTargets::pick<ReachRow>(target, []<class Rows>(Rows) { return Rows::reach(); })),
        column_row_(SimdTargets::pick<ColumnReachRow>(target, []<class Rows>(Rows) { return Rows::column_reach(); })) {}

  /// The reach of `n` consecutive elements.
  Reach of_run(Index position, Index n) {
    Reach reach;
    read(position, n, [&](Index /*done*/, Index length, const float* x) { reach.include(row_(length, x)); });
    return reach;
  }

  /// Finds the reach of each place in a strip, for `of_column` to give.
  void measure(const Strip& strip) {
    const std::size_t bytes = to_size(covering_blocks(strip.length)) * sizeof(std::int32_t);
    std::memset(below_.data(), 0, bytes);
    std::memset(above_.data(), 0, bytes);
    strip.for_each_stretch([&](Index position, Index n) {
      read(position, n, [&](Index done, Index length, const float* x) {
        column_row_(length, below_.data() + done, above_.data() + done, x);
      });
    });
  }

  [[nodiscard]] Reach of_column(Index i) { return {below_.data()[i], above_.data()[i]}; }

 private:
  /// Calls `visit(done, length, values)` with whole blocks. Zeros complete the last, since every reach holds zero.
  template <class Visit>
  void read(Index position, Index n, const Visit& visit) {
    const Index step = reader_.is_plain() ? n : tile_length;
    for (Index done = 0; done < n; done += step) {
      const Index length = std::min(step, n - done);
      const Index whole = whole_blocks(length);
      const float* x = reader_.read(position + done, length, values_.data());
      if (whole > 0) visit(done, whole, x);
      BlockOf<float> last;
      if (whole < length) visit(done + whole, block, completed(last, x + whole, length - whole, 0.0f));
    }
  }

  Reader reader_;
  ReachRow row_;
  ColumnReachRow column_row_;
  Tile<float> values_;
  Tile<std::int32_t> below_;
  Tile<std::int32_t> above_;
};

inline Reach reach(const Source& in, Target target, Executor* executor = nullptr) {
  const Index count = in.info.element_count();
  const int tasks = task_count(executor, count, count);
  std::array<Reach, most_tasks> parts;
  run_tasks(executor, tasks, count, [&](int task, Index first, Index end) {
    parts[to_size(task)].include(ReachFinder(in, target).of_run(first, end - first));
  });
  for (int task = 1; task < tasks; ++task) parts[0].include(parts[to_size(task)]);
  return parts[0];
}

/// For `count` channels that take turns of `step` positions. Shares from `first` to `end` that cover the
/// channels do each once.
inline void choose_per_index(ReachFinder& finder, Index count, Index step, Index total, Index first, Index end,
                             const ParameterWriter& write) {
  const Index period = count * step;
  if (step >= long_run) {
    for (Index channel = first; channel < end; ++channel) {
      Reach reach;
      for (Index at = channel * step; at < total; at += period) reach.include(finder.of_run(at, step));
      write(channel, reach);
    }
    return;
  }
  for_each_strip(count, step, total, [&](const Strip& strip) {
    if (strip.first < first * step || strip.first >= end * step) return;
    finder.measure(strip);
    for (Index start = 0; start < std::min(strip.length, period); start += step) {
      Reach reach;
      for (Index turn = start; turn < strip.length; turn += period) {
        for (Index i = turn; i < turn + step; ++i) reach.include(finder.of_column(i));
      }
      write((strip.first + start) / step, reach);
    }
  });
}

/// For an axis of `extent` indices that lie `step` positions apart: blocks `first` to `end - 1`, counted
/// along that axis and those before it.
inline void choose_per_block(ReachFinder& finder, Index extent, Index step, Index first, Index end,
                             const ParameterWriter& write) {
  const Index per_line = (extent - 1) / write.along.block_size + 1;
  Index index = first % per_line * write.along.block_size;
  Index position = (first / per_line * extent + index) * step;
  for (Index group = first * step; group < end * step;) {
    const Index size = std::min(write.along.block_size, extent - index);
    if (step == 1) {
      write(group++, finder.of_run(position, size));
    } else {
      for_each_tile(step, [&](Index done, Index length) {
        finder.measure({position + done, length, step, position + size * step});
        for (Index i = 0; i < length; ++i) write(group++, finder.of_column(i));
      });
    }
    position += size * step;
    index = index + size == extent ? 0 : index + size;
  }
}

inline void choose_along_axis(const Source& in, const ParameterWriter& write, Target target,
                              Executor* executor = nullptr) {
  const Shape& shape = in.info.shape;
  const int axis = resolve_axis(write.along.axis, shape.rank());
  const Index step = step_along(shape, axis);
  const Index total = in.info.element_count();
  const Index units = product(parameter_shape(shape, write.along), 0, axis + 1);
  for_each_share(executor, units, 1, total, [&](Index first, Index end) {
    ReachFinder finder(in, target);
    if (write.along.block_size > 0) return choose_per_block(finder, shape[axis], step, first, end, write);
    choose_per_index(finder, shape[axis], step, total, first, end, write);
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
