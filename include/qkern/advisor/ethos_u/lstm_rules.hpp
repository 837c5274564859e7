// Rules on UNIDIRECTIONAL_SEQUENCE_LSTM, which Vela unrolls into one step for each time.
#pragma once

#include <qkern/advisor/ethos_u/tensor_rules.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::advisor::detail::rules {

/// The inputs from `first` up to `end`.
struct Positions {
  std::size_t first;
  std::size_t end;
};

inline constexpr Positions gate_weights{1, 9};
inline constexpr Positions peephole_weights{9, 12};
inline constexpr Positions gate_biases{12, 16};
inline constexpr Positions projection{16, 18};
inline constexpr Positions lstm_states{18, 20};
inline constexpr Positions gate_norms{20, 24};

inline std::size_t count_present(const Layer& layer, Positions inputs) {
  std::size_t count = 0;
  for (std::size_t i = inputs.first; i < inputs.end; ++i) count += layer.input(i) != nullptr ? 1U : 0U;
  return count;
}

inline void lstm_signature(Layer& layer) {
  const Operator& op = layer.op();
  layer.insist(layer.in().is_any_of({Int8, Int16}),
               {"the input is ", layer.in().type_name(), ", but must be INT8 or INT16"});
  layer.insist(layer.in().rank() == 3 && layer.out().rank() == 3,
               {"it goes from ", layer.in().shape, " to ", layer.out().shape, ", but both must have 3 axes"});
  layer.insist(op.inputs.size() == gate_norms.end,
               {"it has ", counted(op.inputs.size(), "input"), ", but must have 24"});
  layer.insist(op.intermediates.size() == 5,
               {"it has ", counted(op.intermediates.size(), "intermediate tensor"), ", but must have 5"});
}

inline void lstm_variant(Layer& layer) {
  const std::size_t gates = count_present(layer, gate_weights);
  layer.require(gates == 8, {"it has ", gates, " of the 8 gate weights, but the NPU has no coupled input gate"});
  layer.require(count_present(layer, peephole_weights) == 0, {"it has peephole weights, but must have none"});
  layer.require(count_present(layer, projection) == 0, {"it has a projection, but must have none"});
  layer.require(count_present(layer, gate_norms) == 0, {"it normalizes its gates, but must not"});
  if (const Tensor* first = layer.input(1); first != nullptr && !first->is_float())
    has_parameters(layer, *first, "input 1");
  for (const std::int32_t index : layer.op().intermediates) {
    layer.require(index == absent_input || layer.graph().tensor(index).rank() > 0,
                  {"intermediate tensor ", index, " has the shape [], but only a constant may"});
  }
}

/// Vela takes these for granted, as the converter writes them.
inline void lstm_operands(Layer& layer) {
  const auto expect_each = [&](Positions inputs, const char* what, const auto& holds) {
    for (std::size_t i = inputs.first; i < inputs.end; ++i) {
      layer.expect(layer.input(i) != nullptr && holds(*layer.input(i)), {"input ", i, " is not ", what});
    }
  };
  expect_each(gate_weights, "a constant matrix of quantized INT8", [](const Tensor& tensor) {
    return tensor.is_constant() && tensor.type == Int8 && tensor.rank() == 2 && !tensor.scales.empty();
  });
  expect_each(gate_biases, "a constant of INT32 or INT64",
              [](const Tensor& tensor) { return tensor.is_constant() && tensor.is_any_of({Int32, Int64}); });
  expect_each(lstm_states, "a quantized state of more than one element",
              [](const Tensor& tensor) { return !tensor.scales.empty() && tensor.elements() > 1; });
  expect_each({lstm_states.end - 1, lstm_states.end}, "a cell state of INT16",
              [](const Tensor& tensor) { return tensor.type == Int16; });
  const std::int32_t hidden = layer.op().intermediates.empty() ? absent_input : layer.op().intermediates.back();
  layer.expect(hidden != absent_input && !layer.graph().tensor(hidden).scales.empty(),
               {"its last intermediate tensor has no scale"});
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail::rules
