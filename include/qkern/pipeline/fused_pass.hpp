// Several stages as one pass over the output:
//
//   out[i, j, ...] = transforms(source[map_0(i), map_1(j), ...]), or a border's value where a map says so.
//
// Stages that move elements reorder the maps or compose into them. A border's value goes through the later transforms
// when planning. The source is the input, or the rows that a chain of image stages makes of it.
#pragma once

#include <qkern/engine/reorder/loops.hpp>
#include <qkern/pipeline/index_map.hpp>
#include <qkern/pipeline/reshaping.hpp>
#include <qkern/pipeline/row_chain.hpp>
#include <qkern/pipeline/tabulate.hpp>

#include <array>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

class FusedPass final : public Fuser {
 public:
  /// An axis of the output, as it is before any reshape.
  struct Axis {
    int source;  // The source's axis.
    IndexMap map;
  };

  FusedPass(const TensorInfo& in, Target target, PlanMemory& memory) : target_(target), memory_(&memory) {
    start_from(in);
  }

  [[nodiscard]] const RowChain& chain() const { return chain_; }
  [[nodiscard]] const TensorInfo& source() const { return source_; }
  [[nodiscard]] const Axis& axis(Index i) const { return axes_[to_size(i)]; }
  /// Null unless the output is reshaped.
  [[nodiscard]] const Reshaping* reshaping() const { return reshaping_; }
  /// The source's axis that per-channel values follow, or -1.
  [[nodiscard]] int channel_axis() const { return channel_axis_; }
  /// The extent of that axis in the output, or 1.
  [[nodiscard]] Index channel_count() const { return channel_count_; }
  /// Whether per-channel values repeat for a tile, so that a row may run on from one pixel to the next.
  [[nodiscard]] bool cycles_channels() const { return cycles_channels_; }
  /// How many tables will stand in for the transforms.
  [[nodiscard]] Index table_count() const { return table_count_; }
  /// How many transforms an element goes through, once the pass is finished.
  [[nodiscard]] Index transform_count() const { return table_count_ > 0 ? 1 : transforms_.size(); }
  [[nodiscard]] std::span<const Transform> transforms() const { return {transforms_.begin(), transforms_.end()}; }
  /// Whether the first transform decodes the source one element at a time, for want of the loops that a run brings.
  [[nodiscard]] bool awaits_decoder() const { return awaits_decoder_; }
  /// Another form of the transforms, for packed pixels, or null.
  [[nodiscard]] const PixelRamps* pixel_ramps() const { return pixel_ramps_; }
  /// Whether channels that read the same channel of the source are sure to get the same values.
  [[nodiscard]] bool treats_copies_alike() const { return treats_copies_alike_; }
  /// Where borders meet, the later one, with the greater number, is the one that shows.
  [[nodiscard]] const PerChannel<ElementBytes>& border(Index fill) const { return borders_[fill]; }

  /// How the elementwise stages run, for the printed plan.
  [[nodiscard]] const char* method() const { return transforms_.empty() ? "moves elements" : method_; }

  /// Adds a link to the chain. They must all come before any other stage.
  QKERN_COLD void add_to_chain(const Stage& stage, const TensorInfo& in, const TensorInfo& out) {
    const RowMaker& maker = chain_.add(stage, in, out, target_, memory());
    start_from({out.type, maker.extents().shape_like(out.shape), out.quantization});
    maker.fuse_rest(*this);
    suit_output(out);
  }

  /// Adds any other stage, or returns false and changes nothing.
  bool add(const Stage& stage, const TensorInfo& in, const TensorInfo& out, const Decoding& decoding) {
    decoding_ = decoding;
    if (!stage.fuse(*this, in, out)) return false;
    suit_output(out);
    return true;
  }

  [[nodiscard]] Target target() const override { return target_; }
  [[nodiscard]] PlanMemory& memory() override { return *memory_; }
  [[nodiscard]] bool is_followed(int i) const override { return axis(i).source == channel_axis_; }
  bool follow(int i) override { return follow_both(i, -1); }

  [[nodiscard]] bool is_reshaped() const override { return reshaping_ != nullptr; }

  QKERN_COLD bool reshape(const Shape& shape) override {
    Shape extents;
    for (int i = 0; i < source_.shape.rank(); ++i) extents.push_back(axis(i).map.extent());
    Reshaping reshaped = is_reshaped() ? *reshaping_ : Reshaping(extents);
    if (!reshaped.reshape(shape)) return false;
    reshaping_ = &memory().make<Reshaping>(reshaped);
    return true;
  }

  QKERN_COLD bool reorder_axes(const Dims& order) override {
    if (is_reshaped()) {
      reshaping_->reorder(order);
      return true;
    }
    if (!chain_.empty() && scatters_rows(order)) return false;
    const std::array<Axis, max_rank> before = axes_;
    for (int i = 0; i < order.rank(); ++i) axes_[to_size(i)] = before[to_size(order[i])];
    return true;
  }

  QKERN_COLD void remap_axis(int i, Index extent, const AxisMap& map) override {
    if (is_followed(i)) for_each_per_channel([&](auto& values) { values.remap(memory(), extent, map); });
    axes_[to_size(i)].map = axis(i).map.then(memory(), extent, map, borders_.size());
  }

  void add_border(std::span<const ElementBytes> elements) override {
    borders_.push_back(memory(), {memory().copy(elements)});
  }

  QKERN_COLD bool map_reals(const TensorInfo& in, const RealMap& map) override {
    if (!follow_both(quantized_axis(in), channel_axis_of(map, in.shape))) return false;
    if (map.of_levels != nullptr && in.type == DataType::QAsymmU8 && is_identity(in.quantization)) {
      add_transform(level_map_transform(decoding(in), map, memory()));
    } else {
      add_decode(in);
      add_transform(map_transform(map, memory()));
    }
    return true;
  }

  QKERN_COLD bool look_up(int i, std::span<const float> table) override {
    if (!follow(i)) return false;
    add_transform(table_transform(table, memory()));
    return true;
  }

  QKERN_COLD bool convert(const TensorInfo& in, const Sink& out) override {
    if (!follow_both(quantized_axis(in), quantized_axis(out.info))) return false;
    add_decode(in);
    if (out.info.type != DataType::Float32) add_transform(encode_transform(out, target_, memory()));
    return true;
  }

  /// The part of a chain's image that the maps read. No more than that is made.
  [[nodiscard]] QKERN_COLD Rect window_read() const {
    const int rank = source_.shape.rank();
    std::array<AxisRun, max_rank> reaches{};
    for (int i = 0; i < rank; ++i) reaches[to_size(axis(i).source)] = axis(i).map.reach();
    const AxisRun& rows = reaches[to_size(rank - 3)];
    const AxisRun& columns = reaches[to_size(rank - 2)];
    return {columns.source, rows.source, columns.length, rows.length};
  }

  /// Ends the building.
  QKERN_LAZY QKERN_COLD void finish(const TensorInfo& out, const Dims& expected_strides) {
    if (!chain_.empty()) chain_.finish(window_read(), expected_strides);
    if (table_count_ > 0) replace_by_tables<Unused...>(facts_for(source_.type), facts_for(out.type));
    if (!cycles_channels_) return;
    for_each_per_channel([&](auto& values) { values.cycle(memory()); });
  }

 private:
  /// So few channels are seldom the axis that rows run along, and their tables stay in L1.
  static constexpr Index most_tables = 15;

  template <class Visit>
  void for_each_per_channel(const Visit& visit) {
    for (PerChannel<ElementBytes>& border : borders_) visit(border);
    for (Transform& transform : transforms_) {
      visit(transform.first);
      visit(transform.second);
      visit(transform.zero_points);
    }
  }

  /// Chooses how to run, should the pass end here. Tables stand in for transforms that go from 8 bits to 8 bits, if
  /// that repays their time.
  QKERN_COLD void suit_output(const TensorInfo& out) {
    channel_count_ = followed_extent();
    bool has_channels = false;
    for (const Transform& transform : transforms_) has_channels = has_channels || transform.has_channels();
    const Index tables = has_channels ? channel_count_ : 1;
    const bool maps_bytes = !transforms_.empty() && facts_for(source_.type).bits == 8 && facts_for(out.type).bits == 8;
    const bool repays = tables <= few_channels || (tables <= most_tables && 256 * tables <= out.element_count());
    table_count_ = maps_bytes && repays ? tables : 0;
    const int last = source_.shape.rank() - 1;
    cycles_channels_ = is_simd(target_) && table_count_ <= 1 && channel_count_ > 1 && channel_count_ < tile_length &&
                       channel_axis_ == last && is_followed(last);
  }

  QKERN_LAZY QKERN_COLD void replace_by_tables(const TypeFacts& from, const TypeFacts& to) {
    const std::span<CodeTable> tables = tabulate(transforms(), table_count_, memory());
    const std::span<Ramp> ramps = memory().array<Ramp>(table_count_);
    for (std::size_t c = 0; c < ramps.size(); ++c) ramps[c] = best_ramp(tables[c], from.lowest < 0, to.lowest < 0);
    const std::optional<Transform> on_ramps =
        ramp_transform(tables, ramps, ramp_loop_for(target_, from.lowest < 0, to.lowest < 0), memory());
    if (from.lowest >= 0) pixel_ramps_ = fit_pixel_ramps(tables, ramps, to.lowest < 0, target_, memory());
    method_ = on_ramps || pixel_ramps_ != nullptr ? "one multiply-add stands for the elementwise stages"
                                                  : "a table stands for the elementwise stages";
    transforms_ = {};
    awaits_decoder_ = false;
    transforms_.push_back(memory(), on_ramps ? *on_ramps : lookup_transform(tables, target_, memory()));
  }

  QKERN_COLD void start_from(const TensorInfo& source) {
    source_ = source;
    for (int i = 0; i < source.shape.rank(); ++i) axes_[to_size(i)] = {i, IndexMap(memory(), source.shape[i])};
  }

  /// Whether an order puts the images or the rows within the columns. A chain would then write an element at a time.
  [[nodiscard]] QKERN_COLD bool scatters_rows(const Dims& order) const {
    const int columns = source_.shape.rank() - 2;
    bool is_within = false;
    for (const Index i : order) {
      if (axis(i).map.extent() == 1) continue;
      if (is_within && axis(i).source < columns) return true;
      is_within = is_within || axis(i).source == columns;
    }
    return false;
  }

  [[nodiscard]] Index followed_extent() const {
    for (int i = 0; i < source_.shape.rank(); ++i) {
      if (is_followed(i)) return axis(i).map.extent();
    }
    return 1;
  }

  QKERN_COLD bool follow_both(int first, int second) {
    int followed = channel_axis_;
    for (const int asked : {first, second}) {
      if (asked < 0) continue;
      const int i = is_reshaped() ? reshaping_->pass_axis_of(asked) : asked;
      if (i < 0 || (followed >= 0 && followed != axis(i).source)) return false;
      followed = axis(i).source;
    }
    channel_axis_ = followed;
    return true;
  }

  QKERN_COLD Transform decoding(const TensorInfo& in) {
    return decode_transform(detail::source(AnyConstView({}, in), decoding_), target_, memory());
  }

  QKERN_COLD void add_decode(const TensorInfo& in) {
    if (in.type == DataType::Float32) return;
    if (transforms_.empty()) awaits_decoder_ = decoding_.loops == nullptr;
    add_transform(decoding(in));
  }

  QKERN_COLD void add_transform(const Transform& transform) {
    for (PerChannel<ElementBytes>& border : borders_) {
      const auto after =
          memory().array<ElementBytes>(transform.has_channels() ? followed_extent() : std::ssize(border.values));
      for (Index c = 0; c < std::ssize(after); ++c)
        transform.run(1, after[to_size(c)].data(), border.from({c}).data->data(), {c});
      border.values = after;
    }
    transforms_.push_back(memory(), transform);
    for (int i = 0; i < source_.shape.rank() && transform.has_channels(); ++i) {
      if (is_followed(i) && !axis(i).map.is_shift()) treats_copies_alike_ = false;
    }
  }

  Target target_;
  PlanMemory* memory_;   // Valid only while the pass is being built.
  Decoding decoding_{};  // Of the input of the stage that is being added.
  RowChain chain_;
  TensorInfo source_{};
  std::array<Axis, max_rank> axes_{};
  Reshaping* reshaping_ = nullptr;
  int channel_axis_ = -1;
  Index channel_count_ = 1;
  Index table_count_ = 0;
  bool cycles_channels_ = false;
  bool treats_copies_alike_ = true;
  bool awaits_decoder_ = false;
  List<Transform> transforms_;
  const PixelRamps* pixel_ramps_ = nullptr;
  List<PerChannel<ElementBytes>> borders_;
  const char* method_ = "the elementwise stages run over a tile";
};

}  // namespace qkern::inline QKERN_ISA::detail
