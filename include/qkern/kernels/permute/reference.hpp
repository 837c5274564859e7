#pragma once

#include <qkern/engine/element.hpp>

namespace qkern::inline QKERN_ISA::detail::reference {

/// Output axis i is input axis `order[i]`.
inline Coordinates permuted_from(const Coordinates& to, const Dims& order) {
  Coordinates from = to;
  for (int axis = 0; axis < to.rank(); ++axis) from[static_cast<int>(order[axis])] = to[axis];
  return from;
}

inline void permute(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Dims& order) {
  for_each_element(out.info.shape, [&](const Coordinates& to) {
    store_bytes(out, to, load_bytes(in, permuted_from(to, order)).data());
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
