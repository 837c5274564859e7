#pragma once

#include <qkern/engine/image_checks.hpp>
#include <qkern/engine/offload.hpp>
#include <qkern/kernels/select_channels/descriptor.hpp>
#include <qkern/kernels/select_channels/driver.hpp>
#include <qkern/kernels/select_channels/reference.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// Also gives the output's shape.
inline bool check_select_channels(Checks& check, const Dims& channels, const TensorInfo& in, const TypeFacts& type,
                                  Shape& selected) {
  if (!check.shape("in", in.shape) || !check_per_tensor(check, "in", in) || !check_unpacked(check, type)) return false;
  const int last = in.shape.rank() - 1;
  if (last < 0) return check.refuse({"in: a scalar has no channels"});
  if (looks_channels_first(in.shape)) {
    return refuse_channels_first(check, in.shape, ". If its channels are last, view it as [pixels, C]");
  }
  if (channels.rank() == 0 || channels.truncated()) {
    return check.refuse({"channels must name 1 to ", max_rank, " channels, but is ", channels});
  }
  for (const Index channel : channels) {
    if (channel < 0 || channel >= in.shape[last]) {
      return check.refuse({"channel ", channel, " is out of range for shape ", in.shape});
    }
  }
  selected = in.shape;
  selected[last] = channels.rank();
  return check.shape("out", selected);
}

template <class Targets = SimdTargets>
Status run_select_channels(const Tensor<const std::byte>& in, const Tensor<std::byte>& out,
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
  if (is_simd(check.target())) {
    driver::select_channels<Targets>(in, out, channels, check.target(), context.executor);
  } else {
    reference::select_channels(in, out, channels);
  }
  return {};
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Picks and reorders the channels along the last axis.
template <TensorView In, TensorView Out>
Status select_channels(const In& in, const Out& out, const SelectChannels& select,
                       const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>,
                "qkern::select_channels: the input and the output must have the same DataType");
  return detail::run_select_channels(detail::erase<const std::byte>(in), detail::erase<std::byte>(out), select,
                                     context);
}

/// The dense tensor that `select_channels` makes of `in`.
inline Result<TensorInfo> output_info(const TensorInfo& in, const SelectChannels& select) noexcept {
  detail::Checks check("select_channels");
  Shape selected;
  if (!detail::check_select_channels(check, select.channels(), in, detail::facts_for(in.type), selected)) {
    return check.status();
  }
  return detail::with_same_codes(in, selected);
}

}  // namespace qkern::inline QKERN_ISA
