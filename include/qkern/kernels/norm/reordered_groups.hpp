// Finds the same groups in a tensor whose axes are reordered.
#pragma once

#include <qkern/engine/reordered.hpp>
#include <qkern/kernels/norm/checks.hpp>

#include <type_traits>

namespace qkern::inline QKERN_ISA::detail {

/// For groups that span the axes from `first` on. Those must stay side by side, and in their order.
inline bool reorder_trailing_groups(Normalization& norm, int first, const Shape& shape, const Dims& order) {
  Index before = 1;
  Index after = 1;
  Index latest = -1;  // Of the axes that the groups span.
  for (const Index axis : order) {
    const Index extent = shape[static_cast<int>(axis)];
    if (axis < first) {
      (latest < 0 ? before : after) *= extent;
    } else if (extent > 1) {
      if (after > 1 || axis < latest) return false;
      latest = axis;
    }
  }
  norm.grouping = Grouping::along_axis({before, norm.grouping.size(), after}, 1);
  norm.parameter_stride = after;
  return true;
}

/// Changes `norm`, which `how` means for `shape`, to suit an order that is not empty. If it cannot, it returns false
/// and changes nothing. The groups may get other numbers.
template <class Descriptor>
bool reorder_groups(Normalization& norm, const Descriptor& how, const Shape& shape, const Dims& order) {
  if constexpr (std::is_same_v<Descriptor, LayerNorm> || std::is_same_v<Descriptor, RmsNorm>) {
    return reorder_trailing_groups(norm, resolve_axis(how.axis, shape.rank()), shape, order);
  } else {
    const Shape moved = in_order(shape, order);
    const int axis = place_in(order, how.axis);
    if constexpr (std::is_same_v<Descriptor, L1Norm> || std::is_same_v<Descriptor, L2Norm>) {
      norm.grouping = Grouping::along_axis(moved, axis);
    } else {
      constexpr bool per_sample = !std::is_same_v<Descriptor, BatchNorm>;
      Index groups = moved[axis];
      if constexpr (std::is_same_v<Descriptor, GroupNorm>) groups = how.groups;
      const int samples = place_in(order, 0);
      if (!per_sample || samples == 0) {
        norm.grouping = Grouping::by_channel(moved, axis, groups, per_sample && axis > 0 ? 1 : 0);
      } else if (samples == axis + 1 && groups == moved[axis]) {  // As in a column-major tensor.
        norm.grouping = Grouping::by_pair(moved, axis);
      } else {
        return false;
      }
      norm.parameter_stride = dense_stride(moved, axis);
    }
    return true;
  }
}

}  // namespace qkern::inline QKERN_ISA::detail
