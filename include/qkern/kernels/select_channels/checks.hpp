#pragma once

#include <qkern/engine/image_checks.hpp>
#include <qkern/kernels/select_channels/descriptor.hpp>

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

}  // namespace qkern::inline QKERN_ISA::detail
