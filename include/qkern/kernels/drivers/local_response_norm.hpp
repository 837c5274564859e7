// In row-major order, the neighbours at one offset of a stretch of elements are the same stretch, shifted. So every
// region and layout is a sum of shifted copies, and only the borders need care:
// - A line is all the elements that differ in the window's inner axis and the axes after it. Long lines are taken one
//   at a time, and what falls outside reads as zero.
// - Short lines are taken many at once, and a table of coordinates masks the neighbours that lie in another line.
#pragma once

#include <qkern/kernels/drivers/parallel.hpp>
#include <qkern/kernels/drivers/real_access.hpp>
#include <qkern/reference/local_response_norm.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail::driver {

/// Whether the f32 rows keep their error bound with these constants. Beyond them, f32 overflows or underflows.
inline bool suits_rows(const LrnWindow& window) {
  return 0 < window.beta && window.beta <= 8 && window.bias >= 0x1p-60 && 0x1p-60 <= window.coefficient &&
         window.coefficient <= 0x1p30;
}

class LocalResponse {
 public:
  LocalResponse(const Source& in, const Sink& out, const LrnWindow& window, Target target)
      : window_(window),
        count_(in.info.element_count()),
        inner_(Channels::along(in.info.shape, window.inner.axis)),
        outer_(window.outer.before + window.outer.after > 0 ? Channels::along(in.info.shape, window.outer.axis)
                                                            : Channels{1, count_}),
        line_(inner_.count * inner_.step),
        masked_(line_ <= tile_length / 2),
        response_{static_cast<float>(window.coefficient), static_cast<float>(window.beta),
                  static_cast<float>(window.bias)},
        sum_row_(
            SimdTargets::pick<SumSquaresRow>(target, [&]<class Rows>(Rows) { return Rows::sum_squares(masked_); })),
        response_row_(SimdTargets::pick<ResponseRow>(
            target, [&]<class Rows>(Rows) { return Rows::response(masked_, response_.beta); })),
        reader_(in, target),
        writer_(out, target) {
    if (masked_) fill_coordinates();
  }

  /// Runs the tiles that start at positions `first` to `end - 1`. Where a tile starts can change the order of its sums.
  void run(Index first, Index end) {
    const Index plane = outer_.count * outer_.step;
    const Index stretch = masked_ ? plane : line_;
    for (Index start = first - first % stretch; start < end; start += stretch) {
      const Range plane_range{start - start % plane, start - start % plane + plane};
      for_each_tile(stretch, [&](Index done, Index n) {
        if (first <= start + done && start + done < end)
          run_tile(start + done, n, {start, start + stretch}, plane_range);
      });
    }
  }

 private:
  static constexpr int taps_per_pass = 6;

  struct Range {
    Index first;
    Index end;
  };

  void fill_coordinates() {
    std::int32_t* table = coordinates_.data();
    const Index needed = std::min(line_ + tile_length, count_ + block);
    for (Index i = 0; i < std::min(line_, needed); ++i) table[i] = static_cast<std::int32_t>(i / inner_.step);
    for (Index i = line_; i < needed; ++i) table[i] = table[i - line_];
  }

  /// The rows run on whole blocks, and the spare lanes are dropped.
  void run_tile(Index position, Index n, Range stretch, Range plane) {
    const Index padded = whole_blocks(n + block - 1);
    std::array<Tap, taps_per_pass> taps;
    Taps pass{taps.data(), 0, masked_ ? coordinates_.data() + position % line_ : nullptr, nullptr};
    for (Index outer = -window_.outer.before; outer <= window_.outer.after; ++outer) {
      const Index shift = outer * outer_.step;
      const Range inside =
          masked_ ? plane
                  : Range{std::max(stretch.first + shift, plane.first), std::min(stretch.end + shift, plane.end)};
      for (Index inner = -window_.inner.before; inner <= window_.inner.after; ++inner) {
        const Index first = position + shift + inner * inner_.step;
        if (std::max(first, inside.first) >= std::min(first + n, inside.end)) continue;
        if (pass.count == taps_per_pass) {
          sum_row_(padded, sums_.data(), pass);
          pass.count = 0;
          pass.earlier_sums = sums_.data();
        }
        const std::size_t slot = to_size(pass.count++);
        taps[slot] = {read_clipped(first, n, padded, inside, buffers_[slot].data()), static_cast<std::int32_t>(inner),
                      static_cast<std::int32_t>((inner < 0 ? -1 : inner_.count) - inner)};
      }
    }
    const float* x = read_clipped(position, n, padded, stretch, centre_.data());
    float* y = n == padded ? writer_.destination(position, n, centre_.data()) : centre_.data();
    response_row_(padded, y, x, pass, response_);
    writer_.write(position, n, y);
  }

  /// `padded` values from `first`, of which the first `n` are zero wherever they lie outside `inside`.
  const float* read_clipped(Index first, Index n, Index padded, Range inside, float* buffer) {
    if (first >= inside.first && first + n <= inside.end && first + padded <= count_) {
      return reader_.read(first, padded, buffer);
    }
    const Index begin = std::max(first, inside.first) - first;
    const Index end = std::min(first + n, inside.end) - first;
    std::memset(buffer, 0, to_size(begin) * sizeof(float));
    reader_.read_into(first + begin, end - begin, buffer + begin);
    std::memset(buffer + end, 0, to_size(padded - end) * sizeof(float));
    return buffer;
  }

  LrnWindow window_;
  Index count_;
  Channels inner_;
  Channels outer_;  // For a window with one axis, the whole tensor is one plane.
  Index line_;
  bool masked_;
  Response response_;
  SumSquaresRow sum_row_;
  ResponseRow response_row_;
  Reader reader_;
  Writer writer_;
  Tile<float> centre_;
  Tile<float> sums_;
  Tile<std::int32_t, tile_length + tile_length / 2> coordinates_;
  std::array<Tile<float>, taps_per_pass> buffers_;
};

inline void local_response_norm(const Source& in, const Sink& out, const LrnWindow& window, Target target,
                                Executor* executor = nullptr) {
  const Channels inner = Channels::along(in.info.shape, window.inner.axis);  // Stretches start on whole lines.
  share_positions(if_bytes_divide(executor, out, inner.count * inner.step), out, 4,
                  [&](Index first, Index end) { LocalResponse(in, out, window, target).run(first, end); });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
