// Every element keeps its position, so a reshape is a plain copy wherever either tensor is dense.
#pragma once

#include <qkern/engine/access/elements.hpp>
#include <qkern/engine/copy/copier.hpp>
#include <qkern/kernels/reshape/checks.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// A dense tensor in another shape.
inline TensorInfo dense_as(const TensorInfo& info, const Shape& shape) { return {info.type, shape, info.quantization}; }

QKERN_LAZY void copy_by_position(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, Target target) {
  const Elements<const std::byte> from(in, target);
  const Elements<std::byte> to(out, target);
  ByteTile<> tile;
  for_each_tile(in.info.element_count(), [&](Index position, Index n) {
    from.gather(position, n, tile.data());
    to.scatter(position, n, tile.data());
  });
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_reshape(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Reshape& reshape,
                               const Context& context) {
  Checks check("reshape");
  Shape shape;
  if (!check.context(context) || !check.operands(in, out, InPlace::Refused) ||
      !check_reshape(check, reshape, in.info, in.type, shape) || !check_same_codes(check, in, out, shape)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  if (Layout(out.info).is_dense()) {
    copy_tensor(in, out.seen_as(dense_as(out.info, in.info.shape)), check.target(), context.executor);
  } else if (Layout(in.info).is_dense()) {
    copy_tensor(in.seen_as(dense_as(in.info, shape)), out, check.target(), context.executor);
  } else {
    copy_by_position(in, out, check.target());
  }
  return {};
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
