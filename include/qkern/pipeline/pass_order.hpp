// Decides, from the strides that a run is given, in which order a fused pass visits its axes.
#pragma once

#include <qkern/pipeline/fused_pass.hpp>

#include <array>
#include <cstddef>
#include <utility>

namespace qkern::inline QKERN_ISA::detail {

/// An axis of the output, or several that are contiguous on both sides.
struct PassAxis {
  Index extent = 1;
  Index source_extent = 1;
  Index in_stride = 0;
  Index out_stride = 0;
  const IndexMap* map = nullptr;  // Null if each index reads the same index of the source.
  int source_axis = -1;
  bool is_channel = false;  // Whether its index, modulo the number of channels, is the channel.
  Index unit = 1;  // How many adjacent indices each of the map's stands for. If several, its runs all go forward.
  const Layout* scattered =
      nullptr;  // Null unless a reshape has cut the axis up. `out_stride` then holds within a cut.

  [[nodiscard]] Index out_offset(Index index) const {
    return scattered == nullptr ? index * out_stride : scattered->offset(index);
  }

  /// How many indices from this one, up to `limit`, are evenly spaced in the output.
  [[nodiscard]] Index even_from(Index index, Index limit) const {
    return scattered == nullptr ? limit : lesser(limit, scattered->run_length() - index % scattered->run_length());
  }

  [[nodiscard]] IndexMap::Run from(Index index, Index limit = 1) const {
    if (map == nullptr) return {index, limit, index};
    if (unit == 1) return map->from(index, limit);
    const Index skipped = index % unit;
    const IndexMap::Run run = map->from(index / unit, limit);
    return {index, lesser(limit, run.length * unit - skipped), run.source * unit + skipped * run.direction,
            run.direction, run.fill};
  }
};

/// Rows follow the axis `along`. If either tensor is contiguous along another axis, that is `across`, and a patch of
/// rows is transposed on its way in or out.
class PassOrder {
 public:
  PassAxis along;
  PassAxis across;
  std::array<PassAxis, max_rank> outer;
  std::size_t outer_count = 0;
  Index in_size;  // Of an element, in bytes.
  Index out_size;

  static constexpr Index patch_bytes = 12288;

  PassOrder(const PassOrder&) = delete;  // Its axes point into it.
  PassOrder& operator=(const PassOrder&) = delete;

  QKERN_NOINLINE PassOrder(const FusedPass& pass, const TensorInfo& in, const TensorInfo& out)
      : in_size(facts_for(pass.source().type).bytes),
        out_size(facts_for(out.type).bytes),
        cycles_channels_(pass.cycles_channels()) {
    const bool has_chain = !pass.chain().empty();
    const Dims in_strides = strides_of(has_chain ? pass.source() : in);
    TensorInfo written{.shape = pass.source().shape, .strides = strides_of(out)};
    if (pass.reshaping() != nullptr) written.strides = reshaped_strides(pass, written.strides);
    const Dims& out_strides = written.strides;
    for (const Index i : memory_order(written)) {
      const FusedPass::Axis& axis = pass.axis(i);
      const Index source_extent = pass.source().shape[axis.source];
      const bool is_plain = axis.map.is_shift() && axis.map.extent() == source_extent;
      const PassAxis walked{axis.map.extent(),
                            source_extent,
                            in_strides[axis.source],
                            out_strides[static_cast<int>(i)],
                            is_plain ? nullptr : &axis.map,
                            axis.source,
                            axis.source == pass.channel_axis(),
                            1,
                            layouts_[to_size(i)].is_one_run() ? nullptr : &layouts_[to_size(i)]};
      if (has_chain || !merge(walked)) outer[outer_count++] = walked;
    }
    has_chain ? choose_for_chain(pass.source().shape.rank()) : choose_by_strides();
  }

  /// Dense output rows are written where they lie, and then only the input goes through a patch.
  [[nodiscard]] bool writes_in_place() const { return along.out_stride == 1 && along.scattered == nullptr; }

  /// Whether a reshape has cut the rows into short, dense runs. Each row is then scattered as soon as it is made, so
  /// that the next is computed while memory answers, and the output's patch holds only that one.
  [[nodiscard]] bool scatters_each_row() const { return along.scattered != nullptr && along.out_stride == 1; }

  /// Whether rows that lie end to end in the output share a channel, so that one call can transform them all.
  [[nodiscard]] bool may_join_rows() const {
    return across.map == nullptr && !across.is_channel && !along.is_channel && !scatters_each_row();
  }

  /// They fill a cache line when they are transposed.
  [[nodiscard]] Index rows_per_patch() const { return cache_line / patch_element_size(); }

  /// The length of row that fits a patch.
  [[nodiscard]] QKERN_NOINLINE Index stretch() const {
    const Index column = lesser(cache_line, patch_element_size() * larger(across.extent, across.source_extent));
    return whole_chunks(patch_bytes / (scatters_each_row() ? larger(column, out_size) : column));
  }

  /// How many combinations of indices the outer axes have.
  [[nodiscard]] Index place_count() const {
    Index count = 1;
    for (std::size_t i = 0; i < outer_count; ++i) count *= outer[i].extent;
    return count;
  }

 private:
  /// Shorter axes waste most of a vector's lanes.
  static constexpr Index short_extent = 16;

  [[nodiscard]] Index patch_element_size() const { return along.out_stride == 1 ? in_size : larger(in_size, out_size); }

  /// Fills in `layouts_`, and gives the stride with which each axis of the pass starts.
  QKERN_NOINLINE Dims reshaped_strides(const FusedPass& pass, const Dims& out_strides) {
    Dims strides;
    for (int i = 0; i < pass.source().shape.rank(); ++i) {
      layouts_[to_size(i)] = pass.reshaping()->layout_of(i, out_strides);
      strides.push_back(layouts_[to_size(i)].run_stride());
    }
    return strides;
  }

  bool merge(const PassAxis& inner) {
    if (inner.scattered != nullptr || inner.map != nullptr) return false;
    if (inner.extent == 1) return true;
    if (inner.is_channel && !(cycles_channels_ && inner.in_stride == 1 && inner.out_stride == 1)) return false;
    if (outer_count == 0) return false;
    PassAxis& last = outer[outer_count - 1];
    if ((last.map != nullptr && !last.map->goes_forward()) || last.is_channel || last.scattered != nullptr ||
        last.in_stride != inner.in_stride * inner.extent || last.out_stride != inner.out_stride * inner.extent) {
      return false;
    }
    last = {.extent = last.extent * inner.extent,
            .source_extent = last.source_extent * inner.extent,
            .in_stride = inner.in_stride,
            .out_stride = inner.out_stride,
            .map = last.map,
            .is_channel = inner.is_channel,
            .unit = last.unit * inner.extent};
    return true;
  }

  template <class Key>
  [[nodiscard]] std::size_t least(const Key& key) const {
    std::size_t best = 0;
    for (std::size_t i = 1; i < outer_count; ++i) best = key(outer[i]) <= key(outer[best]) ? i : best;
    return best;
  }

  template <class Key>
  PassAxis take_least(const Key& key) {
    if (outer_count == 0) return {};
    const std::size_t index = least(key);
    const PassAxis taken = outer[index];
    for (std::size_t i = index + 1; i < outer_count; ++i) outer[i - 1] = outer[i];
    --outer_count;
    return taken;
  }

  /// A chain makes one row of pixels at a time, and is opened anew for each image.
  void choose_for_chain(int rank) {
    const PassAxis channels = take_least([&](const PassAxis& walked) { return walked.source_axis != rank - 1; });
    const PassAxis columns = take_least([&](const PassAxis& walked) { return walked.source_axis != rank - 2; });
    if (outer_count == 2 && outer[0].source_axis == 1) std::swap(outer[0], outer[1]);
    outer[outer_count++] = columns;
    if (channels.extent == 1 || !merge(channels)) across = channels;
    along = outer[--outer_count];
  }

  void choose_by_strides() {
    const auto by_out = [](const PassAxis& walked) { return std::pair(walked.extent == 1, walked.out_stride); };
    const auto by_in = [](const PassAxis& walked) {
      return std::pair(walked.source_extent == 1, absolute(walked.in_stride));
    };
    const bool agree = least(by_out) == least(by_in);
    along = take_least(by_out);
    if (agree && along.extent >= short_extent) return;
    across = agree ? take_least(by_out) : take_least(by_in);
    // Rows that change channel cannot be joined, so they must be long to repay a call each.
    const Index least_extent = along.is_channel ? long_run : short_extent;
    if (along.extent < least_extent && along.extent < across.extent) std::swap(along, across);
  }

  bool cycles_channels_;
  std::array<Layout, max_rank> layouts_;
};

}  // namespace qkern::inline QKERN_ISA::detail
