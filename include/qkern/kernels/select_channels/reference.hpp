#pragma once

#include <qkern/engine/element.hpp>

namespace qkern::inline QKERN_ISA::detail::reference {

inline void select_channels(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Dims& channels) {
  const int last = out.info.shape.rank() - 1;
  for_each_element(out.info.shape, [&](const Coordinates& to) {
    Coordinates from = to;
    from[last] = channels[static_cast<int>(to[last])];
    store_bytes(out, to, load_bytes(in, from).data());
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
