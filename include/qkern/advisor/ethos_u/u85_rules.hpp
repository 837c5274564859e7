// Rules on the types, zero points and operators that only the Ethos-U85 has.
#pragma once

#include <qkern/advisor/ethos_u/window_rules.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::advisor::detail::rules {

/// The types of features that Vela compiles for an operator. It lists no constraint on the wider ones, but fails.
enum class U85Types : std::uint8_t {
  Codes,     // INT8, UINT8 and INT16.
  Integers,  // INT32 too.
  Flags,     // BOOL too.
  All,       // INT64 too.
};

inline void u85_feature_types(Layer& layer, U85Types compiled) {
  using enum U85Types;
  for (const auto& [tensor, role, label] : layer.operands()) {
    if (role != Role::Features) continue;
    layer.require(tensor->is_any_of({Int8, UInt8, Int16, Int32, Int64, Bool}),
                  {label, " is ", tensor->type_name(), ", but must be INT8, UINT8, INT16, INT32, INT64 or BOOL"});
    const U85Types needed = tensor->type == Int64   ? All
                            : tensor->type == Bool  ? Flags
                            : tensor->type == Int32 ? Integers
                                                    : Codes;
    layer.expect(needed <= compiled, {label, " is ", tensor->type_name()});
  }
}

/// The least and the greatest zero point that the NPU can subtract from an input, or add to an output.
struct ZeroPointRange {
  Index least = 0;
  Index most = 0;
};

inline ZeroPointRange u85_zero_point_range(TensorType type, bool is_input) {
  if (type == UInt8 || (type == Bool && !is_input)) return {0, 255};
  return type == Int8 || !is_input ? ZeroPointRange{-128, 127} : ZeroPointRange{};
}

inline void u85_zero_points(Layer& layer) {
  const bool feeds_activation = layer.options().activation != 0;
  std::size_t position = 0;
  for (const auto& [tensor, role, label] : layer.operands()) {
    const bool is_input = position++ < layer.inputs().size() || feeds_activation;
    if (role != Role::Features || tensor->scales.empty() || tensor->zero_points.empty()) continue;
    const auto [least, most] = u85_zero_point_range(tensor->type, is_input);
    const auto [low, high] = std::minmax_element(tensor->zero_points.begin(), tensor->zero_points.end());
    layer.require(*low >= least && *high <= most,
                  {label, " is ", tensor->type_name(), " with the zero point ", *low < least ? *low : *high,
                   ", but that must be ", least == most ? "0" : join({"from ", least, " to ", most})});
  }
}

inline void gather(Layer& layer) {
  layer.insist(layer.in(1).is_any_of({Int16, Int32, Int64}),
               {"the indices are ", layer.in(1).type_name(), ", but must be INT16, INT32 or INT64"});
  const Options& options = layer.options();
  const Index axis = options.axis < 0 ? options.axis + layer.in().rank() : options.axis;
  layer.require(axis == options.batch_axes,
                {"it gathers along axis ", axis, ", but that must equal batch_dims, which is ", options.batch_axes});
}

inline void scatter(Layer& layer) {
  const Tensor& indices = layer.in();
  layer.require(indices.depth() == 1, {"the indices are ", indices.shape, ", but their last axis must be 1"});
  if (!layer.require(indices.is_constant(), {"the indices are computed, but must be a constant"}) ||
      !layer.expect(indices.has_values() && indices.type == Int32, {"the indices are ", indices.type_name()})) {
    return;
  }
  scan_at_most(layer, "the number of repeated indices", layer.scans().repeated_elements(indices), 0);
}

inline void selection(Layer& layer) { layer.expect(layer.out().type != UInt8, {"the output is UINT8"}); }

inline void type_change(Layer& layer) {
  layer.expect(layer.in().type != Int64 && (layer.in().type != Bool || layer.out().type != Bool),
               {"it goes from ", layer.in().type_name(), " to ", layer.out().type_name()});
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail::rules
