// Each element is squared once, into a buffer where a window is a few taps at equal steps. A 2D window is separable:
// the buffer then holds sums of squares down the outer axis.
//
// A line is all the elements that differ in the window's inner axis and the axes after it. How the buffer is laid out
// depends on the line, but no result depends on where a tile or a task starts.
#pragma once

#include <qkern/kernels/drivers/parallel.hpp>
#include <qkern/kernels/drivers/real_access.hpp>
#include <qkern/reference/local_response_norm.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail::driver {

/// Whether the f32 rows keep their error bound with these constants. Beyond them, f32 overflows or underflows.
inline bool suits_rows(const LrnWindow& window) {
  return 0 < window.beta && window.beta <= 8 && window.bias >= 0x1p-60 && 0x1p-60 <= window.coefficient &&
         window.coefficient <= 0x1p30 && std::pow(window.bias, window.beta) >= 0x1p-250;
}

template <class Targets>
class LocalResponse {
 public:
  LocalResponse(const Source& in, const Sink& out, const LrnWindow& window, Target target)
      : window_(window),
        count_(in.info.element_count()),
        inner_(Channels::along(in.info.shape, window.inner.axis)),
        outer_(Channels::along(in.info.shape, window.outer.axis)),
        line_(inner_.count * inner_.step),
        taps_(window.inner.before + 1 + window.inner.after),
        walk_(walk_of(inner_, window.inner)),
        response_{window.coefficient, window.bias, static_cast<float>(window.beta)},
        rows_(Targets::template pick<Picked>(target, [&]<class Rows>(Rows) { return rows_of<Rows>(); })),
        reader_(in, target),
        writer_(out, target) {}

  /// What the ends of a share of the positions must be a multiple of.
  static Index grain(const Shape& shape, const LrnWindow& window) {
    const Channels inner = Channels::along(shape, window.inner.axis);
    const Walk walk = walk_of(inner, window.inner);
    return walk == Walk::Halos ? block : walk == Walk::Ring ? inner.step : inner.count * inner.step;
  }

  void run(Index first, Index end) {
    if (walk_ == Walk::Gaps || walk_ == Walk::Masks) return run_short_lines(first, end);
    clear(squares_.data(), capacity);
    for (Index start = first - first % line_; start < end; start += line_) {
      const Index from = std::max<Index>(first - start, 0);
      const Index to = std::min(end - start, line_);
      walk_ == Walk::Halos ? run_with_halos(start, from, to) : run_ring(start, from / inner_.step, to / inner_.step);
    }
  }

 private:
  static constexpr Index longest_tile = 2 * tile_length;
  static constexpr Index capacity = 4096;  // Of the buffer.

  enum class Walk : std::uint8_t {
    Gaps,   // Several lines at once, with zeros between them.
    Masks,  // The same, end to end, for short lines that would each end in part of a block.
    Halos,  // A tile of a long line, with as much of its neighbours as the window reaches.
    Ring,   // Where that is too much: a slot for each tap. The tile moves along the axis, and one slot is renewed.
  };

  struct Picked {
    SquareRow square;
    SquareRow add_square;
    ResponseRow response;
  };

  static Walk walk_of(Channels inner, const LrnWindow::Span& span) {
    const Index line = inner.count * inner.step;
    if (line <= tile_length) return line < long_run && line % block != 0 ? Walk::Masks : Walk::Gaps;
    return (span.before + span.after) * inner.step <= longest_tile ? Walk::Halos : Walk::Ring;
  }

  template <class Rows>
  [[nodiscard]] Picked rows_of() const {
    return {Rows::template square<false>, Rows::template square<true>,
            walk_ == Walk::Masks ? Rows::template response<true>(response_.beta)
                                 : Rows::template response<false>(response_.beta)};
  }

  static void clear(float* first, Index n) { std::memset(first, 0, to_size(n) * sizeof(float)); }
  /// Rounds up to a whole number of the widest vectors, which keeps them aligned.
  static Index aligned(Index n) { return (n + 7) / 8 * 8; }

  void run_short_lines(Index first, Index end) {
    const bool masked = walk_ == Walk::Masks;
    const Index margin = aligned(std::max(window_.inner.before, window_.inner.after) * inner_.step);
    stride_ = masked ? 0 : aligned(line_) + margin;
    const Index room = masked ? line_ : stride_;
    const Index most = std::min({longest_tile / line_, (capacity - 2 * margin - block) / room, (end - first) / line_});
    clear(squares_.data(), 2 * margin + most * room + block);

    float* own = squares_.data() + margin;
    Window window{own - window_.inner.before * inner_.step, taps_, inner_.step, stride_};
    Tile<std::int32_t, longest_tile + block> coordinates;
    if (masked) {
      std::int32_t* table = coordinates.data();
      for (Index i = 0; i < line_; ++i) table[i] = static_cast<std::int32_t>(i / inner_.step);
      repeat_period(table, line_, most * line_ + block);
      window.coordinates = table;
      window.extent = static_cast<std::int32_t>(inner_.count);
      window.before = static_cast<std::int32_t>(window_.inner.before);
    }
    for (Index position = first; position < end; position += most * line_) {
      const Index n = std::min(most * line_, end - position);
      respond(position, runs_of(n), square(rows_.square, position, n, own), window, n);
    }
  }

  /// Elements `from` to `to - 1` of the line at `start`.
  void run_with_halos(Index start, Index from, Index to) {
    const Index before = window_.inner.before * inner_.step;
    const Index after = window_.inner.after * inner_.step;
    float* own = squares_.data() + aligned(before);
    for (Index at = from; at < to; at += longest_tile) {
      const Index n = std::min(longest_tile, to - at);
      const Index earlier = std::min(before, at);
      const Index later = std::min(after, line_ - at - n);
      clear(own - before, before - earlier);
      clear(own + n + later, after - later);
      if (earlier > 0) square(rows_.square, start + at - earlier, earlier, own - earlier);
      if (later > 0) square(rows_.square, start + at + n, later, own + n);
      const float* x = square(rows_.square, start + at, n, own);
      respond(start + at, {1, n}, x, {own - before, taps_, inner_.step}, n + after);
    }
  }

  /// Coordinates `from` to `to - 1` of the line at `start`. If the slots do not fit, one holds the window's sum.
  void run_ring(Index start, Index from, Index to) {
    const Index before = window_.inner.before;
    const Index after = window_.inner.after;
    const Index slots = taps_ * block <= capacity ? taps_ : 1;
    const Index width = std::min(whole_blocks(capacity / slots), longest_tile);
    for (Index done = 0; done < inner_.step; done += width) {
      const Index n = std::min(width, inner_.step - done);
      const auto position_of = [&](Index coordinate) { return start + coordinate * inner_.step + done; };
      const auto take = [&](Index coordinate) {
        float* slot = squares_.data() + (coordinate + before) % slots * width;
        if (0 <= coordinate && coordinate < inner_.count) {
          square(slots == taps_ ? rows_.square : rows_.add_square, position_of(coordinate), n, slot);
        } else if (slots == taps_) {
          clear(slot, n);
        }
      };
      for (Index coordinate = from; coordinate < to; ++coordinate) {
        const bool starts_anew = coordinate == from || slots != taps_;
        if (slots != taps_) clear(squares_.data(), n);
        for (Index tap = starts_anew ? -before : after; tap <= after; ++tap) take(coordinate + tap);
        respond(position_of(coordinate), {1, n}, nullptr, {squares_.data(), slots, width}, (after + 1) * inner_.step);
      }
    }
  }

  [[nodiscard]] Runs runs_of(Index n) const { return stride_ > 0 ? Runs{n / line_, line_} : Runs{1, n}; }

  /// Runs `row` on `n` elements, and adds the squares of their neighbours on the outer axis.
  /// Returns their values, or null if those are no longer at hand.
  const float* square(SquareRow row, Index position, Index n, float* to) {
    const float* x = reader_.read(position, n, tile_.data());
    row(runs_of(n), to, stride_, x);
    for (Index offset = -window_.outer.before; offset <= window_.outer.after; ++offset) {
      if (offset == 0) continue;
      add_neighbours(position, n, offset * outer_.step, to);
      x = nullptr;
    }
    return x;
  }

  /// Adds the squares of the elements `shift` positions on, wherever those lie in the same plane.
  void add_neighbours(Index position, Index n, Index shift, float* to) {
    const Index first = std::max<Index>(position + shift, 0);
    const Index end = std::min(position + n + shift, count_);
    if (first >= end) return;
    const float* x = reader_.read(first, end - first, tile_.data());
    const Index plane = outer_.count * outer_.step;
    for (Index start = position - position % plane; start < position + n; start += plane) {
      const Index from = std::max(position, start + std::max<Index>(-shift, 0));
      const Index length = std::min(position + n, start + plane - std::max<Index>(shift, 0)) - from;
      if (length <= 0) continue;
      const Index skipped = stride_ > 0 ? (from - position) / line_ * stride_ : from - position;
      rows_.add_square(runs_of(length), to + skipped, stride_, x + (from + shift - first));
    }
  }

  void respond(Index position, Runs runs, const float* x, const Window& window, Index ahead) {
    if (x == nullptr) x = reader_.read(position, runs.size(), tile_.data());
    float* y = writer_.destination(position, runs.size(), tile_.data());
    rows_.response(runs, y, x, window, response_, reader_.is_plain() ? ahead : 0);
    writer_.write(position, runs.size(), y);
  }

  LrnWindow window_;
  Index count_;
  Channels inner_;
  Channels outer_;
  Index line_;
  Index taps_;
  Index stride_ = 0;  // From one line's squares to the next's, if there are gaps.
  Walk walk_;
  Response response_;
  Picked rows_;
  Reader reader_;
  Writer writer_;
  Tile<float, longest_tile> tile_;
  Tile<float, capacity> squares_;
};

template <class Targets>
void local_response_norm(const Source& in, const Sink& out, const LrnWindow& window, Target target,
                         Executor* executor) {
  const Index count = in.info.element_count();
  const Index grain = LocalResponse<Targets>::grain(in.info.shape, window);
  for_each_share(if_bytes_divide(executor, out, grain), count, grain, count * 4,
                 [&](Index first, Index end) { LocalResponse<Targets>(in, out, window, target).run(first, end); });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
