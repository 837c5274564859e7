// Lays a chain over two tensors: merges their axes, and picks how work items cover them.
#pragma once

#include <qkern/kernels/lrn/lrn.hpp>
#include <qkern/kernels/lrn/reference.hpp>
#include <qkern/kernels/norm/checks.hpp>
#include <qkern/opencl/chain.hpp>
#include <qkern/opencl/generate.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::ocl {

constexpr Index rounded_up_ratio(Index n, Index d) { return (n + d - 1) / d; }

/// Of a finite value that is not negative.
inline Wide wide_of(double value) {
  int exponent = 0;
  const auto fraction = static_cast<float>(2 * std::frexp(value, &exponent));
  return {fraction, value == 0 ? -int{ExtremeExponent} : exponent - 1};
}

/// All that one launch needs, apart from its program and the buffers of its two tensors.
class Recipe {
 public:
  /// `in` and `out` are the ends of the operations, with the strides that they have on the device.
  Recipe(std::span<const Operation> operations, const TensorInfo& in, const TensorInfo& out, const Abilities& device)
      : device_(device) {
    const Chain chain(operations);
    arguments_ = chain.arguments();
    tables_ = chain.tables();
    arguments_.count = static_cast<uint>(out.element_count());
    arguments_.form.in_bytes = static_cast<uint>(facts_for(in.type).bytes);
    arguments_.form.out_bytes = static_cast<uint>(facts_for(out.type).bytes);

    const auto norm = std::find_if(operations.begin(), operations.end(), normalizes);
    // A normalization counts in row-major positions, and anything else follows the output's memory.
    merge_axes(chain.sources(), in, out,
               memory_order(norm == operations.end() ? out : TensorInfo{out.type, out.shape}));
    describe_axes();
    cover(norm != operations.end() ? &*norm : nullptr);
  }

  /// From transforms and axes that are already laid out, around `norm` if that is not null.
  Recipe(const Arguments& arguments, std::vector<uint> tables, const Operation* norm, const Abilities& device)
      : device_(device), arguments_(arguments), tables_(std::move(tables)) {
    cover(norm);
  }

  [[nodiscard]] Traversal traversal() const { return traversal_; }
  [[nodiscard]] const Arguments& arguments() const { return arguments_; }
  [[nodiscard]] const std::vector<uint>& tables() const { return tables_; }
  [[nodiscard]] std::size_t table_bytes() const { return sizeof(uint) * tables_.size(); }

  [[nodiscard]] std::size_t statistics_bytes() const {
    return 2 * sizeof(float) * (arguments_.groups.keeps_statistics != 0 ? arguments_.groups.count : 1);
  }

  [[nodiscard]] std::size_t tile_bytes() const {
    return sizeof(uint) * arguments_.tiling.rows.value * (arguments_.tiling.columns.value | 1);
  }

 private:
  void cover(const Operation* norm) {
    if (norm != nullptr) {
      cover_normalization(*norm);
    } else if (arguments_.form.near_axis != arguments_.form.rank - 1) {
      cover_with_tiles();
    }
    tables_.push_back(0);  // No buffer may be empty.
  }

  /// Takes the output's axes in `order`. Those that no transform follows are dropped or joined where the strides allow.
  void merge_axes(const Dims& sources, const TensorInfo& in, const TensorInfo& out, const Dims& order) {
    Form& form = arguments_.form;
    const std::span transforms(form.transforms, to_size(form.transform_count));
    const Dims in_strides = strides_of(in);
    const Dims out_strides = strides_of(out);
    Dims places = sources;
    bool last_is_plain = false;
    for (int i = 0; i < order.rank(); ++i) {
      const auto axis = static_cast<int>(order[i]);
      const auto source = static_cast<int>(sources[axis]);
      const bool is_plain = std::none_of(transforms.begin(), transforms.end(), [&](const ChainTransform& transform) {
        return transform.axis == source || transform.axis == EveryAxis;
      });
      if (is_plain && out.shape[axis] == 1) continue;
      ChainAxis next{divisor_of(out.shape[axis]), static_cast<uint>(in_strides[source]),
                     static_cast<uint>(out_strides[axis])};
      if (is_plain && last_is_plain && continues(arguments_.axes[form.rank - 1], next)) {
        next.extent = divisor_of(arguments_.axes[--form.rank].extent.value * out.shape[axis]);
      }
      places[source] = form.rank;
      arguments_.axes[form.rank++] = next;
      last_is_plain = is_plain;
    }
    if (form.rank == 0) arguments_.axes[form.rank++] = {divisor_of(1), 1, 1};
    renumber_axes(places);
  }

  /// Makes the transforms name axis `places[i]` where they named i.
  void renumber_axes(const Dims& places) {
    constexpr Index words = sizeof(Blocks) / sizeof(uint);
    for (int s = 0; s < arguments_.form.transform_count; ++s) {
      int& axis = arguments_.form.transforms[s].axis;
      if (axis >= 0) axis = static_cast<int>(places[axis]);
      if (axis != EveryAxis) continue;
      uint* blocks = tables_.data() + arguments_.tables[s] - words * MostAxes;
      const std::vector<uint> before(blocks, blocks + words * MostAxes);
      for (int i = 0; i < places.rank(); ++i) std::copy_n(before.data() + words * i, words, blocks + words * places[i]);
    }
  }

  static bool continues(const ChainAxis& outer, const ChainAxis& inner) {
    const Index extent = inner.extent.value;
    return outer.in_stride == extent * inner.in_stride && outer.out_stride == extent * inner.out_stride;
  }

  /// The axis along which different elements of the input lie closest. The last wins a tie.
  [[nodiscard]] int nearest_input_axis() const {
    const auto distance = [&](int axis) {
      const ChainAxis& along = arguments_.axes[axis];
      return along.extent.value > 1 && along.in_stride > 0 ? along.in_stride : ~uint{0};
    };
    int nearest = arguments_.form.rank - 1;
    for (int axis = nearest - 1; axis >= 0; --axis) nearest = distance(axis) < distance(nearest) ? axis : nearest;
    return nearest;
  }

  void describe_axes() {
    Form& form = arguments_.form;
    form.near_axis = nearest_input_axis();
    const ChainAxis& nearest = arguments_.axes[form.near_axis];
    const ChainAxis& last = arguments_.axes[form.rank - 1];
    form.in_adjoins = nearest.in_stride == 1 ? 1 : 0;
    form.out_adjoins = last.out_stride == 1 ? 1 : 0;
    form.in_quads = nearest.extent.value % 4 == 0 ? 1 : 0;
    form.out_quads = last.extent.value % 4 == 0 ? 1 : 0;
  }

  /// A tile is square, unless the tensor is narrower along one side: three channels get 3 x 1364 in place of 64 x 64.
  void cover_with_tiles() {
    const Form& form = arguments_.form;
    Divisor& all_rows = arguments_.axes[form.near_axis].extent;
    Divisor& all_columns = arguments_.axes[form.rank - 1].extent;
    const uint side = device_.has_large_local_memory && std::min(form.in_bytes, form.out_bytes) == 1 ? 64 : 32;
    const auto beside = [side](uint other) { return side * side / std::min(other, side) / 4 * 4; };
    const uint rows = std::min(all_rows.value, beside(all_columns.value));
    const uint columns = std::min(all_columns.value, beside(all_rows.value));

    traversal_ = Traversal::Tiles;
    arguments_.tiling = {divisor_of(rows), divisor_of(columns), all_rows.value, all_columns.value};
    all_rows = divisor_of(rounded_up_ratio(all_rows.value, rows));
    all_columns = divisor_of(rounded_up_ratio(all_columns.value, columns));
  }

  void cover_normalization(const Operation& operation) {
    const Input in{{nullptr, 0, *operation.in, facts_for(operation.in->type)}, nullptr};
    if (const auto* norm = descriptor_of<LayerNorm>(operation)) cover_with_groups(normalization_of(*norm, in));
    if (const auto* kept = descriptor_of<KeptLayerNorm>(operation)) cover_with_groups(normalization_of(kept->norm, in));
    if (const auto* norm = descriptor_of<RmsNorm>(operation)) cover_with_groups(normalization_of(*norm, in));
    if (const auto* norm = descriptor_of<L2Norm>(operation)) cover_with_groups(normalization_of(*norm, in));
    if (const auto* norm = descriptor_of<LocalResponseNorm>(operation)) cover_with_windows(*norm, in.info.shape);
    arguments_.groups.is_centred = is_one_of<LayerNorm, KeptLayerNorm>(operation) ? 1 : 0;
    arguments_.groups.is_floored = is_one_of<L2Norm>(operation) ? 1 : 0;
    arguments_.groups.keeps_statistics = is_one_of<KeptLayerNorm>(operation) ? 1 : 0;
  }

  void cover_with_groups(const Normalization& norm) {
    const Grouping& grouping = norm.grouping;
    GroupSet& groups = arguments_.groups;
    groups.count = static_cast<uint>(grouping.count());
    groups.size = static_cast<uint>(grouping.size());
    groups.stride = divisor_of(grouping.rows == 1 ? 1 : grouping.groups);
    groups.gamma = add_table(norm.gamma);
    groups.beta = add_table(norm.beta);
    groups.epsilon = wide_of(norm.epsilon);
    traversal_ = Traversal::Groups;
  }

  void cover_with_windows(const LocalResponseNorm& norm, const Shape& shape) {
    const LrnWindow window = LrnWindow::of(norm, shape);
    const auto span_of = [&](const LrnWindow::Span& span) {
      return WindowSpan{divisor_of(dense_stride(shape, span.axis)), divisor_of(extent_or_scalar(span.axis, shape)),
                        static_cast<int>(span.before), static_cast<int>(span.after)};
    };
    // A greater beta changes no result, and its product with an exponent could overflow.
    const auto beta = static_cast<float>(std::clamp(window.beta, -0x1p60, 0x1p60));
    arguments_.window = {span_of(window.outer), span_of(window.inner), wide_of(window.coefficient),
                         wide_of(window.bias), beta};
    traversal_ = Traversal::Windows;
  }

  int add_table(std::span<const float> values) {
    const auto start = static_cast<int>(tables_.size());
    for (const float value : values) tables_.push_back(bits_of(value));
    return values.empty() ? int{NoTable} : start;
  }

  Abilities device_;
  Traversal traversal_ = Traversal::Rows;
  Arguments arguments_{};
  std::vector<uint> tables_;
};

}  // namespace qkern::inline QKERN_ISA::detail::ocl
