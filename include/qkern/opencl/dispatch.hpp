// The part of a launch that depends on the size of its program's work groups.
#pragma once

#include <qkern/opencl/recipe.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// How a recipe's work is shared among work items.
class Dispatch {
 public:
  Dispatch(const Recipe& recipe, uint group_size)
      : traversal_(recipe.traversal()), arguments_(recipe.arguments()), group_size_(group_size) {
    if (traversal_ == Traversal::Groups) assign_lanes();
  }

  [[nodiscard]] const Arguments& arguments() const { return arguments_; }
  [[nodiscard]] std::size_t work_items() const { return to_size(work_groups()) * group_size_; }

  /// An upper bound on how often one work item tests the condition of a loop, over all the loops of its kernel.
  [[nodiscard]] Index most_iterations() const {
    constexpr Index fixed = 64;  // For the loops over a quad, and the reductions over lanes.
    const Index element = iterations_per_element();
    const Tiling& tiling = arguments_.tiling;
    const auto taps = [](const WindowSpan& span) { return Index{span.before} + span.after + 2; };
    switch (traversal_) {
      case Traversal::Rows: break;
      case Traversal::Tiles:
        return (rounded_up_ratio(Index{tiling.rows.value} * tiling.columns.value, 4 * group_size_) + 2) *
               (4 * element + fixed);
      case Traversal::Groups:  // It reads each member four times, and writes it once.
        return 5 * (rounded_up_ratio(arguments_.groups.size, arguments_.groups.lanes) + 2) * element + fixed;
      case Traversal::Windows:  // It may sum a window twice.
        return 2 * (taps(arguments_.window.outer) * taps(arguments_.window.inner) + 1) * element;
    }
    return 4 * element + fixed;
  }

 private:
  /// Neighbouring work items read neighbouring elements: of one group if it is contiguous, and else of up to 32.
  /// Only the grouping decides the order of the sums, so fusion and strides do not change a result.
  void assign_lanes() {
    GroupSet& groups = arguments_.groups;
    const uint abreast = std::min({std::bit_ceil(groups.stride.value), uint{32}, group_size_});
    const uint wanted = std::bit_ceil(static_cast<uint>(rounded_up_ratio(groups.size, 4)));
    groups.lanes = std::min(wanted, group_size_ / abreast);
    groups.spacing = groups.stride.value == 1 ? 1 : group_size_ / groups.lanes;
  }

  [[nodiscard]] Index work_groups() const {
    switch (traversal_) {
      case Traversal::Rows: return rounded_up_ratio(arguments_.count, 4 * group_size_);
      case Traversal::Groups: return rounded_up_ratio(arguments_.groups.count, group_size_ / arguments_.groups.lanes);
      case Traversal::Windows: return rounded_up_ratio(arguments_.count, group_size_);
      case Traversal::Tiles: break;
    }
    Index tiles = 1;
    for (int axis = 0; axis < arguments_.form.rank; ++axis) tiles *= arguments_.axes[axis].extent.value;
    return tiles;
  }

  /// An element takes two loops over the transforms, three over the axes, and one more for each transform that has
  /// blocks.
  [[nodiscard]] Index iterations_per_element() const {
    const Form& form = arguments_.form;
    const Index blocked = std::count_if(form.transforms, form.transforms + form.transform_count,
                                        [](const ChainTransform& transform) { return transform.axis == EveryAxis; });
    return 2 * (form.transform_count + 1) + (3 + blocked) * (form.rank + 1) + 1;
  }

  Traversal traversal_;
  Arguments arguments_;
  uint group_size_;
};

}  // namespace qkern::inline QKERN_ISA::detail::ocl
