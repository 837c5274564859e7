#pragma once

#include <qkern/engine/image_checks.hpp>
#include <qkern/kernels/reshape/descriptor.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// Also gives the output's shape.
inline bool check_reshape(Checks& check, const Reshape& reshape, const TensorInfo& in, const TypeFacts& /*type*/,
                          Shape& shape) {
  shape = reshape.shape;
  int open = 0;
  while (open < shape.rank() && shape[open] != -1) ++open;
  if (open < shape.rank()) shape[open] = 1;
  for (const Index extent : shape) {
    if (extent == -1) return check.refuse({"shape ", reshape.shape, " has more than one extent of -1"});
  }
  if (!check.shape("in", in.shape) || !check_per_tensor(check, "in", in) || !check.shape("out", shape)) return false;
  const Index rest = product(shape, 0, shape.rank());
  if (open < shape.rank() && rest > 0) shape[open] = in.element_count() / rest;
  return product(shape, 0, shape.rank()) == in.element_count() ||
         check.refuse({"shape ", reshape.shape, " cannot hold the ", in.element_count(), " elements of ", in.shape});
}

}  // namespace qkern::inline QKERN_ISA::detail
