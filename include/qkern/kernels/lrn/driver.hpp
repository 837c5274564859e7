// Each element is squared once, into a buffer where a window is a few taps at equal distances. A 2D window is
// separable: the buffer then holds sums of squares down the outer axis.
//
// A slab is all the elements that differ in the window's inner axis and the axes after it. How the buffer is laid out
// depends on the slab, but no result depends on where a tile or a task starts.
#pragma once

#include <qkern/engine/access/reader_writer.hpp>
#include <qkern/engine/access/uncrossed.hpp>
#include <qkern/engine/offload.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/engine/reordered.hpp>
#include <qkern/kernels/lrn/loops.hpp>
#include <qkern/kernels/lrn/reference.hpp>

#include <cmath>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail::driver {

/// Whether the f32 loops keep their error bound with these constants. Beyond them, f32 overflows or underflows.
inline bool suits_loops(const LrnWindow& window) {
  return 0 < window.beta && window.beta <= 8 && window.bias >= 0x1p-60 && 0x1p-60 <= window.coefficient &&
         window.coefficient <= 0x1p30 && std::pow(window.bias, window.beta) >= 0x1p-250;
}

QKERN_LAZY class LocalResponse {
 public:
  LocalResponse(const Source& in, const Sink& out, const LrnWindow& window, Target target)
      : window_(window),
        count_(in.info.element_count()),
        inner_(Channels::along(in.info.shape, window.inner.axis)),
        outer_(Channels::along(in.info.shape, window.outer.axis)),
        slab_(inner_.count * inner_.stride),
        taps_(taps_of(window.inner)),
        walk_(walk_of(inner_, window.inner,
                      SimdTargets::pick<Index>(target, []<class Tag>(Tag) { return 4 * Tag::lanes; }))),
        response_{window.coefficient, window.bias, static_cast<float>(window.beta)},
        loops_(SimdTargets::pick<ResponseLoops>(
            target, [&](auto tag) { return response_loops(tag, response_.beta, masking()); })),
        reader_(in, target),
        writer_(out, target) {}

  /// Whether every element of a slab is squared before its result is written, and never again.
  static bool works_in_place(const LrnWindow& window) {
    return window.outer.before + window.outer.after == 0 && has_slot_for_each(taps_of(window.inner));
  }

  /// What the ends of a share of the positions must be a multiple of.
  static Index grain(const Shape& shape, const LrnWindow& window, bool is_in_place) {
    const Channels inner = Channels::along(shape, window.inner.axis);
    const Walk walk = walk_of(inner, window.inner, chunk);
    if (is_in_place || walk == Walk::Gaps || walk == Walk::Masks) return inner.count * inner.stride;
    return walk == Walk::Halos ? chunk : inner.stride;
  }

  void run(Index first, Index end) {
    if (walk_ == Walk::Gaps || walk_ == Walk::Masks) return run_short_slabs(first, end);
    clear(squares_.data(), capacity);
    for (Index start = first - first % slab_; start < end; start += slab_) {
      const Index from = larger(first - start, 0);
      const Index to = lesser(end - start, slab_);
      walk_ == Walk::Halos ? run_with_halos(start, from, to)
                           : run_ring(start, from / inner_.stride, to / inner_.stride);
    }
  }

 private:
  static constexpr Index longest_tile = 2 * tile_length;
  static constexpr Index capacity = 4096;  // Of the buffer.

  enum class Walk : std::uint8_t {
    Gaps,   // Several slabs at once, with zeros between them.
    Masks,  // Several short slabs with no gaps. Masks leave out the taps that cross into the next slab.
    Halos,  // A tile of a long slab, with as much of its neighbours as the window reaches.
    Ring,   // For taps too far apart for that: one slot per tap. Each move along the axis refills the oldest.
  };

  static Index taps_of(const LrnWindow::Span& span) { return span.before + 1 + span.after; }
  static bool has_slot_for_each(Index taps) { return taps <= capacity / chunk; }

  /// A loop takes `quad` elements at a time, so gaps would leave lanes idle after a short slab of any other length.
  static Walk walk_of(Channels inner, const LrnWindow::Span& span, Index quad) {
    const Index slab = inner.count * inner.stride;
    if (slab <= tile_length) return slab < long_run && slab % quad != 0 ? Walk::Masks : Walk::Gaps;
    return (span.before + span.after) * inner.stride <= longest_tile ? Walk::Halos : Walk::Ring;
  }

  [[nodiscard]] Masking masking() const {
    if (walk_ != Walk::Masks) return Masking::None;
    return window_.inner.before == 2 && window_.inner.after == 2 ? Masking::FiveTaps : Masking::AnyTaps;
  }

  static void clear(float* first, Index n) { std::memset(first, 0, to_size(n) * sizeof(float)); }

  void run_short_slabs(Index first, Index end) {
    const bool masked = walk_ == Walk::Masks;
    const Index margin = covering_vectors(larger(window_.inner.before, window_.inner.after) * inner_.stride);
    pitch_ = masked ? 0 : covering_vectors(slab_) + margin;
    const Index room = masked ? slab_ : pitch_;
    const Index most = lesser(lesser(longest_tile, end - first) / slab_, (capacity - 2 * margin - chunk) / room);
    clear(squares_.data(), 2 * margin + most * room + chunk);

    float* own = squares_.data() + margin;
    Window window{own - window_.inner.before * inner_.stride, taps_, inner_.stride, pitch_};
    Tile<std::int32_t, longest_tile + chunk> coordinates;
    if (masked) {
      std::int32_t* table = coordinates.data();
      for (Index i = 0; i < slab_; ++i) table[i] = static_cast<std::int32_t>(i / inner_.stride);
      repeat_period(table, slab_, most * slab_ + chunk);
      window.coordinates = table;
      window.extent = static_cast<std::int32_t>(inner_.count);
      window.before = static_cast<std::int32_t>(window_.inner.before);
    }
    for (Index position = first; position < end; position += most * slab_) {
      const Index n = lesser(most * slab_, end - position);
      respond(position, runs_of(n), square(loops_.square, position, n, own), window, n);
    }
  }

  /// Elements `from` to `to - 1` of the slab at `start`. A tile hands its last squares on to the next.
  void run_with_halos(Index start, Index from, Index to) {
    const Index before = window_.inner.before * inner_.stride;
    const Index after = window_.inner.after * inner_.stride;
    float* own = squares_.data() + covering_vectors(before);
    const Index earlier = lesser(before, from);
    clear(own - before, before - earlier);
    if (earlier > 0) square(loops_.square, start + from - earlier, earlier, own - earlier);
    for (Index at = from; at < to; at += longest_tile) {
      const Index n = lesser(longest_tile, to - at);
      const Index later = lesser(after, slab_ - at - n);
      if (at > from) std::memcpy(own - before, own + longest_tile - before, to_size(before) * sizeof(float));
      clear(own + n + later, after - later);
      if (later > 0) square(loops_.square, start + at + n, later, own + n);
      const float* x = square(loops_.square, start + at, n, own);
      respond(start + at, {1, n}, x, {own - before, taps_, inner_.stride}, n + after);
    }
  }

  /// Coordinates `from` to `to - 1` of the slab at `start`. If the slots do not fit, one holds the window's sum.
  void run_ring(Index start, Index from, Index to) {
    const Index before = window_.inner.before;
    const Index after = window_.inner.after;
    const Index slots = has_slot_for_each(taps_) ? taps_ : 1;
    const Index width = lesser(whole_chunks(capacity / slots), longest_tile);
    for (Index done = 0; done < inner_.stride; done += width) {
      const Index n = lesser(width, inner_.stride - done);
      const auto position_of = [&](Index coordinate) { return start + coordinate * inner_.stride + done; };
      const auto take = [&](Index coordinate) {
        float* slot = squares_.data() + (coordinate + before) % slots * width;
        if (0 <= coordinate && coordinate < inner_.count) {
          square(slots == taps_ ? loops_.square : loops_.add_square, position_of(coordinate), n, slot);
        } else if (slots == taps_) {
          clear(slot, n);
        }
      };
      for (Index coordinate = from; coordinate < to; ++coordinate) {
        const bool starts_anew = coordinate == from || slots != taps_;
        if (slots != taps_) clear(squares_.data(), n);
        for (Index tap = starts_anew ? -before : after; tap <= after; ++tap) take(coordinate + tap);
        respond(position_of(coordinate), {1, n}, nullptr, {squares_.data(), slots, width}, (after + 1) * inner_.stride);
      }
    }
  }

  [[nodiscard]] Runs runs_of(Index n) const { return pitch_ > 0 ? Runs{n / slab_, slab_} : Runs{1, n}; }

  /// Runs `loop` on `n` elements, and adds the squares of their neighbours on the outer axis.
  /// Returns their values, or null if those are no longer at hand.
  QKERN_NOINLINE const float* square(SquareLoop loop, Index position, Index n, float* to) {
    const float* x = reader_.read(position, n, tile_.data());
    loop(runs_of(n), to, pitch_, x);
    for (Index offset = -window_.outer.before; offset <= window_.outer.after; ++offset) {
      if (offset == 0) continue;
      add_neighbours(position, n, offset * outer_.stride, to);
      x = nullptr;
    }
    return x;
  }

  /// Adds the squares of the elements `shift` positions on, wherever those lie in the same plane.
  void add_neighbours(Index position, Index n, Index shift, float* to) {
    const Index first = larger(position + shift, 0);
    const Index end = lesser(position + n + shift, count_);
    if (first >= end) return;
    const float* x = reader_.read(first, end - first, tile_.data());
    const Index plane = outer_.count * outer_.stride;
    for (Index start = position - position % plane; start < position + n; start += plane) {
      const Index from = larger(position, start + larger(-shift, 0));
      const Index length = lesser(position + n, start + plane - larger(shift, 0)) - from;
      if (length <= 0) continue;
      const Index skipped = pitch_ > 0 ? (from - position) / slab_ * pitch_ : from - position;
      loops_.add_square(runs_of(length), to + skipped, pitch_, x + (from + shift - first));
    }
  }

  QKERN_NOINLINE void respond(Index position, Runs runs, const float* x, const Window& window, Index ahead) {
    if (x == nullptr) x = reader_.read(position, runs.size(), tile_.data());
    float* y = writer_.destination(position, runs.size(), tile_.data());
    loops_.response(runs, y, x, window, response_, reader_.is_plain() ? ahead : 0);
    writer_.write(position, runs.size(), y);
  }

  LrnWindow window_;
  Index count_;
  Channels inner_;
  Channels outer_;
  Index slab_;
  Index taps_;
  Index pitch_ = 0;  // From one slab's squares to the next's, if there are gaps.
  Walk walk_;
  Response response_;
  ResponseLoops loops_;
  WithScratch<Reader, short_scratch> reader_;
  WithScratch<Writer, short_scratch> writer_;
  Tile<float, longest_tile> tile_;
  Tile<float, capacity> squares_;
};

QKERN_LAZY void local_response_norm(const Source& in, const Sink& out, const LrnWindow& window, Target target,
                                    Executor* executor) {
  const Index count = in.info.element_count();
  const Index grain = LocalResponse<>::grain(in.info.shape, window, in.data == out.data);
  for_each_share(if_bytes_divide(executor, out, grain), count, grain, count * 4,
                 [&](Index first, Index end) { LocalResponse<>(in, out, window, target).run(first, end); });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver

namespace qkern::inline QKERN_ISA::detail {

inline bool check_local_response_norm(Checks& check, const LocalResponseNorm& norm, const Shape& shape) {
  using Region = LocalResponseNorm::Region;
  if (norm.size < 1) return check.refuse({"size must be at least 1, but is ", norm.size});
  if (norm.size % 2 == 0 && norm.even_window == LocalResponseNorm::EvenWindow::Refused) {
    return check.refuse({"size must be odd in this convention, but is ", norm.size});
  }
  const int least_rank = norm.region == Region::InMap2D ? 3 : norm.region == Region::CrossMap ? 0 : 2;
  if (shape.rank() < least_rank) {
    return check.refuse({"in: this region needs at least ", least_rank, " axes, but the shape is ", shape});
  }
  return (shape.rank() == 0 || check.axis("axis", norm.axis, shape.rank())) &&
         check.real("alpha", norm.alpha, Sign::NotNegative) && check.real("beta", norm.beta, Sign::Any) &&
         check.real("bias", norm.bias, Sign::NotNegative);
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_local_response_norm(const Source& in, const Sink& out, const LocalResponseNorm& norm,
                                           const Context& context) {
  Checks check("local_response_norm");
  if (!check_offloadable(check, context) || !check.same_shape_operands(in, out, InPlace::Refused) ||
      !check.converts(in, out) || !check_local_response_norm(check, norm, in.info.shape)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  if (offload(check, context, &norm, in, out, out.rounding)) return check.status();
  LrnWindow window = LrnWindow::of(norm, in.info.shape);
  if (is_simd(check.target()) && in.info.shape.rank() > 0 && driver::suits_loops(window)) {
    // A window along one axis suits any order of the axes.
    const Dims order = norm.region != LocalResponseNorm::Region::InMap2D ? order_for_sums(in.info, out.info) : Dims{};
    window.inner.axis = place_in(order, window.inner.axis);
    TensorInfo transposed;
    const Source from = driver::LocalResponse<>::works_in_place(window)
                            ? uncrossed_reals(in, out, transposed, check.target(), context.executor)
                            : in;
    driver::local_response_norm(reordered(from, order), reordered(out, order), window, check.target(),
                                context.executor);
  } else {
    reference::local_response_norm(in, out, window);
  }
  return {};
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
