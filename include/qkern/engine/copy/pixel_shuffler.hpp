// Where some pixels lie within 16 bytes, one byte shuffle sorts them and closes them up. That serves mirrors, BGR, RGBX
// and spaced samples. Each *turn* of its loop loads, shuffles and stores 16 bytes.
#pragma once

#include <qkern/engine/copy/loops.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// The pixels of a row, as they lie in memory. The strides are in elements.
struct SpacedPixels {
  Index size;  // Of an element.
  Index stride;
  Index channels;
  Index channel_stride;
  const Index* picks = nullptr;  // The stored channel that each one comes from, unless they keep their order.

  [[nodiscard]] Index offset_of(Index channel) const {
    return (picks != nullptr ? picks[channel] : channel) * channel_stride * size;
  }

  /// The scalar moves that copy one. Adjacent channels take one move, or two that overlap.
  [[nodiscard]] Index moves() const {
    if (picks != nullptr || channel_stride != 1) return channels;
    return (channels & (channels - 1)) == 0 ? 1 : 2;
  }
};

/// Copies rows of such pixels to dense ones. It reads the gaps between their elements too.
class PixelShuffler {
 public:
  PixelShuffler() = default;

  QKERN_NOINLINE PixelShuffler(const SpacedPixels& pixels, Target target)
      : step_(pixels.stride * pixels.size), pixel_bytes_(pixels.channels * pixels.size) {
    if (step_ == 0 || pixel_bytes_ == 0 || pixel_bytes_ > segment_bytes) return;
    Index lowest = pixels.offset_of(0);
    Index end = lowest;
    for (Index c = 0; c < pixels.channels; ++c) {
      lowest = lesser(lowest, pixels.offset_of(c));
      end = larger(end, pixels.offset_of(c) + pixels.size);
    }
    const Index spare = segment_bytes - (end - lowest);  // What a turn reads beyond its first pixel.
    per_turn_ = lesser(spare / absolute(step_) + 1, segment_bytes / pixel_bytes_);
    const Index moves_saved = per_turn_ * pixels.moves() - 1;
    if (spare < 0 || moves_saved < 1) return;
    loop_ = SimdTargets::pick<ShuffleLoop>(target, [](auto tag) { return shuffle_loop_of(lender_to(tag)); });
    // The pixels that one turn reads or writes, even in part.
    const Index touched =
        larger((spare + absolute(step_) - 1) / absolute(step_) + 1, (segment_bytes + pixel_bytes_ - 1) / pixel_bytes_);
    left_over_ = touched - per_turn_;
    least_ = larger(shuffle_turns, moves_per_call / moves_saved) * per_turn_ + left_over_;
    lead_ = step_ > 0 ? lowest : end - segment_bytes;
    for (Index c = 0, place = 0; c < pixels.channels; ++c) {
      for (Index k = 0; k < pixels.size; ++k) order_[place++] = static_cast<std::byte>(pixels.offset_of(c) + k - lead_);
    }
    for (Index i = pixel_bytes_; i < per_turn_ * pixel_bytes_; ++i)
      order_[i] = static_cast<std::byte>(static_cast<Index>(order_[i - pixel_bytes_]) + step_);
  }

  [[nodiscard]] bool takes(Index n) const { return loop_ != nullptr && n >= least_; }

  QKERN_NOINLINE void operator()(Index n, std::byte* to, const std::byte* from) const {
    const CopyAxis looped{n - left_over_, step_, pixel_bytes_};
    loop_(to, from + lead_, looped, per_turn_, order_);
    for (Index x = looped.count; x < n; ++x) {
      for (Index k = 0; k < looped.to_stride; ++k)
        to[x * looped.to_stride + k] = from[x * looped.from_stride + lead_ + static_cast<Index>(order_[k])];
    }
  }

 private:
  static constexpr Index moves_per_call = 24;  // What starting and ending a row costs.

  ShuffleLoop loop_ = nullptr;
  Index step_ = 0;  // In bytes, from pixel to pixel of the input.
  Index pixel_bytes_ = 0;
  Index per_turn_ = 0;
  Index left_over_ = 0;               // The last pixels of a row go byte by byte, since a turn would pass its end.
  Index least_ = 0;                   // The shortest row that is worth taking.
  Index lead_ = 0;                    // From a turn's first pixel to the first byte that it loads.
  std::byte order_[segment_bytes]{};  // NOLINT(modernize-avoid-c-arrays): see `Tile`.
};

}  // namespace qkern::inline QKERN_ISA::detail
