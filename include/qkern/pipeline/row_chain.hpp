// The image stages at the start of a fused pass. They make each row of their image when it is asked for.
#pragma once

#include <qkern/engine/access/elements.hpp>
#include <qkern/engine/image.hpp>
#include <qkern/engine/stage.hpp>

#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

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

  /// Whether an image's rows are short enough for a row maker to keep a table entry for each column.
  static bool can_hold(const TensorInfo& image) {
    const ImageAxes axes = ImageAxes::of(image.shape);
    return axes.width <= most_table_entries && axes.channels <= most_table_entries;
  }

  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] Index workspace_bytes() const { return 2 * starts_[count_ + 1]; }

  /// `out` is the image that the maker makes of `in`.
  void add(const RowMaker& maker, const TensorInfo& in, const TensorInfo& out) {
    if (empty()) starts_[1] = row_bytes(in);
    links_[count_++] = &maker;
    starts_[count_ + 1] = starts_[count_] + row_bytes(out);
  }

  /// One thread's view of the chain. It keeps the last two rows of each image, in its workspace.
  class Reader {
   public:
    Reader(const RowChain& chain, const Tensor<const std::byte>& in, std::byte* workspace)
        : chain_(chain), image_(as_nhwc(in.info)), elements_(in.seen_as(image_)), workspace_(workspace) {}
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    /// A dense row of the last link's image. It lasts until the next call.
    const std::byte* row(Index image, Index y) { return row(chain_.count_, image, y); }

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
      std::byte* slot =
          workspace_ + (cache.last_used == 0 ? 0 : chain_.starts_[chain_.count_ + 1]) + chain_.starts_[depth];
      if (cache.held[cache.last_used] == wanted) return slot;
      cache.held[cache.last_used] = wanted;

      if (depth == 0) {
        elements_.gather(position, length, slot);
      } else {
        const RowMaker& link = *chain_.links_[depth - 1];
        const std::array<Index, 2> sources = link.sources(y);
        const std::byte* first = row(depth - 1, image, sources[0]);
        link.make(y, first, row(depth - 1, image, sources[1]), slot);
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
  static Index row_bytes(const TensorInfo& image) {
    const ImageAxes axes = ImageAxes::of(image.shape);
    return aligned_size(axes.width * axes.channels * facts_for(image.type).bytes);
  }

  std::array<const RowMaker*, most_links> links_{};
  std::size_t count_ = 0;
  std::array<Index, most_links + 2>
      starts_{};  // Of each image's row in one half of the workspace; then that half's size.
};

}  // namespace qkern::inline QKERN_ISA::detail
