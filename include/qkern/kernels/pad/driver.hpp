// Along each axis, a pad's output falls into a few stretches whose sources are evenly spaced. One stretch of each axis
// makes a box, which is a plain strided copy or fill. So a border costs one call for many rows.
#pragma once

#include <qkern/engine/access/reader_writer.hpp>
#include <qkern/engine/copy/copier.hpp>
#include <qkern/engine/offload.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/engine/reordered.hpp>
#include <qkern/kernels/pad/checks.hpp>

#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail::driver {

/// Whether each channel or block encodes a fill in its own way. Zero is integer code 0 for any scale.
inline bool fill_varies(const Fill& fill, const TensorInfo& out) {
  const Quantization& q = out.quantization;
  return is_real(fill) && q.has_axis && (fill.value != 0 || !q.zero_points.empty() || !facts_for(out.type).quantized);
}

struct PadJob;
using ConvertBoxes = void (*)(const PadJob& job, Index first, Index end);

struct PadJob {
  const Source& in;
  const Sink& out;
  const Pad& pad;
  Transfer how;
  Copier copier;
  ConvertBoxes convert_boxes;  // Null if no box can need it.
};

/// The boxes that make up output positions `first` to `end - 1`. They come a window at a time: a box of the output
/// that stays in cache while its parts are written.
class PadBoxes {
 public:
  static constexpr Index window_bytes = Index{1} << 18;

  /// Boxes address memory if `by_strides`, and otherwise positions.
  QKERN_NOINLINE PadBoxes(const PadJob& job, Index first, Index end, bool by_strides)
      : rank_(job.in.info.shape.rank()), position_(first), end_(end), window_(window_bytes / job.out.type.bytes) {
    const TensorInfo& in = job.in.info;
    const TensorInfo& out = job.out.info;
    Index in_dense = 1;
    Index out_dense = 1;
    Index row = 0;  // The positions from one border of the innermost padded axis to the next.
    for (int i = rank_ - 1; i >= 0; --i) {
      Axis& axis = axes_[to_size(i)];
      axis.pad = PadAxis::of(job.pad, in.shape, i);
      axis.positions = out_dense;
      axis.in_stride = by_strides && has_strides(in) ? in.strides[i] : in_dense;
      axis.out_stride = by_strides && has_strides(out) ? out.strides[i] : out_dense;
      axis.first = axis.count = axis.window_end = 0;
      in_dense *= in.shape[i];
      out_dense *= out.shape[i];
      if (row == 0 && in.shape[i] != out.shape[i]) row = out_dense;
    }
    // A window of a few long rows would mostly be set-up, and their borders are too few to need the nearest cache.
    window_ = larger(window_, lesser(row, window_ / 8) * 64);
  }

  /// Moves on to the next box, if there is one.
  QKERN_NOINLINE bool next() {
    int turned = rank_ - 1;
    while (turned >= 0 && axes_[to_size(turned)].is_last_of_window()) --turned;
    if (turned < 0 && position_ == end_) return false;
    if (turned < 0) open_window();
    is_filled_ = false;
    for (int i = 0; i < rank_; ++i) {
      Axis& axis = axes_[to_size(i)];
      if (i >= turned) axis.start_stretch(i == turned ? axis.first + axis.count : axis.window_first, is_filled_);
      is_filled_ = is_filled_ || axis.source == PadAxis::filled;
    }
    return true;
  }

  /// Whether the box is part of a constant border. It then has no source.
  [[nodiscard]] bool is_filled() const { return is_filled_; }

  [[nodiscard]] QKERN_NOINLINE CopyNest nest() const {
    CopyNest nest;
    for (int i = rank_ - 1; i >= 0; --i) {
      const Axis& axis = axes_[to_size(i)];
      const Index in_stride = is_filled_ ? 0 : axis.in_stride;
      nest.from += axis.source * in_stride;
      nest.to += axis.first * axis.out_stride;
      nest.add_outer(axis.count, axis.direction * in_stride, axis.out_stride);
    }
    return nest;
  }

 private:
  struct Axis {
    PadAxis pad;
    Index positions;  // That one index covers in the output.
    Index in_stride;
    Index out_stride;
    Index window_first;
    Index window_end;
    // The stretch: output index `first + i` comes from input index `source + i * direction`.
    Index first;
    Index count;
    Index source;
    Index direction;

    [[nodiscard]] bool is_last_of_window() const { return first + count == window_end; }

    /// Takes the longest stretch from `index` that stays within the window, and within a border or the kept elements.
    void start_stretch(Index index, bool is_filled) {
      first = index;
      count = window_end - index;
      source = direction = 0;
      if (is_filled) return;
      const Index edge = index < pad.before ? pad.before : pad.before + pad.kept;
      if (index < edge) count = lesser(count, edge - index);
      source = pad.source(index);
      if (count > 1) direction = pad.source(index + 1) - source;
      if (direction > 0) {
        count = lesser(count, pad.cropped + pad.kept - source);
      } else if (direction == -1) {
        count = lesser(count, source - pad.cropped + 1);
      } else if (direction < 0 || (pad.mode == PadMode::Symmetric && pad.kept > 1)) {
        count = 1;  // It wraps or turns here.
      }
    }
  };

  /// A window is one index of some outer axes, a range of the next, and all of the rest.
  void open_window() {
    const Index most = lesser(window_, end_ - position_);
    Index within = position_;
    Index size = 1;
    for (int i = 0; i < rank_; ++i) {
      Axis& axis = axes_[to_size(i)];
      axis.window_first = within / axis.positions;
      within %= axis.positions;
      const Index fits = within == 0 ? larger(most / axis.positions, 1) : 1;
      axis.window_end = lesser(axis.window_first + fits, axis.pad.padded_extent());
      size *= axis.window_end - axis.window_first;
    }
    position_ += size;
  }

  std::array<Axis, max_rank> axes_;
  int rank_;
  Index position_;
  Index end_;
  Index window_;
  bool is_filled_ = false;
};

/// Whether a box goes through f32: a copy between different codes, or a fill that each channel encodes differently.
inline bool is_converted(const PadJob& job, bool is_filled) {
  return is_filled ? fill_varies(job.pad.fill, job.out.info) : job.how == Transfer::Convert;
}

/// Writes the boxes that go through f32.
QKERN_LAZY void convert_boxes(const PadJob& job, Index first, Index end) {
  WithScratch<Reader> reader(job.in, job.copier.target());
  WithScratch<Writer> writer(job.out, job.copier.target());
  Tile<float> fill;
  for (float& value : fill.values) value = static_cast<float>(job.pad.fill.value);
  for (PadBoxes boxes(job, first, end, false); boxes.next();) {
    if (!is_converted(job, boxes.is_filled())) continue;
    CopyNest nest = boxes.nest();
    const Index n = nest.take_run(boxes.is_filled());
    do {
      if (boxes.is_filled()) {
        for_each_tile(n, [&](Index done, Index length) { writer.write(nest.to + done, length, fill.data()); });
      } else {
        transfer(reader, nest.from, writer, nest.to, n);
      }
    } while (nest.advance());
  }
}

QKERN_NOINLINE inline void pad_positions(const PadJob& job, Index first, Index end) {
  bool converts = false;
  const bool fills = job.out.encode != nullptr && job.pad.mode == PadMode::Constant;
  const ElementBytes fill =
      fills ? fill_element(job.pad.fill, job.out, affine_at(job.out.info.quantization, 0)) : ElementBytes{};
  for (PadBoxes boxes(job, first, end, true); boxes.next();) {
    CopyNest nest = boxes.nest();
    if (is_converted(job, boxes.is_filled())) {
      converts = true;
    } else if (boxes.is_filled()) {
      job.copier.fill(fill, job.out, nest);
    } else {
      job.copier.copy(job.in, job.out, nest);
    }
  }
  if (converts) job.convert_boxes(job, first, end);
}

/// The order of the output's memory, except that the axis along which the input is contiguous moves inwards until a
/// window holds a cache line of it. Only then can boxes be transposed.
QKERN_NOINLINE inline Dims copying_order(const Tensor<const std::byte>& in, const Tensor<std::byte>& out) {
  const Dims stored = stored_order(out.info, in.info);
  if (!are_crossed(in.info, out.info) || out.type.is_packed()) return stored;
  Dims order = memory_order(out.info);
  const Shape& shape = out.info.shape;
  int contiguous = 0;
  for (const Index axis : memory_order(in.info))
    contiguous = in.info.shape[static_cast<int>(axis)] > 1 ? static_cast<int>(axis) : contiguous;
  const Index room = PadBoxes::window_bytes / 4 / lesser(shape[contiguous] * out.type.bytes, cache_line);
  for (int place = place_in(order, contiguous);
       place + 2 < order.rank() && product(in_order(shape, order), place + 1, order.rank()) > room; ++place) {
    order[place] = order[place + 1];
    order[place + 1] = contiguous;
  }
  return order;
}

inline void pad(const PadJob& job, Executor* executor) {
  const Index count = job.out.info.element_count();
  for_each_share(if_bytes_divide(executor, job.out, tile_length), count, tile_length,
                 job.how == Transfer::Copy ? copy_work(job.out) : count,
                 [&](Index first, Index end) { pad_positions(job, first, end); });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver

namespace qkern::detail_abi::inline QKERN_HOME {

/// Without `MayConvert`, the types leave nothing but codes to copy and one element to fill with.
template <bool MayConvert>
Status run_pad(const Source& in, const Sink& out, const Pad& pad, const Context& context) {
  Checks check("pad");
  Shape padded;
  if (!check_offloadable(check, context) || !check.operands(in, out, InPlace::Refused) ||
      !check_pad(check, pad, in.info.shape, padded) || !check.output_shape(out.info, padded)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  const Transfer how = transfer_for(in.info, out.info, pad);
  if (how == Transfer::Convert && !check.converts(in, out)) return check.status();
  if (offload(check, context, &pad, in, out, out.rounding)) return check.status();
  // A call that keeps the type may bring movers for its input alone.
  const AnyMovers* movers = in.info.type == out.info.type ? in.movers : out.movers;
  if (can_move(movers, check.target())) {
    // A copier transposes short runs, which a conversion cannot.
    const Dims order = how == Transfer::Convert ? better_order(out.info, in.info) : driver::copying_order(in, out);
    const Pad moved{in_order(pad.before, order), in_order(pad.after, order), pad.mode, pad.fill};
    driver::ConvertBoxes convert = nullptr;
    if constexpr (MayConvert) convert = &driver::convert_boxes;
    const Copier copier(check.target(), packed_copy_of(movers), reorder_loops_of(movers, check.target()));
    driver::pad({reordered(in, order), reordered(out, order), moved, how, copier, convert}, context.executor);
  } else {
    reference::pad(in, out, pad, how);
  }
  return {};
}

QKERN_INSTANTIATE(run_pad<true>);

}  // namespace qkern::detail_abi::inline QKERN_HOME
