// Where several pixels fit in 16 bytes, one byte shuffle makes them all. What is left is a strided copy per channel.
#pragma once

#include <qkern/engine/copy/copier.hpp>
#include <qkern/engine/offload.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/engine/reorder/pixel_loops.hpp>
#include <qkern/kernels/select_channels/checks.hpp>
#include <qkern/kernels/select_channels/reference.hpp>

#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail::driver {

QKERN_LAZY class ChannelSelector {
 public:
  ChannelSelector(const TensorInfo& in, const TensorInfo& out, const TypeFacts& type, const Dims& channels,
                  Target target)
      : type_(type), channels_(channels), size_(type.bytes), count_(in.element_count()), copier_(target, nullptr) {
    const Dims in_strides = strides_of(in);
    const Dims out_strides = strides_of(out);
    const int last = in.shape.rank() - 1;
    for (int axis = last - 1; axis >= 0; --axis) {
      pixels_.add_outer(in.shape[axis], in_strides[axis], out_strides[axis]);
    }
    channel_ = {channels.rank(), in_strides[last], out_strides[last]};

    const Index in_channels = in.shape[last];
    const bool is_dense = pixels_[0].from_stride == in_channels && pixels_[0].to_stride == channel_.count &&
                          (in_channels == 1 || channel_.from_stride == 1) &&
                          (channel_.count == 1 || channel_.to_stride == 1);
    pixels_per_turn_ = segment_bytes / (larger(in_channels, channel_.count) * size_);
    if (!is_dense || pixels_per_turn_ == 0) return;
    loop_ = SimdTargets::pick<SelectLoop>(target, [](auto tag) { return select_loop_of(tag); });
    for (Index byte = 0; byte < pixels_per_turn_ * channel_.count * size_; ++byte) {
      const Index element = byte / size_;
      const Index source =
          element / channel_.count * in_channels + channels[static_cast<int>(element % channel_.count)];
      order_[to_size(byte)] = static_cast<std::byte>(source * size_ + byte % size_);
    }
  }

  /// The work is cut along the outermost loop over pixels.
  [[nodiscard]] Index turns() const { return pixels_[outermost()].count; }

  /// Goes in parts that stay in cache from one channel to the next.
  void run(const std::byte* in, std::byte* out, Index first, Index end) const {
    static constexpr TensorInfo unread{};
    const Index most = larger(part_elements / (count_ / turns()), 1);
    for (; first < end; first += most) {
      CopyNest part = pixels_;
      part.narrow(outermost(), first, lesser(first + most, end));
      if (loop_ != nullptr) shuffle(in, out, part);
      for (int c = 0; c < channels_.rank() && part[0].count > 0; ++c) {
        CopyNest nest = part;
        nest.from += channels_[c] * channel_.from_stride;
        nest.to += c * channel_.to_stride;
        copier_.copy({in, 0, unread, type_}, {out, 0, unread, type_}, nest);
      }
    }
  }

  /// For tensors that are one dense row of pixels. `run` would take longer over its nests than over a short row.
  void run_row(const std::byte* in, std::byte* out) const {
    const CopyAxis& row = pixels_[0];
    const Index done = loop_ != nullptr ? shuffle_row(in, out, row) : 0;
    for (int c = 0; c < channels_.rank(); ++c) {
      copy_run(size_, row.count - done, out + (done * row.to_stride + c) * size_, row.to_stride,
               in + (done * row.from_stride + channels_[c]) * size_, row.from_stride);
    }
  }

 private:
  static constexpr Index part_elements = 65536;

  [[nodiscard]] int outermost() const { return pixels_.outermost(); }

  /// Takes the turns whose 16 bytes lie within a row of pixels, and returns how many pixels they hold.
  Index shuffle_row(const std::byte* in, std::byte* out, const CopyAxis& row) const {
    const Index narrowest = lesser(row.from_stride, row.to_stride) * size_;
    if (row.count * narrowest < segment_bytes) return 0;
    const Index count =
        ((row.count * narrowest - segment_bytes) / (pixels_per_turn_ * narrowest) + 1) / select_turns * select_turns;
    loop_(out, in, {count, pixels_per_turn_ * row.from_stride * size_, pixels_per_turn_ * row.to_stride * size_},
          order_.data());
    return count * pixels_per_turn_;
  }

  /// Leaves the ends of the rows in `part`.
  void shuffle(const std::byte* in, std::byte* out, CopyNest& part) const {
    CopyNest rows = part;
    const CopyAxis row = rows.take(0);
    Index done = 0;
    do {
      done = shuffle_row(in + rows.from * size_, out + rows.to * size_, row);
    } while (done > 0 && rows.advance());
    if (done > 0) part.narrow(0, done, row.count);
  }

  const TypeFacts& type_;
  const Dims& channels_;
  Index size_;
  Index count_;  // Of the input's elements.
  Copier copier_;
  CopyNest pixels_;
  CopyAxis channel_;
  SelectLoop loop_ = nullptr;
  Index pixels_per_turn_;
  std::array<std::byte, segment_bytes> order_{};
};

QKERN_LAZY void select_channels(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Dims& channels,
                                Target target, Executor* executor) {
  const ChannelSelector<Unused...> selector(in.info, out.info, in.type, channels, target);
  for_each_share(executor, selector.turns(), 1, copy_work(out),
                 [&](Index first, Index end) { selector.run(in.data, out.data, first, end); });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_select_channels(const Tensor<const std::byte>& in, const Tensor<std::byte>& out,
                                       const SelectChannels& select, const Context& context) {
  const Dims& channels = select.channels();
  Checks check("select_channels");
  Shape selected;
  if (!check_offloadable(check, context) || !check.operands(in, out, InPlace::Refused) ||
      !check_select_channels(check, channels, in.info, in.type, selected) ||
      !check_same_codes(check, in, out, selected)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  if (offload(check, context, &select, in, out)) return check.status();
  is_simd(check.target()) ? driver::select_channels(in, out, channels, check.target(), context.executor)
                          : reference::select_channels(in, out, channels);
  return {};
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
