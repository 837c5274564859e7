// Which `CodeMapping` holds at each position. The input, the output and the arrays may each follow an axis.
#pragma once

#include <qkern/engine/tile.hpp>
#include <qkern/kernels/requantize/reference.hpp>

#include <array>
#include <limits>

namespace qkern::inline QKERN_ISA::detail::driver {

/// How one array of parameters follows the positions.
struct Variation {
  int axis = -1;
  Index extent = 1;
  Index stride = 1;
  Index block_size = 0;

  static Variation along(const Shape& shape, int axis, Index block_size) {
    return axis < 0 ? Variation{}
                    : Variation{axis, shape[axis], dense_stride(shape, axis), lesser(block_size, shape[axis])};
  }

  /// For blocks, how many indices of the axis are left in the block that holds `position`.
  [[nodiscard]] Index left_in_block(Index position) const {
    const Index index = position / stride % extent;
    return lesser(block_size - index % block_size, extent - index);
  }
};

/// Walks such an array. It divides only where the next parameter is not the next in the array, or serves a shorter run.
class ParameterCursor {
 public:
  Index index = 0;
  Index left = std::numeric_limits<Index>::max();  // The positions that this parameter still serves.

  ParameterCursor(const Variation& variation, Index position) : variation_(variation) {
    if (variation.axis >= 0) go_to(position);
  }

  /// Moves on by at most `left` positions, to `position`.
  void advance(Index n, Index position) {
    left -= n;
    if (left > 0) return;
    if (runs_left_-- == 0) return go_to(position);
    ++index;
    left = run_length_;
  }

 private:
  QKERN_NOINLINE void go_to(Index position) {
    const auto [axis, extent, stride, block_size] = variation_;
    const Index inner = position % stride;
    const Index coordinate = position / stride % extent;
    if (block_size == 0) {
      index = coordinate;
      left = stride - inner;
      run_length_ = stride;
      runs_left_ = extent - 1 - coordinate;
      return;
    }
    index = (position / stride / extent * ((extent - 1) / block_size + 1) + coordinate / block_size) * stride + inner;
    left = stride > 1 ? 1 : variation_.left_in_block(position);
    run_length_ = stride > 1 ? 1 : block_size;
    runs_left_ = stride > 1 ? stride - 1 - inner : (extent - coordinate - left) / block_size;
  }

  const Variation& variation_;
  Index run_length_ = 0;  // Of the runs that follow,
  Index runs_left_ = 0;   // and how many of them there are.
};

class Mappings {
 public:
  Mappings(const TensorInfo& in, const TensorInfo& out, const Requantize& how)
      : in_(in),
        out_(out),
        how_(how),
        variations_{{Variation::along(in.shape, quantized_axis(in), in.quantization.block_size),
                     Variation::along(in.shape, quantized_axis(out), out.quantization.block_size),
                     Variation::along(in.shape, array_axis(how, in.shape.rank()), 0)}} {
    for (const Variation& variation : variations_) {
      if (variation.axis < 0) continue;
      if (first_.axis < 0) first_ = variation;
      is_alike_ = is_alike_ && variation.axis == first_.axis && (variation.block_size == 0) == (first_.block_size == 0);
      has_bundles_ = has_bundles_ &&
                     (variation.block_size == 0
                          ? variation.stride % bundle_length == 0
                          : variation.stride == 1 && (variation.block_size | variation.extent) % bundle_length == 0);
    }
  }

  /// Whether there is at most one axis, and no block. Then `count()` channels take turns of `stride()` positions.
  [[nodiscard]] bool has_channels() const { return is_alike_ && first_.block_size == 0; }
  [[nodiscard]] Index count() const { return first_.extent; }
  [[nodiscard]] Index stride() const { return has_channels() && count() == 1 ? in_.element_count() : first_.stride; }
  [[nodiscard]] bool has_short_turns() const { return has_channels() && count() > 1 && stride() < long_run; }
  /// Whether a mapping changes only at multiples of `bundle_length`.
  [[nodiscard]] bool has_bundles() const { return has_bundles_; }
  /// Whether all the parameters are in blocks of one outer axis. Then slices of `stride()` positions repeat.
  [[nodiscard]] bool repeats_slices() const { return is_alike_ && first_.block_size > 0 && first_.stride > 1; }

  /// If they do, how many slices have the mappings of the one at `position`, counting from that one.
  [[nodiscard]] Index slices_alike(Index position) const {
    Index slices = first_.extent;
    for (const Variation& variation : variations_) {
      if (variation.axis >= 0) slices = lesser(slices, variation.left_in_block(position));
    }
    return slices;
  }

  /// Calls `visit(first, last, mapping)` for each run that shares a mapping, counting from `position` up to `n`.
  template <class Visit>
  void for_each_run(Index position, Index n, const Visit& visit) const {
    ParameterCursor from(variations_[0], position);
    ParameterCursor to(variations_[1], position);
    ParameterCursor channel(variations_[2], position);
    for (Index first = 0, last = 0; first < n; first = last) {
      const Index length = lesser(lesser(n - first, channel.left), lesser(from.left, to.left));
      last = first + length;
      visit(first, last,
            code_mapping(affine_at(in_.quantization, from.index), affine_at(out_.quantization, to.index), how_,
                         channel.index));
      from.advance(length, position + last);
      to.advance(length, position + last);
      channel.advance(length, position + last);
    }
  }

 private:
  const TensorInfo& in_;
  const TensorInfo& out_;
  const Requantize& how_;
  std::array<Variation, 3> variations_;
  Variation first_;       // That has an axis.
  bool is_alike_ = true;  // Whether the others have its axis or none, and have blocks if it does.
  bool has_bundles_ = true;
};

}  // namespace qkern::inline QKERN_ISA::detail::driver
