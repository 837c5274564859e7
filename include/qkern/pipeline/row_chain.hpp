// The camera stages at the start of a fused pass. They make each row of their image when it is asked for.
#pragma once

#include <qkern/pipeline/stage.hpp>

#include <array>
#include <cstddef>
#include <cstring>
#include <functional>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::detail {

/// A stage that would need a longer table to be fused runs by itself instead. This keeps planning quick and small.
inline constexpr Index most_table_entries = Index{1} << 16;

/// A multiple of a cache line.
constexpr Index aligned_size(Index bytes) { return (bytes + 63) / 64 * 64; }

/// An image as NHWC. It may have been given as HWC, or as HW.
inline TensorInfo as_nhwc(const TensorInfo& info) {
  const auto four = [](const Dims& dims) { return ImageAxes::of(dims).shape_like({1, 1, 1, 1}); };
  return {info.type, four(info.shape), info.quantization, four(strides_of(info))};
}

class RowChain {
 public:
  static constexpr std::size_t most_links = 6;

  /// Whether an image's rows are short enough: a resize has a table entry for each column.
  static bool can_hold(const TensorInfo& image) {
    const ImageAxes axes = ImageAxes::of(image.shape);
    return axes.width <= most_table_entries && axes.channels <= most_table_entries;
  }

  [[nodiscard]] bool empty() const { return links_.empty(); }
  [[nodiscard]] Index workspace_bytes() const { return empty() ? 0 : 2 * starts_.back(); }

  void add(const Crop& crop, const TensorInfo& in, const TensorInfo& out, Target /*target*/) {
    const Index skipped = row_bytes(in) / as_nhwc(in).shape[2] * crop.x;
    add_link(
        in, out, [top = crop.y](Index y) { return Sources{top + y, top + y}; },
        [skipped, bytes = to_size(row_bytes(out))](Index, const std::byte* row, const std::byte*, std::byte* to) {
          std::memcpy(to, row + skipped, bytes);
        });
  }

  void add(const SelectChannels& selection, const TensorInfo& in, const TensorInfo& out, Target target) {
    const auto one_row = [](const TensorInfo& image) {
      const Shape shape = as_nhwc(image).shape;
      return TensorInfo{image.type, {shape[2], shape[3]}, image.quantization};
    };
    add_link(
        in, out, [](Index y) { return Sources{y, y}; },
        [=, from = one_row(in), to = one_row(out)](Index, const std::byte* row, const std::byte*, std::byte* result) {
          // Planning checked these arguments.
          static_cast<void>(select_channels(AnyConstView({row, storage_bytes(from)}, from),
                                            AnyView({result, storage_bytes(to)}, to), selection, {.target = target}));
        });
  }

  void add(const YuvToRgb& how, const TensorInfo& in, const TensorInfo& out, Target target) {
    add_producer(YuvRows(in, how, target), in, out);
  }

  void add(const Resize& how, const TensorInfo& in, const TensorInfo& out, Target target) {
    add_producer(ResizeRows(in, how, target), in, out);
  }

  /// One thread's view of the chain. It keeps the last two rows of each image, in its workspace.
  class Reader {
   public:
    Reader(const RowChain& chain, const Tensor<const std::byte>& in, std::byte* workspace)
        : chain_(chain), image_(as_nhwc(in.info)), elements_(in.seen_as(image_)), workspace_(workspace) {}
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    /// A dense row of the last link's image. It lasts until the next call.
    const std::byte* row(Index image, Index y) { return row(chain_.links_.size(), image, y); }

   private:
    struct Cache {
      std::array<std::array<Index, 2>, 2> held = {{{-1, -1}, {-1, -1}}};  // The image and the row, in each slot.
      std::size_t last_used = 0;
    };

    // NOLINTNEXTLINE(misc-no-recursion): `most_links` bounds it.
    const std::byte* row(std::size_t depth, Index image, Index y) {
      const Index length = image_.shape[2] * image_.shape[3];
      const Index position = (image * image_.shape[1] + y) * length;
      if (depth == 0 && elements_.adjacent(position, length) == length) return elements_.address(position);

      Cache& cache = caches_[depth];
      const std::array<Index, 2> wanted = {image, y};
      if (cache.held[cache.last_used] != wanted) cache.last_used = 1 - cache.last_used;
      std::byte* slot = workspace_ + (cache.last_used == 0 ? 0 : chain_.starts_.back()) + chain_.starts_[depth];
      if (std::exchange(cache.held[cache.last_used], wanted) == wanted) return slot;

      if (depth == 0) {
        elements_.gather(position, length, slot);
      } else {
        const Link& link = chain_.links_[depth - 1];
        const Sources sources = link.sources(y);
        const std::byte* first = row(depth - 1, image, sources[0]);
        link.produce(y, first, row(depth - 1, image, sources[1]), slot);
      }
      return slot;
    }

    const RowChain& chain_;
    TensorInfo image_;
    Elements<const std::byte> elements_;
    std::byte* workspace_;
    std::array<Cache, most_links + 1> caches_;
  };

 private:
  using Sources = std::array<Index, 2>;

  struct Link {
    std::function<Sources(Index y)> sources;
    std::function<void(Index y, const std::byte* first, const std::byte* second, std::byte* out)> produce;
  };

  struct alignas(64) CacheLine {
    std::array<std::byte, 64> bytes;
  };

  static Index row_bytes(const TensorInfo& image) {
    return product(as_nhwc(image).shape, 2, 4) * facts_for(image.type).bytes;
  }

  template <class Producer>
  void add_producer(const Producer& producer, const TensorInfo& in, const TensorInfo& out) {
    std::vector<CacheLine> table(to_size(aligned_size(producer.table_bytes())) / sizeof(CacheLine));
    producer.fill_table(reinterpret_cast<std::byte*>(table.data()));
    add_link(
        in, out, [producer](Index y) { return producer.sources(y); },
        [producer, table = std::move(table)](Index y, const std::byte* first, const std::byte* second, std::byte* to) {
          producer.produce(y, first, second, reinterpret_cast<const std::byte*>(table.data()), to);
        });
  }

  void add_link(const TensorInfo& in, const TensorInfo& out, decltype(Link::sources) sources,
                decltype(Link::produce) produce) {
    if (empty()) starts_ = {0, aligned_size(row_bytes(in))};
    starts_.push_back(starts_.back() + aligned_size(row_bytes(out)));
    links_.push_back({std::move(sources), std::move(produce)});
  }

  std::vector<Link> links_;
  std::vector<Index> starts_;  // Of each image's row within one half of the workspace, and then that half's size.
};

}  // namespace qkern::inline QKERN_ISA::detail
