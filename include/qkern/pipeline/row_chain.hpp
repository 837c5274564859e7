// The image stages at the start of a fused pass. They make each row of their image when it is asked for.
#pragma once

#include <qkern/engine/rows/row_maker.hpp>

#include <cstddef>
#include <limits>

namespace qkern::inline QKERN_ISA::detail {

class RowChain {
 public:
  /// Whether an image is small enough for the row makers' tables, which grow with its sides.
  static bool can_hold(const TensorInfo& image) {
    const ImageAxes axes = ImageAxes::of(image.shape);
    return axes.width <= most_table_entries && axes.channels <= most_table_entries;
  }

  [[nodiscard]] bool empty() const { return last_ == nullptr; }
  /// For each task.
  [[nodiscard]] Index workspace_bytes() const { return workspace_bytes_; }
  /// The part of the last link's image that the pass reads.
  [[nodiscard]] const Rect& window() const { return window_; }

  /// Returns the new link.
  const RowMaker& add(const Stage& stage, const TensorInfo& in, const TensorInfo& out, Target target,
                      PlanMemory& memory) {
    last_ = static_cast<const RowMaker*>(stage.row_maker(last_, in, out, target, memory));
    return *last_;
  }

  /// `strides` are those that the stored image is expected to have. They may be any.
  void finish(const Rect& window, const Dims& strides) {
    window_ = window;
    if (strides.rank() >= 2) {
      const ImageAxes steps = ImageAxes::of(strides);
      const auto length = [](Index step) { return absolute(larger(step, -std::numeric_limits<Index>::max())); };
      holds_band_ = length(steps.height) < length(steps.width);
    }
    Arena arena;
    static_cast<void>(last_->open({nullptr, 0, window, {}, holds_band_}, arena).rooms(arena));
    workspace_bytes_ = arena.used();
  }

  /// One thread's view of the chain.
  class Reader {
   public:
    Reader(const RowChain& chain, const RowInputs& inputs, std::byte* workspace)
        : chain_(chain), inputs_(inputs), workspace_(workspace) {}

    /// A dense row of the last link's image, from the window's first column. It lasts until the next call.
    const std::byte* row(Index image, Index y) {
      if (image != image_) {
        Arena arena(workspace_, chain_.workspace_bytes_);
        rows_ = chain_.last_->open({&inputs_, image, chain_.window_, {}, chain_.holds_band_}, arena);
        room_ = rows_.rooms(arena);
      }
      if (image != image_ || y != y_) row_ = rows_.read(y - chain_.window_.y, room_);
      image_ = image;
      y_ = y;
      return row_;
    }

   private:
    const RowChain& chain_;
    const RowInputs& inputs_;
    std::byte* workspace_;
    Rows rows_{};
    std::byte* room_ = nullptr;
    Index image_ = -1;
    Index y_ = 0;
    const std::byte* row_ = nullptr;
  };

 private:
  const RowMaker* last_ = nullptr;
  Rect window_{};
  bool holds_band_ = false;  // An image that is stored by columns is transposed many rows at a time.
  Index workspace_bytes_ = 0;
};

}  // namespace qkern::inline QKERN_ISA::detail
