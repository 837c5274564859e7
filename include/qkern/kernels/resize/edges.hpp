// The size of an image that is resized by an edge.
#pragma once

#include <qkern/kernels/resize/axis.hpp>

namespace qkern::inline QKERN_ISA::detail {

struct Edges {
  Index shorter;
  Index longer;
};

inline Edges torchvision_edges(Edges edges, Index shortest, Index longest) {
  if (shortest != 0) edges = {shortest, shortest * edges.longer / edges.shorter};
  if (longest == 0 || (shortest != 0 && edges.longer <= longest)) return edges;
  return {longest * edges.shorter / edges.longer, longest};
}

/// In f64, and in this order, since the longer edge can come out a pixel short of `longest`.
inline Edges transformers_edges(const Edges& edges, Index shortest, Index longest) {
  const double shorter = as_real(edges.shorter);
  const double longer = as_real(edges.longer);
  if (shortest == 0) return {floor_of(rounded_product(shorter, as_real(longest) / longer) + 0.5), longest};
  if (longest == 0 || longer / shorter * as_real(shortest) <= as_real(longest)) {
    return torchvision_edges(edges, shortest, 0);
  }
  const double unrounded = as_real(longest) * shorter / longer;
  const auto rounded = round_to<Index>(unrounded, Ties::ToEven);
  return rounded == edges.shorter ? edges : Edges{rounded, floor_of(unrounded * longer / shorter)};
}

/// For a resize that gives at least one of its edges. The shorter edge keeps a pixel at least.
inline Edges resized_edges(const Edges& in, const Resize& resize) {
  const Edges edges = resize.edge_rounding == EdgeRounding::Transformers
                          ? transformers_edges(in, resize.shortest_edge, resize.longest_edge)
                          : torchvision_edges(in, resize.shortest_edge, resize.longest_edge);
  return {larger(edges.shorter, 1), edges.longer};
}

}  // namespace qkern::inline QKERN_ISA::detail
