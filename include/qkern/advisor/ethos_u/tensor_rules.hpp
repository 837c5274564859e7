// Rules on the types, shapes and quantization of an operator's tensors.
#pragma once

#include <qkern/advisor/ethos_u/layer.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>

namespace qkern::inline QKERN_ISA::advisor::detail::rules {

using enum TensorType;

// For every operator.

inline void static_shapes(Layer& layer) {
  for (const auto& [tensor, role, label] : layer.operands()) {
    layer.require(!is_dynamic(*tensor),
                  {label, " has the dynamic shape ", tensor->signature, ", but only the first axis may be dynamic"});
    layer.require(tensor->rank() > 0 || tensor->is_constant(), {label, " has the shape [], but only a constant may"});
    layer.expect(tensor->elements() > 0, {label, " is empty"});
    layer.expect(!tensor->is_compressed, {label, " is sparse or packed"});
    layer.expect(!tensor->is_variable || role == Role::OptionalParameter, {label, " is a variable"});
    if (tensor->is_external) layer.doubt({label, " is in an external file, which Vela does not read"});
  }
}

inline void feature_types(Layer& layer, int most_bits) {
  const char* allowed = most_bits == 16   ? "INT8, UINT8 or INT16"
                        : most_bits == 32 ? "INT8, UINT8, INT16 or INT32"
                                          : "INT8, UINT8, INT16, INT32 or INT64";
  for (const auto& [tensor, role, label] : layer.operands()) {
    if (role != Role::Features) continue;
    layer.require(tensor->is_any_of({Int8, UInt8, Int16, Int32, Int64}) && facts(tensor->type).bits <= most_bits,
                  {label, " is ", tensor->type_name(), ", but must be ", allowed});
  }
}

inline void finite_scales(Layer& layer) {
  for (const auto& [tensor, role, label] : layer.operands()) {
    for (const float scale : tensor->scales) {
      if (!layer.insist(std::isfinite(scale), {label, " has the scale ", scale, ", but it must be finite"})) return;
    }
  }
  if (layer.in().scales.empty() || layer.out().scales.empty()) return;
  const float from = layer.in().scales[0];
  const float to = layer.out().scales[0];
  layer.insist(std::isfinite(from / to), {"the input's scale ", from, " over the output's ", to, " must be finite"});
}

inline void has_parameters(Layer& layer, const Tensor& tensor, std::string_view label) {
  if (!tensor.scales.empty() && !tensor.zero_points.empty()) return;
  const char* needed = ", but must be quantized per tensor or per channel";
  switch (tensor.details.kind) {
    case DetailsKind::None:
      layer.require(false, {label, " (", tensor.type_name(), ") is not quantized: it needs a scale and a zero point"});
      break;
    case DetailsKind::Blockwise:
      layer.require(false, {label, " is quantized in blocks of ", tensor.details.block, needed});
      break;
    case DetailsKind::MultiAxis: layer.require(false, {label, " is quantized along several axes", needed}); break;
    default: layer.require(false, {label, " has a quantization of its own", needed});
  }
}

inline void quantized(Layer& layer) {
  for (const auto& [tensor, role, label] : layer.operands()) {
    const bool holds_codes =
        role == Role::Weights || (role == Role::Features && !tensor->is_any_of({Int32, Int64, Bool}));
    if (holds_codes && !tensor->is_float()) has_parameters(layer, *tensor, label);  // A float has failed on its type.
    if (tensor->scales.empty()) continue;
    const auto [least, most] = std::minmax_element(tensor->scales.begin(), tensor->scales.end());
    layer.require(*most < 0x1p32F, {label, " has the scale ", *most, ", but it must be under 2^32"});
    layer.expect(*least > 0 || (*least == 0 && role != Role::Features), {label, " has the scale ", *least});
  }
}

inline void one_scale_each(Layer& layer) {
  for (const auto& [tensor, role, label] : layer.operands()) {
    const std::size_t count = std::max(tensor->scales.size(), tensor->zero_points.size());
    layer.require(count <= 1, {label, " is quantized per axis, with ", count, " scales, but must have one"});
  }
}

inline void zero_points(Layer& layer) {
  for (const auto& [tensor, role, label] : layer.operands()) {
    if (role != Role::Features || tensor->scales.empty()) continue;
    for (const Index zero : tensor->zero_points) {
      const bool fits = tensor->type == Int32 ? zero == 0 : tensor->type != UInt8 || zero >= 0;
      if (!layer.require(fits, {label, " is ", tensor->type_name(), " with the zero point ", zero,
                                ", but that must be ", tensor->type == Int32 ? "0" : "at least 0"})) {
        break;
      }
    }
  }
}

/// A fused activation becomes an operator of its own, on the output.
inline void fused_activation(Layer& layer) {
  constexpr int tanh_code = 4;
  const int code = layer.options().activation;
  if (code == 0) return;
  layer.require(code <= tanh_code, {"its fused activation has the code ", code, ", but must be a RELU or TANH"});
  if (layer.is_on_u85()) {
    layer.expect(facts(layer.out().type).bits <= 16, {"it has a fused activation on ", layer.out().type_name()});
  } else {
    layer.require(layer.out().type != Int32, {"it has a fused activation, so its output must not be INT32"});
  }
  layer.require(layer.out().scales.size() <= 1,
                {"it has a fused activation, so its output must have one scale, not ", layer.out().scales.size()});
}

// For those that the table gives them to.

inline void has_options(Layer& layer) { layer.expect(layer.options().is_present, {"it has no option table"}); }

inline void must_have_options(Layer& layer) { layer.insist(layer.options().is_present, {"it has no option table"}); }

inline void constant_parameters(Layer& layer) {
  for (const auto& [tensor, role, label] : layer.inputs()) {
    layer.require(role != Role::Parameter || tensor->is_constant(), {label, " is computed, but must be a constant"});
  }
}

/// Where Vela reads a parameter without asking whether it is a constant.
inline void known_parameters(Layer& layer) {
  for (const auto& [tensor, role, label] : layer.inputs()) {
    layer.expect(role != Role::Parameter || tensor->is_constant(), {label, " is computed"});
  }
}

/// Vela splits most large tensors, but fails on too many channels where it combines elements.
inline void few_channels(Layer& layer) {
  layer.expect(layer.in().depth() <= most_extent, {"the input has ", layer.in().depth(), " channels"});
}

inline void one_image(Layer& layer) {
  const Tensor& in = layer.in();
  layer.expect(in.elements() == in.height() * in.width() * in.depth(), {"the input ", in.shape, " is a batch"});
}

inline void slopes(Layer& layer) {
  const Tensor& all = layer.parameter();
  layer.expect(all.type == layer.in().type && !all.scales.empty(),
               {"the slopes are ", all.type_name(), " with ", counted(all.scales.size(), "scale"), " for an input of ",
                layer.in().type_name()});
}

inline void keeps_type(Layer& layer) {
  layer.insist(layer.in().type == layer.out().type, {"the input is ", layer.in().type_name(), " and the output ",
                                                     layer.out().type_name(), ", but they must be the same"});
}

inline void keeps_shape(Layer& layer) {
  layer.insist(layer.in().shape == layer.out().shape, {"the input is ", layer.in().shape, " and the output ",
                                                       layer.out().shape, ", but they must be the same"});
}

inline void must_take_8_bits(Layer& layer) {
  layer.insist(layer.in().is_any_of({Int8, UInt8}),
               {"the input is ", layer.in().type_name(), ", but must be INT8 or UINT8"});
}

template <TensorType First, TensorType Second = First>
void takes(Layer& layer) {
  layer.require(layer.in().is_any_of({First, Second}),
                {"the input is ", layer.in().type_name(), ", but must be ", facts(First).name,
                 First == Second ? "" : " or ", First == Second ? "" : facts(Second).name});
}

inline void log_operands(Layer& layer) {
  const Tensor& in = layer.in();
  const Tensor& out = layer.out();
  layer.require(in.type == out.type && in.shape == out.shape,
                {"the input is ", in.type_name(), " ", in.shape, " and the output ", out.type_name(), " ", out.shape,
                 ", but they must be the same"});
}

/// Whether the two inputs give the output's extent, at an axis counted from the last.
inline bool broadcasts_at(const Layer& layer, std::size_t place) {
  const Index left = layer.in(0).from_end(place);
  const Index right = layer.in(1).from_end(place);
  return (left == right || left == 1 || right == 1) && layer.out().from_end(place) == (left == 1 ? right : left);
}

inline void broadcasts(Layer& layer) {
  const Extents& a = layer.in(0).shape;
  const Extents& b = layer.in(1).shape;
  const Extents& out = layer.out().shape;
  bool fits = true;
  for (std::size_t place = 0; place < std::max({a.size(), b.size(), out.size()}); ++place) {
    fits = fits && broadcasts_at(layer, place);
  }
  layer.expect(fits, {"the inputs ", a, " and ", b, " do not broadcast to the output ", out});
}

inline void arithmetic_types(Layer& layer) {
  const Tensor& in = layer.in();
  const Tensor& out = layer.out();
  layer.insist(in.type == layer.in(1).type,
               {"the inputs are ", in.type_name(), " and ", layer.in(1).type_name(), ", but must be the same"});
  const bool is_signed = in.is_any_of({Int8, Int16, Int32, Int64});
  layer.insist(!is_signed || out.is_any_of({Int8, Int16, Int32, Int64}),
               {"the input is ", in.type_name(), ", so the output must be signed, but is ", out.type_name()});
  layer.insist(in.type != UInt8 || out.is_any_of({UInt8, Int32}),
               {"the input is UINT8, so the output must be UINT8 or INT32, but is ", out.type_name()});
}

inline std::string quantization_text(const Tensor& tensor) {
  if (tensor.scales.empty() || tensor.zero_points.empty()) return "no quantization";
  return join({"scale ", tensor.scales[0], " and zero point ", tensor.zero_points[0]});
}

inline void keeps_quantization(Layer& layer) {
  const Tensor& out = layer.out();
  for (const auto& [tensor, role, label] : layer.inputs()) {
    layer.require(
        tensor->scales == out.scales && tensor->zero_points == out.zero_points,
        {label, " has ", quantization_text(*tensor), ", but must match the output's ", quantization_text(out)});
  }
}

inline void softmax(Layer& layer) {
  const Tensor& in = layer.in();
  const Tensor& out = layer.out();
  layer.insist(in.type == out.type || (in.type == Int8 && out.type == Int16),
               {"it goes from ", in.type_name(), " to ", out.type_name(), ", but only INT8 may widen, to INT16"});
  layer.insist(layer.options().beta >= 0, {"beta is ", layer.options().beta, ", but must not be negative"});
  layer.at_most("the product of the two axes before the last", in.height() * in.width(), most_extent);
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail::rules
