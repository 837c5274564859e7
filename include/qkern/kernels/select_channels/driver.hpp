// Small pixels are shuffled. Any others take a strided copy per channel.
#pragma once

#include <qkern/engine/copy/copier.hpp>
#include <qkern/engine/offload.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/kernels/select_channels/checks.hpp>
#include <qkern/kernels/select_channels/reference.hpp>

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

    if (pixels_[0].to_stride == channel_.count && (channel_.count == 1 || channel_.to_stride == 1))
      shuffler_ = {{size_, pixels_[0].from_stride, channel_.count, channel_.from_stride, channels.begin()}, target};
  }

  /// The work is cut along the outermost loop over pixels.
  [[nodiscard]] Index turns() const { return pixels_[outermost()].count; }

  /// Goes in parts that stay in cache from one channel to the next.
  void run(const std::byte* in, std::byte* out, Index first, Index end) const {
    const Index most = larger(part_elements / (count_ / turns()), 1);
    for (; first < end; first += most) {
      CopyNest part = pixels_;
      part.narrow(outermost(), first, lesser(first + most, end));
      shuffler_.takes(part[0].count) ? shuffle(in, out, part) : copy_each_channel(in, out, part);
    }
  }

  /// For tensors that are one dense row of pixels. `run` would take longer over its nests than over a short row.
  void run_row(const std::byte* in, std::byte* out) const {
    const CopyAxis& row = pixels_[0];
    if (shuffler_.takes(row.count)) return shuffler_(row.count, out, in);
    for (int c = 0; c < channels_.rank(); ++c)
      copy_run(size_, row.count, out + c * size_, row.to_stride, in + channels_[c] * size_, row.from_stride);
  }

 private:
  static constexpr Index part_elements = 65536;

  [[nodiscard]] int outermost() const { return pixels_.outermost(); }

  void shuffle(const std::byte* in, std::byte* out, CopyNest& part) const {
    const Index n = part.take(0).count;
    do {
      shuffler_(n, out + part.to * size_, in + part.from * size_);
    } while (part.advance());
  }

  void copy_each_channel(const std::byte* in, std::byte* out, const CopyNest& part) const {
    static constexpr TensorInfo unread{};
    for (int c = 0; c < channels_.rank(); ++c) {
      CopyNest nest = part;
      nest.from += channels_[c] * channel_.from_stride;
      nest.to += c * channel_.to_stride;
      copier_.copy({in, 0, unread, type_}, {out, 0, unread, type_}, nest);
    }
  }

  const TypeFacts& type_;
  const Dims& channels_;
  Index size_;
  Index count_;  // Of the input's elements.
  Copier copier_;
  CopyNest pixels_;
  CopyAxis channel_;
  PixelShuffler shuffler_;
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
