#pragma once

#include <qkern/engine/access/reader_writer.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/engine/reorder/matrix_copier.hpp>
#include <qkern/engine/strips.hpp>
#include <qkern/kernels/calibrate/loops.hpp>
#include <qkern/kernels/calibrate/reference.hpp>

#include <array>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail::driver {

inline const ReachLoops& reach_loops_on(Target target) {
  return *SimdTargets::pick<const ReachLoops*>(target, [](auto tag) { return reach_loops(tag); });
}

/// The reach of any number of values. Zeros complete the last chunk, since every reach holds zero.
template <class T>
Reach reach_of(Reach (*loop)(Index, const T*), Index n, const T* values) {
  const Index whole = whole_chunks(n);
  Reach reach = whole > 0 ? loop(whole, values) : Reach{};
  ChunkOf<T> last;
  if (whole < n) reach.include(loop(chunk, completed(last, values + whole, n - whole, T{})));
  return reach;
}

/// Measures parts of a tensor that is not empty.
QKERN_LAZY class ReachFinder {
 public:
  /// Groups of up to this many adjacent elements are measured side by side.
  static constexpr Index short_group = 64;

  ReachFinder(const Source& in, Target target) : reader_(in, target), loops_(reach_loops_on(target)), target_(target) {}

  /// The reach of `n` consecutive elements.
  Reach of_run(Index position, Index n) {
    Reach reach;
    const Index most = reader_.is_plain() ? n : capacity;
    for (Index done = 0; done < n; done += most) {
      const Index length = lesser(most, n - done);
      reach.include(reach_of(loops_.whole, length, reader_.read(position + done, length, values_.data())));
    }
    return reach;
  }

  /// Finds the reach of each place in a strip. These are then the columns.
  void measure(const Strip& strip) {
    clear_columns(strip.length);
    strip.for_each_stretch([&](Index position, Index n) {
      const float* x = reader_.read(position, n, values_.data());
      const Index whole = whole_chunks(n);
      loops_.columns({1, whole}, below_.data(), above_.data(), x);
      ChunkOf<float> last;
      if (whole < n)
        loops_.columns({1, chunk}, below_.data() + whole, above_.data() + whole,
                       completed(last, x + whole, n - whole, 0.0f));
    });
  }

  /// Finds the reach of as many as it can of some short groups, and returns their number. These are then the columns.
  Index measure(Index position, Runs groups) {
    const Index count =
        lesser(lesser(groups.count, tile_length), capacity / groups.length / widest_lanes * widest_lanes);
    const Runs transposed{groups.length, covering_vectors(count)};
    if (count < transposed.length) std::memset(columns_.data(), 0, to_size(transposed.size()) * sizeof(float));
    const MatrixCopier copy(sizeof(float), reorder_loops_on<sizeof(float)>(target_));
    copy(groups.length, count, matrix_of(columns_.data(), transposed.length, 1),
         matrix_of(reader_.read(position, count * groups.length, values_.data()), 1, groups.length));
    clear_columns(count);
    loops_.columns(transposed, below_.data(), above_.data(), columns_.data());
    return count;
  }

  [[nodiscard]] Reach of_column(Index i) { return {below_.data()[i], above_.data()[i]}; }

  /// Writes the parameters of the first `n` columns, as those of the groups from `first` on.
  void choose_for_columns(Index first, Index n, const ParameterWriter& write) {
    const OrdinaryRule rule = write.calibrator.ordinary_rule();
    const AlongAxis& along = write.along;
    for (Index i = 0; i < n;) {
      if (rule.applies) {
        std::int32_t* zero_points = along.zero_points.empty() ? nullptr : along.zero_points.data() + first + i;
        i += loops_.choose(n - i, along.scales.data() + first + i, zero_points, below_.data() + i, above_.data() + i,
                           rule);
      }
      for (const Index end = lesser(i + widest_lanes, n); i < end; ++i) write(first + i, of_column(i));
    }
  }

 private:
  static constexpr Index capacity = 2048;

  void clear_columns(Index n) {
    std::memset(below_.data(), 0, to_size(covering_chunks(n)) * sizeof(std::int32_t));
    std::memset(above_.data(), 0, to_size(covering_chunks(n)) * sizeof(std::int32_t));
  }

  WithScratch<Reader> reader_;
  const ReachLoops& loops_;
  Target target_;
  Tile<float, capacity> values_;
  Tile<float, capacity> columns_;
  Tile<std::int32_t> below_;
  Tile<std::int32_t> above_;
};

/// For groups that lie end to end from `position`, and are numbered from `first`.
QKERN_LAZY void choose_for_runs(ReachFinder<>& finder, Index position, Runs groups, Index first,
                                const ParameterWriter& write) {
  for (Index done = 0, n = 1; done < groups.count; done += n) {
    const Index start = position + done * groups.length;
    if (groups.length > ReachFinder<>::short_group || groups.count == 1) {
      write(first + done, finder.of_run(start, groups.length));
    } else {
      n = finder.measure(start, {groups.count - done, groups.length});
      finder.choose_for_columns(first + done, n, write);
    }
  }
}

/// The reach of positions `first` to `end - 1`. A plain array of floats is measured as it is stored.
QKERN_LAZY Reach reach_of_part(const Source& in, Target target, Index first, Index end) {
  const DataType type = in.info.type;
  const bool has_16_bits = type == DataType::Float16 || type == DataType::BFloat16;
  if (has_strides(in.info) || !(has_16_bits || type == DataType::Float32))
    return ReachFinder<>(in, target).of_run(first, end - first);
  const ReachLoops& loops = reach_loops_on(target);
  if (!has_16_bits) return reach_of(loops.whole, end - first, reinterpret_cast<const float*>(in.data) + first);
  const auto widened = [&](std::int32_t bits) {
    if (type == DataType::BFloat16) return bits;
    const auto stored = static_cast<std::uint16_t>(bits >> 16);
    return static_cast<std::int32_t>(bits_of(in.decode(reinterpret_cast<const std::byte*>(&stored), {})));
  };
  const Reach stored =
      reach_of(loops.whole_in_16_bits, end - first, reinterpret_cast<const std::uint16_t*>(in.data) + first);
  return {widened(stored.below), widened(stored.above)};
}

QKERN_LAZY Reach reach(const Source& in, Target target, Executor* executor) {
  const Index count = in.info.element_count();
  const int tasks = task_count(executor, count, count);
  if (tasks == 1) return reach_of_part(in, target, 0, count);
  std::array<Reach, most_tasks> parts;
  run_tasks(executor, tasks, count, [&](int task, Index first, Index end) {
    parts[to_size(task)].include(reach_of_part(in, target, first, end));
  });
  for (int task = 1; task < tasks; ++task) parts[0].include(parts[to_size(task)]);
  return parts[0];
}

/// For `count` channels that take turns of `stride` positions. It does the share from channel `first` to `end - 1`,
/// except that a strip of several channels goes whole to the share that holds its first.
QKERN_LAZY void choose_per_index(ReachFinder<>& finder, Index count, Index stride, Index total, Index first, Index end,
                                 const ParameterWriter& write) {
  const Index period = count * stride;
  if (period == total) return choose_for_runs(finder, first * stride, {end - first, stride}, first, write);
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
    for (Index start = 0; start < lesser(strip.length, period); start += stride) {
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
QKERN_LAZY void choose_per_block(ReachFinder<>& finder, Index extent, Index stride, Index first, Index end,
                                 const ParameterWriter& write) {
  const Index per_slab = (extent - 1) / write.along.block_size + 1;
  Index index = first % per_slab * write.along.block_size;
  Index position = (first / per_slab * extent + index) * stride;
  for (Index group = first * stride; group < end * stride;) {
    const Index size = lesser(write.along.block_size, extent - index);
    Index blocks = 1;
    if (stride == 1) {  // All the blocks of this size that follow each other.
      blocks = extent % write.along.block_size == 0 ? end - group : lesser(end - group, (extent - index) / size);
      choose_for_runs(finder, position, {blocks, size}, group, write);
    } else {
      for_each_tile(stride, [&](Index done, Index length) {
        finder.measure({position + done, length, stride, position + size * stride});
        finder.choose_for_columns(group + done, length, write);
      });
    }
    group += blocks * stride;
    position += blocks * size * stride;
    index = (index + blocks * size) % extent;
  }
}

QKERN_LAZY void choose_along_axis(const Source& in, const ParameterWriter& write, Target target, Executor* executor) {
  const Shape& shape = in.info.shape;
  const int axis = resolve_axis(write.along.axis, shape.rank());
  const Index stride = dense_stride(shape, axis);
  const Index total = in.info.element_count();
  const Index units = product(parameter_shape(shape, write.along), 0, axis + 1);
  for_each_share(executor, units, 1, total, [&](Index first, Index end) {
    ReachFinder<> finder(in, target);
    if (write.along.block_size > 0) return choose_per_block(finder, shape[axis], stride, first, end, write);
    choose_per_index(finder, shape[axis], stride, total, first, end, write);
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
