// Pad writes its output once, in order. A walk over the axes says which stretches to copy and which to fill, and a
// mover does it.
#pragma once

#include <qkern/kernels/drivers/parallel.hpp>
#include <qkern/kernels/drivers/real_access.hpp>
#include <qkern/reference/pad.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail::driver {

inline bool fill_varies(const Fill& fill, const TensorInfo& out) { return is_real(fill) && out.quantization.has_axis; }

/// For dense tensors, equal parameters and one fill element: plain copies of bytes.
class DenseMover {
 public:
  DenseMover(const Source& in, const Sink& out, const ElementBytes& fill)
      : in_(in.data), out_(out.data), size_(out.type.bytes) {
    for (std::size_t i = 0; i < pattern_.size(); ++i) pattern_[i] = fill[i & to_size(size_ - 1)];
    is_one_byte_ = std::memcmp(pattern_.data(), pattern_.data() + 1, sizeof fill - 1) == 0;
  }

  QKERN_INLINE void copy(Index to, Index from, Index n) const {
    copy_bytes(out_ + to * size_, in_ + from * size_, n * size_);
  }

  QKERN_INLINE void fill(Index to, Index n) const {
    std::byte* at = out_ + to * size_;
    Index bytes = n * size_;
    if (bytes > pattern_bytes && is_one_byte_) {
      std::memset(at, std::to_integer<int>(pattern_[0]), to_size(bytes));
      return;
    }
    for (; bytes > pattern_bytes; bytes -= pattern_bytes, at += pattern_bytes) {
      std::memcpy(at, pattern_.data(), pattern_.size());
    }
    copy_bytes(at, pattern_.data(), bytes);
  }

 private:
  static constexpr Index pattern_bytes = 32;

  const std::byte* in_;
  std::byte* out_;
  Index size_;
  std::array<std::byte, pattern_bytes> pattern_;
  bool is_one_byte_;
};

/// For any strides and parameters.
class GeneralMover {
 public:
  GeneralMover(const Source& in, const Sink& out, const Fill& fill, Transfer how, Target target)
      : how_(how),
        fill_varies_(fill_varies(fill, out.info)),
        real_fill_(static_cast<float>(fill.value)),
        stored_fill_(fill_element(fill, out, affine_at(out.info.quantization, 0))),
        from_(in, target),
        to_(out, target),
        reader_(in, target),
        writer_(out, target) {}

  void copy(Index to, Index from, Index n) {
    if (how_ == Transfer::Copy) return to_.copy_from(to, n, from_, from);
    transfer(reader_, from, writer_, to, n);
  }

  void fill(Index to, Index n) {
    if (!fill_varies_) return to_.scatter(to, n, stored_fill_.data(), 0);
    Tile<float> tile;
    for (Index i = 0; i < std::min(n, tile_length); ++i) tile.data()[i] = real_fill_;
    for_each_tile(n, [&](Index done, Index length) { writer_.write(to + done, length, tile.data()); });
  }

 private:
  Transfer how_;
  bool fill_varies_;
  float real_fill_;
  ElementBytes stored_fill_;
  Elements<const std::byte> from_;
  Elements<std::byte> to_;
  Reader reader_;
  Writer writer_;
};

/// Passes on only what falls within output positions `first` to `end - 1`.
template <class Mover>
struct ClippedMover {
  Mover& mover;
  Index first;
  Index end;

  void copy(Index to, Index from, Index n) const {
    const Index start = std::max(to, first);
    if (const Index left = std::min(to + n, end) - start; left > 0) mover.copy(start, from + start - to, left);
  }

  void fill(Index to, Index n) const {
    const Index start = std::max(to, first);
    if (const Index left = std::min(to + n, end) - start; left > 0) mover.fill(start, left);
  }
};

class PadWalk {
 public:
  PadWalk(const Pad& pad, const Shape& in, const Shape& out) {
    for (int axis = 0; axis < in.rank(); ++axis) {
      const PadAxis along = PadAxis::of(pad, in, axis);
      levels_[to_size(axis)] = {along, step_along(in, axis), step_along(out, axis)};
      if (along.kept != in[axis] || along.kept != out[axis]) last_ = &levels_[to_size(axis)];
    }
    if (in.rank() == 0) levels_[0] = {{.kept = 1}, 1, 1};
    leading_ = sources(0, last_->axis.before);
    trailing_ = sources(last_->axis.before + last_->axis.kept, last_->axis.after);
  }
  PadWalk(const PadWalk&) = delete;
  PadWalk& operator=(const PadWalk&) = delete;

  /// Writes output positions `first` to `end - 1`.
  template <class Mover>
  void run(Mover& mover, Index first, Index end) const {
    walk_clipped(ClippedMover<Mover>{mover, first, end}, levels_.data(), 0, 0);
  }

 private:
  struct Level {
    PadAxis axis;
    Index in_step;
    Index out_step;
  };

  /// The start of a border of the last padded axis, worked out once since every row repeats it.
  using Sources = std::array<Index, 32>;

  /// Only what straddles an end of the range pays for clipping.
  template <class Mover>
  // NOLINTNEXTLINE(misc-no-recursion): the rank bounds it.
  void walk_clipped(const ClippedMover<Mover>& clipped, const Level* level, Index to, Index from) const {
    const Index step = level->out_step;
    const Index end = to + level->axis.padded_extent() * step;
    if (clipped.first <= to && end <= clipped.end) {
      return level == last_ ? walk_last(clipped.mover, *level, to, from) : walk(clipped.mover, level, to, from);
    }
    if (level == last_) return walk_last(clipped, *level, to, from);
    for (Index i = std::max<Index>(clipped.first - to, 0) / step; to + i * step < std::min(end, clipped.end); ++i) {
      const Index source = level->axis.source(i);
      if (source == PadAxis::filled) {
        clipped.fill(to + i * step, step);
      } else {
        walk_clipped(clipped, level + 1, to + i * step, from + source * level->in_step);
      }
    }
  }

  template <class Mover>
  // NOLINTNEXTLINE(misc-no-recursion): the rank bounds it.
  void walk(Mover& mover, const Level* level, Index to, Index from) const {
    const auto [axis, in_step, out_step] = *level;  // Copies, which the mover's stores cannot alias.
    const Level last = *last_;
    const bool is_above_last = level + 1 == last_;
    for (Index i = 0; i < axis.padded_extent(); ++i, to += out_step) {
      const Index source = axis.source(i);
      if (source == PadAxis::filled) {
        mover.fill(to, out_step);
      } else if (is_above_last) {
        walk_last(mover, last, to, from + source * in_step);
      } else {
        walk(mover, level + 1, to, from + source * in_step);
      }
    }
  }

  /// The axes after the last padded one are the same in and out, so its kept elements are one stretch.
  template <class Mover>
  QKERN_INLINE void walk_last(Mover& mover, const Level& level, Index to, Index from) const {
    const PadAxis& axis = level.axis;
    const Index step = level.out_step;
    border(mover, level, to, from, 0, axis.before, leading_);
    if (axis.kept > 0) mover.copy(to + axis.before * step, from + axis.cropped * step, axis.kept * step);
    border(mover, level, to, from, axis.before + axis.kept, axis.after, trailing_);
  }

  template <class Mover>
  QKERN_INLINE static void border(Mover& mover, const Level& level, Index to, Index from, Index first, Index count,
                                  const Sources& known) {
    const Index step = level.out_step;
    if (level.axis.mode == PadMode::Constant) return mover.fill(to + first * step, count * step);
    for (Index i = 0; i < count; ++i) {
      const Index source = i < std::ssize(known) ? known[to_size(i)] : level.axis.source(first + i);
      mover.copy(to + (first + i) * step, from + source * step, step);
    }
  }

  [[nodiscard]] Sources sources(Index first, Index count) const {
    Sources result{};
    for (Index i = 0; i < std::min<Index>(count, std::ssize(result)); ++i)
      result[to_size(i)] = last_->axis.source(first + i);
    return result;
  }

  std::array<Level, max_rank> levels_{};
  const Level* last_ = levels_.data();
  Sources leading_;
  Sources trailing_;
};

inline void pad(const Source& in, const Sink& out, const Pad& pad, Transfer how, Target target,
                Executor* executor = nullptr) {
  const PadWalk walk(pad, in.info.shape, out.info.shape);
  const bool has_one_fill = !fill_varies(pad.fill, out.info) || pad.mode != PadMode::Constant;
  share_positions(executor, out, 1, [&](Index first, Index end) {
    if (how == Transfer::Copy && has_one_fill && Elements(in).is_dense() && Elements(out).is_dense()) {
      const DenseMover mover(in, out, fill_element(pad.fill, out, affine_at(out.info.quantization, 0)));
      walk.run(mover, first, end);
    } else {
      GeneralMover mover(in, out, pad.fill, how, target);
      walk.run(mover, first, end);
    }
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
