// Where several pixels fit in 16 bytes, one byte shuffle makes them all. What is left is a strided copy per channel.
#pragma once

#include <qkern/kernels/drivers/copier.hpp>
#include <qkern/kernels/drivers/parallel.hpp>

#include <algorithm>
#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail::driver {

class ChannelSelector {
 public:
  /// `row` may be null.
  ChannelSelector(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Dims& channels, SelectRow row,
                  Target target)
      : in_(in), out_(out), channels_(channels), size_(in.type.bytes), copier_(target, nullptr) {
    const Dims in_strides = strides_of(in.info);
    const Dims out_strides = strides_of(out.info);
    const int last = in.info.shape.rank() - 1;
    for (int axis = last - 1; axis >= 0; --axis) {
      pixels_.add_outer(in.info.shape[axis], in_strides[axis], out_strides[axis]);
    }
    channel_ = {channels.rank(), in_strides[last], out_strides[last]};

    const Index in_channels = in.info.shape[last];
    const bool is_dense = pixels_[0].from_step == in_channels && pixels_[0].to_step == channel_.count &&
                          (in_channels == 1 || channel_.from_step == 1) &&
                          (channel_.count == 1 || channel_.to_step == 1);
    pixels_per_step_ = step_bytes / (std::max(in_channels, channel_.count) * size_);
    if (!is_dense || pixels_per_step_ == 0) return;
    row_ = row;
    for (Index byte = 0; byte < pixels_per_step_ * channel_.count * size_; ++byte) {
      const Index element = byte / size_;
      const Index source =
          element / channel_.count * in_channels + channels[static_cast<int>(element % channel_.count)];
      order_[to_size(byte)] = static_cast<std::byte>(source * size_ + byte % size_);
    }
  }

  /// The work is cut along the outermost loop over pixels.
  [[nodiscard]] Index turns() const { return pixels_[outermost()].count; }

  /// Goes in parts that stay in cache from one channel to the next.
  void run(Index first, Index end) const {
    const Index most = std::max<Index>(part_elements / (in_.info.element_count() / turns()), 1);
    for (; first < end; first += most) {
      CopyNest part = pixels_;
      part.narrow(outermost(), first, std::min(first + most, end));
      if (row_ != nullptr) shuffle(part);
      for (int c = 0; c < channels_.rank() && part[0].count > 0; ++c) {
        CopyNest nest = part;
        nest.from += channels_[c] * channel_.from_step;
        nest.to += c * channel_.to_step;
        copier_.copy(in_, out_, nest);
      }
    }
  }

 private:
  static constexpr Index step_bytes = select_bytes_per_step;
  static constexpr Index part_elements = 65536;

  [[nodiscard]] int outermost() const { return std::max(pixels_.depth() - 1, 0); }

  /// Takes the steps whose 16 bytes lie within each line of pixels, and leaves the ends of the lines in `part`.
  void shuffle(CopyNest& part) const {
    CopyNest lines = part;
    const CopyLoop line = lines.take(0);
    const Index narrowest = std::min(line.from_step, line.to_step) * size_;
    if (line.count * narrowest < step_bytes) return;
    const Index count = ((line.count * narrowest - step_bytes) / (pixels_per_step_ * narrowest) + 1) / 2 * 2;
    const CopyLoop steps{count, pixels_per_step_ * line.from_step * size_, pixels_per_step_ * line.to_step * size_};
    do {
      row_(out_.data + lines.to * size_, in_.data + lines.from * size_, steps, order_.data());
    } while (lines.advance());
    part.narrow(0, count * pixels_per_step_, line.count);
  }

  const Tensor<const std::byte>& in_;
  const Tensor<std::byte>& out_;
  const Dims& channels_;
  Index size_;
  Copier copier_;
  CopyNest pixels_;
  CopyLoop channel_;
  SelectRow row_ = nullptr;
  Index pixels_per_step_;
  std::array<std::byte, step_bytes> order_{};
};

template <class Targets>
void select_channels(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Dims& channels,
                     Target target, Executor* executor) {
  const auto row = Targets::template pick<SelectRow>(target, []<class Rows>(Rows) { return Rows::select(); });
  const ChannelSelector selector(in, out, channels, row, target);
  for_each_share(executor, selector.turns(), 1, copy_work(out),
                 [&](Index first, Index end) { selector.run(first, end); });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
