// What follows from a model's shapes alone, on any target.
#pragma once

#include <qkern/advisor/tflite/graph.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <map>
#include <string_view>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

inline constexpr Index largest_count = std::numeric_limits<Index>::max();

/// For counts, which are never negative.
constexpr Index saturating_product(Index a, Index b) { return b != 0 && a > largest_count / b ? largest_count : a * b; }
constexpr Index saturating_sum(Index a, Index b) { return a > largest_count - b ? largest_count : a + b; }

inline bool is_recurrent(const Operator& op) {
  return op.type == "SVDF" || op.type.ends_with("LSTM") || op.type.ends_with("RNN");
}

/// Whether `count_macs` leaves out products that the operator may compute.
inline bool hides_macs(const Operator& op) {
  return is_recurrent(op) || op.type == "CUSTOM" || op.type.starts_with("STABLEHLO") ||
         op.type.starts_with(unknown_operator);
}

/// The multiply-accumulates of convolutions and matrix products, padding included. Other operators count as 0.
inline Index count_macs(const Subgraph& graph, const Operator& op) {
  const Tensor* in = graph.input(op, 0);
  const Tensor* weights = graph.input(op, 1);
  const Tensor* out = graph.output(op);
  if (in == nullptr || weights == nullptr || out == nullptr) return 0;
  const auto for_each_output = [&](Index products) { return saturating_product(out->elements(), products); };
  if (op.type == "CONV_2D" || op.type == "FULLY_CONNECTED") return for_each_output(volume(weights->shape, 1));
  if (op.type == "DEPTHWISE_CONV_2D") return for_each_output(weights->height() * weights->width());
  if (op.type == "CONV_3D") return for_each_output(volume(weights->shape, 0, 4));
  if (op.type == "BATCH_MATMUL") return for_each_output(op.options.transposes_left ? in->width() : in->depth());
  // A transposed convolution spreads each element of its third input. Input channels are its weights' last axis.
  const Tensor* spread = graph.input(op, 2);
  if ((op.type != "TRANSPOSE_CONV" && op.type != "CONV_3D_TRANSPOSE") || spread == nullptr) return 0;
  return saturating_product(spread->elements(), volume(weights->shape, 0, weights->shape.size() - 1));
}

/// Sums the constants that operators read, with the tensors that hold their scales. A buffer that they share counts
/// once.
class ConstantBytes {
 public:
  void add(const Subgraph& graph, const Operator& op) {
    for (std::size_t i = 0; i < op.inputs.size(); ++i) {
      const Tensor* input = graph.input(op, i);
      if (input == nullptr || !input->is_constant()) continue;
      add(*input);
      for (const std::int32_t index : {input->details.scales, input->details.zero_points}) {
        if (index != absent_input) add(graph.tensor(index));
      }
    }
  }

  [[nodiscard]] Index total() const {
    Index sum = 0;
    for (const auto& buffer : sizes_) sum += buffer.second;
    return sum;
  }

 private:
  void add(const Tensor& constant) {
    Index& size = sizes_[constant.data.data()];
    size = std::max(size, constant.stored_bytes());
  }

  std::map<const std::byte*, Index> sizes_;
};

/// The most bytes that are live at once when the operators run in order, with nothing done in place.
inline Index peak_activation_bytes(const Subgraph& graph) {
  const std::size_t steps = std::max<std::size_t>(graph.operators.size(), 1);
  struct Life {
    std::size_t first = SIZE_MAX;
    std::size_t last = 0;
  };
  std::vector<Life> lives(graph.tensors.size());
  const auto use = [&](const std::vector<std::int32_t>& indices, std::size_t step) {
    for (const std::int32_t index : indices) {
      if (index == absent_input || graph.tensor(index).is_constant()) continue;
      Life& life = lives[static_cast<std::size_t>(index)];
      life = graph.tensor(index).is_variable ? Life{0, steps - 1}
                                             : Life{std::min(life.first, step), std::max(life.last, step)};
    }
  };
  use(graph.inputs, 0);
  use(graph.outputs, steps - 1);
  for (std::size_t step = 0; step < graph.operators.size(); ++step) {
    use(graph.operators[step].inputs, step);
    use(graph.operators[step].outputs, step);
  }

  std::vector<Index> growth(steps + 1);
  for (std::size_t i = 0; i < lives.size(); ++i) {
    if (lives[i].first > lives[i].last) continue;
    growth[lives[i].first] += graph.tensors[i].dense_bytes();
    growth[lives[i].last + 1] -= graph.tensors[i].dense_bytes();
  }
  Index live = 0;
  Index peak = 0;
  for (const Index bytes : growth) peak = std::max(peak, live += bytes);
  return peak;
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
