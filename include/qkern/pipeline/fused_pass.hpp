// Several stages as one pass over the output:
//
//   out[i, j, ...] = transforms(source[map_0(i), map_1(j), ...]), or a border's value where a map says so.
//
// Permutes only reorder the maps, and pads, crops and selections compose into them. A border's value goes through the
// later transforms when planning. The source is the input, or the rows that a chain of camera stages makes of it.
#pragma once

#include <qkern/pipeline/index_map.hpp>
#include <qkern/pipeline/row_chain.hpp>
#include <qkern/pipeline/tabulate.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

namespace qkern::inline QKERN_ISA::detail {

/// Each `add` takes one more stage from `in` to `out`, or returns false and changes nothing.
class FusedPass {
 public:
  /// An axis of the output.
  struct Axis {
    int source;  // The source's axis.
    IndexMap map;
  };

  FusedPass(const TensorInfo& in, Target target) : target_(target) { start_from(in); }

  [[nodiscard]] Target target() const { return target_; }
  [[nodiscard]] const RowChain& chain() const { return chain_; }
  [[nodiscard]] const TensorInfo& source() const { return source_; }
  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  /// The source's axis that per-channel values follow, or -1.
  [[nodiscard]] int channel_axis() const { return channel_axis_; }
  [[nodiscard]] std::span<const Transform> transforms() const { return transforms_; }
  /// The one transform, if it is a multiply-add. Otherwise null.
  [[nodiscard]] const Ramps* ramps() const { return ramps_ ? &*ramps_ : nullptr; }
  /// Where borders meet, the later pad's, with the greater number, is the one that shows.
  [[nodiscard]] const PerChannel<ElementBytes>& border(int fill) const { return borders_[to_size(fill)]; }
  /// How the elementwise stages run, for the printed plan.
  [[nodiscard]] const char* method() const { return transforms_.empty() ? "moves elements" : method_; }

  /// Adds a camera stage to the chain. It must come before any other.
  template <class Descriptor>
  void add_to_chain(const Descriptor& how, const TensorInfo& in, const TensorInfo& out) {
    chain_.add(how, in, out, target_);
    start_from(out);
  }

  /// A resize in the chain, and then a pad.
  void add_to_chain(const Letterbox& how, const TensorInfo& in, const TensorInfo& out) {
    const LetterboxGeometry place = *letterbox_geometry(in, how);
    const Resize resize{place.width, place.height, how.interpolation, true};
    const TensorInfo picture = *output_info(in, resize);
    add_to_chain(resize, in, picture);

    const int last = out.shape.rank() - 1;
    PerChannel<ElementBytes> colour;
    for (Index c = 0; c < out.shape[last]; ++c) {
      colour.values.push_back(stored_fill(fill_of(how.color, c, facts_for(out.type)), out, 0));
    }
    channel_axis_ = last;
    const Crop around{-place.left, -place.top, how.width, how.height};  // A rectangle beyond the picture's edges.
    add_borders(as_pad(around, picture.shape), picture.shape, std::move(colour));
  }

  bool add(const Standardize& by, const TensorInfo& in, const TensorInfo& /*out*/) {
    Transform transform = standardize_transform(by, target_);
    if (!follow({quantized_axis(in), transform.has_channels() ? resolve_axis(by.axis, in.shape.rank()) : -1}))
      return false;
    add_decode(in);
    add_transform(std::move(transform));
    return true;
  }

  bool add(const To& to, const TensorInfo& in, const TensorInfo& out) {
    if (is_fixed_point(to, in) || !follow({quantized_axis(in), quantized_axis(out)})) return false;
    add_decode(in);
    if (out.type == DataType::Float32) return true;
    const AnyView described({}, out);
    const Rounding rule = rounding_of(to, in);
    add_transform(
        encode_transform(holds_codes(out) ? sink(described, rule) : sink<Scale::Absent>(described, rule), target_));
    return true;
  }

  bool add(const Permute& permute, const TensorInfo& in, const TensorInfo& /*out*/) {
    Checks check("permute");
    Dims order;
    check_permute(check, permute, in.shape, order);
    std::vector<Axis> reordered;
    for (const Index axis : order) reordered.push_back(std::move(axes_[to_size(axis)]));
    axes_ = std::move(reordered);
    return true;
  }

  bool add(const Pad& pad, const TensorInfo& in, const TensorInfo& out) {
    if (!has_small_tables(pad, in.shape)) return false;
    const int axis = quantized_axis(in);
    const bool varies = pad.mode == PadMode::Constant && driver::fill_varies(pad.fill, out);
    // Moving codes along their quantized axis may requantize them.
    if ((axis >= 0 && is_padded(pad, in.shape, axis)) || !follow({varies ? axis : -1})) return false;
    PerChannel<ElementBytes> fill;
    for (Index c = 0; c < (varies ? out.shape[axis] : 1); ++c) fill.values.push_back(stored_fill(pad.fill, out, c));
    add_borders(pad, in.shape, std::move(fill));
    return true;
  }

  bool add(const Crop& crop, const TensorInfo& in, const TensorInfo& out) {
    return add(as_pad(crop, in.shape), in, out);
  }

  bool add(const SelectChannels& selection, const TensorInfo& in, const TensorInfo& /*out*/) {
    if (in.quantization.has_axis) return false;
    const Dims& channels = selection.channels();
    if (axes_.back().source == channel_axis_) gather_channels({channels.begin(), channels.end()});
    axes_.back().map = axes_.back().map.selected(channels);
    return true;
  }

  /// Stands tables in for the transforms, if they go from 8 bits to 8 bits and making the tables repays its time.
  void finish(const TensorInfo& out) {
    const TypeFacts& from = facts_for(source_.type);
    const TypeFacts& to = facts_for(out.type);
    const bool has_channels = std::any_of(transforms_.begin(), transforms_.end(),
                                          [](const Transform& transform) { return transform.has_channels(); });
    const Index channels = has_channels ? channel_count() : 1;
    const bool repays = channels <= few_channels || 256 * channels <= out.element_count();
    if (transforms_.empty() || from.bits != 8 || to.bits != 8 || channels > most_tables || !repays) return;

    std::vector<CodeTable> tables = tabulate(transforms_, channels);
    ramps_ = Ramps::fit(tables, from.lowest < 0, to.lowest < 0, target_);
    method_ =
        ramps_ ? "one multiply-add stands for the elementwise stages" : "a table stands for the elementwise stages";
    transforms_ = {ramps_ ? ramps_->transform() : lookup_transform(std::move(tables), target_)};
  }

 private:
  /// So few channels are seldom the axis that rows run along, and their tables stay in L1.
  static constexpr Index most_tables = 15;

  void start_from(const TensorInfo& source) {
    source_ = source;
    axes_.clear();
    for (int axis = 0; axis < source.shape.rank(); ++axis) axes_.push_back({axis, IndexMap(source.shape[axis])});
  }

  [[nodiscard]] Index channel_count() const {
    const auto found =
        std::find_if(axes_.begin(), axes_.end(), [&](const Axis& axis) { return axis.source == channel_axis_; });
    return found == axes_.end() ? 1 : found->map.extent();
  }

  /// Makes these axes, where they are not -1, the channel axis. A pass has only one.
  bool follow(const std::initializer_list<int>& axes) {
    int channel_axis = channel_axis_;
    for (const int axis : axes) {
      if (axis < 0) continue;
      if (channel_axis >= 0 && channel_axis != axes_[to_size(axis)].source) return false;
      channel_axis = axes_[to_size(axis)].source;
    }
    channel_axis_ = channel_axis;
    return true;
  }

  void add_decode(const TensorInfo& in) {
    if (in.type != DataType::Float32) add_transform(decode_transform(detail::source(AnyConstView({}, in)), target_));
  }

  void add_transform(Transform transform) {
    for (PerChannel<ElementBytes>& border : borders_) {
      if (transform.has_channels()) border.values.resize(to_size(channel_count()), border.values[0]);
      for (Index c = 0; c < std::ssize(border.values); ++c) {
        ElementBytes& element = border.values[to_size(c)];
        alignas(float) ElementBytes before = element;
        alignas(float) ElementBytes after{};
        transform.run(1, after.data(), before.data(), {c});
        element = after;
      }
    }
    transforms_.push_back(std::move(transform));
  }

  static ElementBytes stored_fill(const Fill& fill, const TensorInfo& out, Index channel) {
    return fill_element(fill, sink(AnyView({}, out), rounding::onnx), affine_at(out.quantization, channel));
  }

  static bool is_padded(const Pad& pad, const Shape& shape, int axis) {
    const PadAxis along = PadAxis::of(pad, shape, axis);
    return along.kept != shape[axis] || along.kept != along.padded_extent();
  }

  /// A border that copies takes a place in a map for each index, and so does each channel of a padded channel axis.
  [[nodiscard]] bool has_small_tables(const Pad& pad, const Shape& shape) const {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const PadAxis along = PadAxis::of(pad, shape, axis);
      const bool is_listed = pad.mode != PadMode::Constant || axes_[to_size(axis)].source == channel_axis_;
      if (is_listed && along.before + along.after > most_table_entries) return false;
    }
    return true;
  }

  void add_borders(const Pad& pad, const Shape& shape, PerChannel<ElementBytes> fill) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (!is_padded(pad, shape, axis)) continue;
      const PadAxis along = PadAxis::of(pad, shape, axis);
      Axis& mine = axes_[to_size(axis)];
      if (mine.source == channel_axis_) {
        std::vector<Index> sources;
        // A filled channel never sees the transforms so far, so any channel's values will do for it.
        for (Index c = 0; c < along.padded_extent(); ++c) sources.push_back(std::max<Index>(along.source(c), 0));
        gather_channels(sources);
      }
      mine.map = mine.map.padded(along, static_cast<int>(borders_.size()));
    }
    borders_.push_back(std::move(fill));
  }

  void gather_channels(const std::vector<Index>& sources) {
    for (PerChannel<ElementBytes>& border : borders_) border.gather(sources);
    for (Transform& transform : transforms_) {
      transform.scales.gather(sources);
      transform.means.gather(sources);
      transform.zero_points.gather(sources);
    }
  }

  Target target_;
  RowChain chain_;
  TensorInfo source_;
  std::vector<Axis> axes_;
  int channel_axis_ = -1;
  std::vector<Transform> transforms_;
  std::optional<Ramps> ramps_;
  std::vector<PerChannel<ElementBytes>> borders_;
  const char* method_ = "the elementwise stages run over a tile";
};

}  // namespace qkern::inline QKERN_ISA::detail
