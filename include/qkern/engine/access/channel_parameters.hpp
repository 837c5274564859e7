// Presents per-channel parameters to the loops, which take either one value or one per element.
#pragma once

#include <qkern/core/tensor_info.hpp>
#include <qkern/engine/tile.hpp>

#include <cstdint>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// Which channel each position belongs to: `position / stride % count`.
struct Channels {
  Index count = 1;
  Index stride = 1;

  static Channels along(const Shape& shape, int axis) { return {shape[axis], dense_stride(shape, axis)}; }
};

/// From this stride on, each channel takes a call of its own.
inline constexpr Index uniform_stride = 2 * long_run;

/// A table of parameters, with room for what `repeat` writes beyond it.
template <class T, Index Length = tile_length>
using ParameterTable = Tile<T, Length + chunk>;

/// Two such tables, borrowed. Up to a period of half their length, one filling serves every call.
template <class First, class Second>
struct ParameterTables {
  First* first;
  Second* second;
  Index length;
};

/// One value per channel, or one for all, spread out to one per position.
template <class T>
class Spread {
 public:
  /// `absent` stands in for an empty array. `total` bounds the positions that will be asked for.
  Spread(std::span<const T> values, T absent, Channels channels, Index total, T* table, Index length)
      : values_(values.size() > 1 ? values.data() : nullptr),
        shared_(values.empty() ? absent : values[0]),
        channels_(values.size() > 1 ? channels : Channels{}),
        total_(total),
        table_(table),
        length_(length) {}

  [[nodiscard]] const T* of_channel(Index channel) const { return values_ != nullptr ? values_ + channel : &shared_; }

  /// The values from `position` on. It lowers `n` if it cannot give that many at once.
  const T* from(Index position, Index& n) {
    const Index period = channels_.count * channels_.stride;
    const Index phase = position % period;
    if (2 * period <= length_) {
      if (!has_table_) fill_with_periods(period);
      if (n > length_ - phase) n = whole_chunks(length_ - phase);
      return table_ + phase;
    }
    if (channels_.stride == 1) {
      n = lesser(n, period - phase);
      return values_ + phase;
    }
    n = lesser(n, length_);
    for (Index i = 0, first = phase; i < n; i += period - first, first = 0) {
      repeat_each(values_, channels_.stride, first, lesser(period - first, n - i), table_ + i);
    }
    return table_;
  }

 private:
  QKERN_NOINLINE void fill_with_periods(Index period) {
    repeat_each(of_channel(0), channels_.stride, 0, period, table_);
    repeat_period(table_, period, lesser(length_, total_));
    has_table_ = true;
  }

  const T* values_;
  T shared_;
  Channels channels_;
  Index total_;
  T* table_;
  Index length_;
  bool has_table_ = false;
};

/// The two parameter arrays of a loop, such as scales and zero points.
template <class First, class Second>
class ChannelParameters {
 public:
  /// The parameters of `length` consecutive positions.
  struct Piece {
    Stream<const First> first;
    Stream<const Second> second;
    Index length;

    [[nodiscard]] bool is_varying() const { return first.stride != 0; }
  };

  /// Each array holds one value per channel, one for all, or none, which means its `absent` value.
  ChannelParameters(std::span<const First> first, First first_absent, std::span<const Second> second,
                    Second second_absent, Channels channels, Index total, const ParameterTables<First, Second>& tables)
      : channels_(first.size() > 1 || second.size() > 1 ? channels : Channels{}),
        first_(first, first_absent, channels, total, tables.first, tables.length),
        second_(second, second_absent, channels, total, tables.second, tables.length) {}

  /// The longest piece from `position`, of at most `n` elements, that one call of a loop can take.
  Piece at(Index position, Index n) {
    if (channels_.count == 1) return uniform(0, n);
    if (channels_.stride >= uniform_stride) {
      return uniform(position / channels_.stride % channels_.count,
                     lesser(n, channels_.stride - position % channels_.stride));
    }
    const First* first = first_.from(position, n);
    const Second* second = second_.from(position, n);
    return {{first}, {second}, n};
  }

  /// Whether a varying piece of a whole tile also serves every tile after it.
  [[nodiscard]] bool repeats_each_tile() const { return tile_length / 2 % (channels_.count * channels_.stride) == 0; }

 private:
  [[nodiscard]] Piece uniform(Index channel, Index n) const {
    return {{first_.of_channel(channel), 0}, {second_.of_channel(channel), 0}, n};
  }

  Channels channels_;
  Spread<First> first_;
  Spread<Second> second_;
};

}  // namespace qkern::inline QKERN_ISA::detail
