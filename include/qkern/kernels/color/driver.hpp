#pragma once

#include <qkern/engine/rows/stored_rows.hpp>
#include <qkern/engine/rows/write_image.hpp>
#include <qkern/kernels/color/loops.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

/// Along one axis of a window, how its pixels share chroma.
struct ChromaAxis {
  /// For `count` pixels from `start`, which are read backwards if the axis `flips`.
  ChromaAxis(Index start, Index count, bool shares, bool flips)
      : shift(shares ? 1 : 0),
        first(start >> shift),
        samples(((start + count - 1) >> shift) - first + 1),
        phase((flips ? start + count : start) & shift) {}

  /// The sample of a pixel, both in the order in which they are read.
  [[nodiscard]] Index sample_of(Index i) const { return (i + phase) >> shift; }

  int shift;
  Index first;
  Index samples;
  Index phase;  // 1 if the first pixel that is read is the second of two.
};

/// The dense rows that a loop converts, and what it needs to know of them.
struct YuvSources {
  Rows luma;
  Rows chroma;
  YuvLayout layout;
  YuvRow row;
};

QKERN_LAZY class YuvReader final : public RowReader {
 public:
  YuvReader(const YuvSources& sources, Index width, const ChromaAxis& across, const ChromaAxis& down, Target target,
            Arena& arena)
      : sources_(sources),
        width_(width),
        across_(across),
        down_(down),
        loop_(SimdTargets::pick<YuvLoop>(target, [&](auto tag) { return yuv_loop_of(tag, sources.layout); })),
        luma_room_(sources.luma.rooms(arena)),
        chroma_room_(sources.chroma.rooms(arena)) {}

  const std::byte* read(Index y, std::byte* room) override {
    luma_ = sources_.luma.read(y, luma_room_);
    // If a resize has skipped a row, nothing has fetched ahead from that one.
    if (y > luma_row_ + 1) sources_.luma.fetch_ahead(luma_, 2 * rows_ahead - 1);
    sources_.luma.fetch_ahead(luma_, 2 * rows_ahead);
    luma_row_ = y;
    if (const Index wanted = down_.sample_of(y); wanted != chroma_row_) {
      chroma_ = sources_.chroma.read(wanted, chroma_room_);
      sources_.chroma.fetch_ahead(chroma_, rows_ahead);
      chroma_row_ = wanted;
    }
    // The loop takes whole pairs of pixels, so one may be left at either end.
    const Index first = lesser(across_.phase, width_);
    const Index end = width_ - ((width_ - first) & across_.shift);
    if (first > 0) convert_one(0, room);
    if (end < width_) convert_one(end, room);
    if (end - first >= chunk) {
      loop_(end - first, room + 3 * first, row_from(first));
    } else if (end > first) {
      convert_few(first, end - first, room);
    }
    return room;
  }

 private:
  static constexpr Index rows_ahead = 4;

  [[nodiscard]] Index sample_bytes() const { return sources_.layout == YuvLayout::Shorts ? 2 : 1; }

  [[nodiscard]] YuvRow row_from(Index x) const {
    YuvRow row = sources_.row;
    row.luma = luma_ + x * sample_bytes();
    row.chroma = chroma_ + 2 * across_.sample_of(x) * sample_bytes();
    return row;
  }

  void convert_one(Index x, std::byte* rgb) const {
    const YuvRow row = row_from(x);
    const Index size = row.mask > 0xff ? 2 : 1;
    const std::byte* first = row.chroma + row.chroma_shift / 8;
    const std::byte* second = first + sample_bytes();
    store_rgb(rgb + 3 * x, 1,
              {row.luma + row.luma_shift / 8, row.v_is_first ? second : first, row.v_is_first ? first : second}, size,
              *row.weights);
  }

  void convert_few(Index x, Index n, std::byte* rgb) const {
    YuvRow row = row_from(x);
    Tile<std::byte, 2 * chunk> luma;
    Tile<std::byte, 2 * chunk> chroma;
    Tile<std::byte, 3 * chunk> converted;
    row.luma = completed(luma, row.luma, n * sample_bytes(), std::byte{});
    row.chroma = completed(chroma, row.chroma, 2 * (n >> across_.shift) * sample_bytes(), std::byte{});
    loop_(chunk, converted.data(), row);
    copy_bytes(rgb + 3 * x, converted.data(), 3 * n);
  }

  YuvSources sources_;
  Index width_;
  ChromaAxis across_;
  ChromaAxis down_;
  YuvLoop loop_;
  std::byte* luma_room_;
  std::byte* chroma_room_;
  const std::byte* luma_ = nullptr;  // The rows being converted.
  const std::byte* chroma_ = nullptr;
  Index luma_row_ = -1;
  Index chroma_row_ = -1;
};

/// Converts a frame. The planes are turned before they are converted, when they are smallest.
QKERN_LAZY class YuvRows : public RowMaker {
 public:
  YuvRows(const ImageAxes& out, YuvMatrix matrix, Target target) : RowMaker(out, 1, target), matrix_(matrix) {}

  [[nodiscard]] Rows open(const RowRequest& request, Arena& arena) const final {
    const Index width = request.row_length();
    if (request.inputs == nullptr) return measure(width, request.may_hold_band, arena);
    const YuvImage frame = frame_of(*request.inputs);
    const Rect& window = request.window;
    const Orientation& turn = request.turn;
    const ChromaAxis columns(window.x, window.width, true, turn.flips_x);
    const ChromaAxis rows(window.y, window.height, frame.shares_rows, turn.flips_y);
    const ChromaAxis& across = turn.swaps ? rows : columns;
    const Rect samples{columns.first, rows.first, columns.samples, rows.samples};
    YuvSources sources = open_planes(frame.y.only(request.image).part(window).turned(turn),
                                     frame.u.only(request.image).part(samples).turned(turn),
                                     frame.v.only(request.image).part(samples).turned(turn), across, request, arena);
    sources.row.weights = &yuv_weights(matrix_, frame.has_ten_bits());
    return {arena.keep(YuvReader<Unused...>(sources, width, across, turn.swaps ? columns : rows, target(), arena)),
            3 * width};
  }

 protected:
  ~YuvRows() = default;

  [[nodiscard]] virtual YuvImage frame_of(const RowInputs& inputs) const = 0;

 private:
  static Index distance(const std::byte* from, const std::byte* to) {
    return static_cast<std::intptr_t>(reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from));
  }

  [[nodiscard]] YuvSources open_planes(const InputImage& y, const InputImage& u, const InputImage& v,
                                       const ChromaAxis& across, const RowRequest& request, Arena& arena) const {
    const Index size = y.element_bytes;
    const Index gap = distance(u.data, v.data);
    const bool are_alike = u.strides.width == v.strides.width && u.strides.height == v.strides.height;
    const bool are_paired = are_alike && (absolute(gap) == size || absolute(gap) == 2);
    InputImage pairs = gap < 0 ? v : u;
    pairs.channels = 2;
    pairs.strides.channels = absolute(gap) / size;
    const auto open = [&](const InputImage& image) {
      return open_pixels<Unused...>(image, request.may_hold_band, target(), arena);
    };

    // YUYV and UYVY need no sorting: each 16 bits hold a sample of luma and one of chroma.
    const Index lag = distance(y.data, pairs.data) + 2 * across.phase;
    if (are_paired && size == 1 && absolute(gap) == 2 && y.strides.width == 2 && u.strides.width == 4 &&
        across.shift == 1 && absolute(lag) == 1 && y.height == u.height && y.strides.height == u.strides.height) {
      const auto lend = [&](const std::byte* first, Index pitch) {
        return LentReader<Unused...>::open(first, pitch, 2 * y.width, arena);
      };
      const int luma_byte = lag < 0 ? 1 : 0;
      return {lend(y.data - luma_byte, y.strides.height),
              lend(pairs.data - (1 - luma_byte), u.strides.height),
              YuvLayout::Shorts,
              {nullptr, nullptr, 8 * luma_byte, 8 - 8 * luma_byte, 0xff, gap < 0, nullptr}};
    }

    const Rows luma = open(y);
    const Rows chroma = are_paired
                            ? open(pairs)
                            : Rows{arena.keep(MergingReader<Unused...>({open(u), open(v)}, 2, size, target(), arena)),
                                   2 * u.width * size};
    const int shift = size == 2 ? ten_bit_shift : 0;
    return {luma,
            chroma,
            size == 2           ? YuvLayout::Shorts
            : across.shift == 1 ? YuvLayout::Bytes
                                : YuvLayout::Unshared,
            {nullptr, nullptr, shift, shift, size == 2 ? 0x3ff : 0xff, are_paired && gap < 0, nullptr}};
  }

  /// A row of luma has at most two bytes for each pixel, and so has one of chroma, with one more pair at an end.
  static Rows measure(Index width, bool may_hold_band, Arena& arena) {
    for (int plane = 0; plane < 2; ++plane) {
      static_cast<void>(measure_stored<Unused...>(2 * width + 4, may_hold_band, arena).rooms(arena));
    }
    arena.array<YuvReader<Unused...>>(1);
    return {nullptr, 3 * width};
  }

  YuvMatrix matrix_;
};

/// For a kernel's own call.
QKERN_LAZY class GivenYuvRows final : public YuvRows<Unused...> {
 public:
  GivenYuvRows(const YuvImage& frame, const ImageAxes& out, YuvMatrix matrix, Target target)
      : YuvRows<Unused...>(out, matrix, target), frame_(frame) {}

 private:
  [[nodiscard]] YuvImage frame_of(const RowInputs& /*inputs*/) const override { return frame_; }

  const YuvImage& frame_;
};

QKERN_LAZY void convert_frame(const YuvImage& in, const OutputImage& out, YuvMatrix matrix, Target target,
                              Executor* executor) {
  const Index work = out.images * out.height * out.width * 3;
  if (!is_simd(target) ||
      !write_image<Unused...>(GivenYuvRows<Unused...>(in, out, matrix, target), {in.y}, out, executor, work)) {
    reference::yuv_to_rgb(in, out, matrix);
  }
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_yuv_to_rgb(const Tensor<const std::byte>& in, const Tensor<const std::byte>* plane,
                                  const Tensor<std::byte>& out, const YuvToRgb& conversion, const Context& context) {
  Checks check("yuv_to_rgb");
  Shape shape;
  if (!check.context(context) || !check.operands(in, out, InPlace::Refused) ||
      !check_yuv(check, conversion, in.info, plane == nullptr ? Chroma::Within : Chroma::Apart, shape) ||
      !check_yuv_strides(check, conversion, in.info) ||
      !(in.type.bits == 8 ? check_same_codes(check, in, out, shape) : check_rgb(check, out, shape))) {
    return check.status();
  }
  if (Checks second("yuv_to_rgb: chroma"); plane != nullptr && !check_chroma(second, *plane, in, out)) {
    return second.status();
  }
  if (check.nothing_to_write()) return {};
  const YuvImage frame = plane == nullptr ? YuvImage(InputImage(in), conversion.format)
                                          : YuvImage(InputImage(in), InputImage(*plane), conversion.format);
  convert_frame(frame, OutputImage(out), conversion.matrix, check.target(), context.executor);
  return {};
}

QKERN_ENTRY Status run_frame_to_rgb(const YuvFrame& frame, const Tensor<std::byte>& out, const YuvToRgb& conversion,
                                    const Context& context) {
  Checks check("yuv_to_rgb");
  if (!check.context(context) || !check_conversion(check, conversion) || !check.output(out) ||
      !check_frame(check, frame) ||
      !check_rgb(check, out, ImageAxes{1, frame.height, frame.width, 3}.shape_like(out.info.shape))) {
    return check.status();
  }
  convert_frame(YuvImage(frame), OutputImage(out), conversion.matrix, check.target(), context.executor);
  return {};
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
