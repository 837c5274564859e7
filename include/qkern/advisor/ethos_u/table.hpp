// Which operators the Ethos-U55 and U65 can run, and under which rules. The facts are those of Vela 5.2.
#pragma once

#include <qkern/advisor/ethos_u/movement_rules.hpp>
#include <qkern/advisor/ethos_u/window_rules.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace qkern::inline QKERN_ISA::advisor::detail::rules {

/// What an operator needs of its tensors' quantization.
enum class Scales : std::uint8_t {
  One,           // A scale and a zero point each.
  AnyZeroPoint,  // The same, but the zero points are not used.
  PerAxis,       // At least one each.
  Optional,      // At most one each.
};

struct Entry {
  std::string_view type;
  std::string_view roles;  // A `Role` for each input.
  int most_bits;           // Of its features.
  Scales scales;
  std::array<void (*)(Layer&), 6> own{};  // Beside those for every operator.
};

using enum Scales;

// clang-format off
inline constexpr auto table = std::to_array<Entry>({
    {"CONV_2D",                 "xwb",  16, PerAxis,      {window, filter, weights, bias, groups, long_stride}},
    {"DEPTHWISE_CONV_2D",       "xwb",  16, PerAxis,      {must_have_options, window, filter, weights, bias, depthwise}},
    {"TRANSPOSE_CONV",          "pwxb", 16, PerAxis,      {window, filter, weights, bias, transposed}},
    {"FULLY_CONNECTED",         "xwb",  32, PerAxis,      {must_have_options, weights, bias, fully_connected}},
    {"BATCH_MATMUL",            "xx",   32, One,          {batched, matrix_product}},
    {"AVERAGE_POOL_2D",         "x",    16, AnyZeroPoint, {keeps_type, window, long_stride, average_pool}},
    {"MAX_POOL_2D",             "x",    16, One,          {keeps_type, window, long_stride, large_pool}},
    {"MEAN",                    "xp",   16, One,          {constant_parameters, few_channels, mean}},
    {"SUM",                     "xp",   32, One,          {known_parameters, few_channels}},
    {"REDUCE_MAX",              "xp",   16, One,          {known_parameters}},
    {"REDUCE_MIN",              "xp",   16, One,          {known_parameters}},
    {"ARG_MAX",                 "xp",   64, Optional,     {must_take_8_bits, one_image, arg_max}},
    {"RESIZE_BILINEAR",         "xp",   16, AnyZeroPoint, {has_options, images, one_image, resize}},
    {"RESIZE_NEAREST_NEIGHBOR", "xp",   16, AnyZeroPoint, {has_options, images, one_image, resize}},
    {"SOFTMAX",                 "x",    16, One,          {must_have_options, keeps_shape, few_channels, softmax}},

    {"ADD",                     "xx",   32, One,          {broadcasts, arithmetic_types}},
    {"SUB",                     "xx",   32, One,          {broadcasts, arithmetic_types}},
    {"MUL",                     "xx",   32, One,          {broadcasts, arithmetic_types}},
    {"MAXIMUM",                 "xx",   16, One,          {broadcasts, keeps_type, keeps_quantization}},
    {"MINIMUM",                 "xx",   16, One,          {broadcasts, keeps_type, keeps_quantization}},
    {"SQUARED_DIFFERENCE",      "xx",   16, One,          {broadcasts}},
    {"QUANTIZE",                "x",    16, Optional},
    {"NEG",                     "x",    32, One},
    {"ABS",                     "x",    16, One,          {keeps_type, keeps_shape}},
    {"EXP",                     "x",    16, One,          {keeps_type, keeps_shape}},
    {"LOG",                     "x",    16, One,          {log_operands, takes<Int8, Int16>}},
    {"RSQRT",                   "x",    16, One,          {keeps_type, keeps_shape, takes<Int8, Int16>}},
    {"RELU",                    "x",    16, One},
    {"RELU6",                   "x",    16, One},
    {"RELU_0_TO_1",             "x",    16, One},
    {"RELU_N1_TO_1",            "x",    16, One},
    {"LEAKY_RELU",              "x",    16, One,          {keeps_type, keeps_shape}},
    {"PRELU",                   "xp",   16, One,          {slopes}},
    {"ELU",                     "x",    16, One,          {keeps_type, keeps_shape, takes<Int8>}},
    {"GELU",                    "x",    16, One,          {keeps_type, keeps_shape, takes<Int8, UInt8>}},
    {"HARD_SWISH",              "x",    16, One,          {keeps_type, must_take_8_bits}},
    {"LOGISTIC",                "x",    16, One},
    {"TANH",                    "x",    16, One},

    {"RESHAPE",                 "xo",   32, One,          {reshape}},
    {"SQUEEZE",                 "x",    32, One,          {reshape}},
    {"EXPAND_DIMS",             "xx",   32, Optional,     {reshape}},
    {"CONCATENATION",           "x",    16, One,          {must_have_options, concatenation}},
    {"PACK",                    "x",    16, One,          {has_options}},
    {"UNPACK",                  "x",    16, One,          {has_options}},
    {"SPLIT",                   "px",   16, One,          {must_have_options, one_output_each, even_split}},
    {"SPLIT_V",                 "xpp",  16, One,          {has_options, known_parameters, one_output_each, sized_split}},
    {"SLICE",                   "xpp",  16, One,          {constant_parameters}},
    {"STRIDED_SLICE",           "xppp", 16, One,          {constant_parameters, strided_slice}},
    {"TILE",                    "xp",   16, One,          {known_parameters}},
    {"PAD",                     "xp",   16, Optional,     {constant_parameters, pad_amounts, padded_shape}},
    {"PADV2",                   "xpp",  16, Optional,     {constant_parameters, pad_amounts}},
    {"MIRROR_PAD",              "xp",   32, Optional,     {has_options, constant_parameters, pad_amounts}},
    {"TRANSPOSE",               "xp",   32, Optional,     {constant_parameters, transpose}},
    {"REVERSE_V2",              "xp",   16, One,          {reverse}},
});
// clang-format on

inline Findings check_unlisted(const Subgraph& graph, const Operator& op) {
  const auto fails = [](Pieces reason) { return Findings{.failures = {join(reason)}}; };
  const auto doubt = [](Pieces reason) { return Findings{.doubts = {join(reason)}}; };
  if (op.type == "CUSTOM") return op.is_compiled() ? Findings{} : fails({"the NPU runs no custom operators"});
  if (op.type.starts_with(unknown_operator)) return doubt({"this operator is newer than the rules"});
  const bool is_lstm = op.type == "UNIDIRECTIONAL_SEQUENCE_LSTM";
  if (!is_lstm && op.type != "SPACE_TO_BATCH_ND" && op.type != "BATCH_TO_SPACE_ND") {
    return fails({"the NPU has no ", op.type, " operator"});
  }
  if (const Tensor* in = graph.input(op, 0); in != nullptr && in->is_float()) {
    return fails({"input 0 is ", in->type_name(), ", but must be quantized"});
  }
  return doubt({is_lstm ? "Vela unrolls some forms of LSTM" : "Vela may fold it into a dilated convolution",
                ", by rules that are not implemented"});
}

inline Findings check(const Subgraph& graph, const Operator& op, ConstantScans& scans) {
  const auto entry = std::find_if(table.begin(), table.end(), [&](const Entry& e) { return e.type == op.type; });
  if (entry == table.end()) return check_unlisted(graph, op);

  Layer layer(graph, op, entry->roles, scans);
  if (!layer.findings().failures.empty()) return layer.findings();
  feature_types(layer, entry->most_bits);
  static_shapes(layer);
  finite_scales(layer);
  if (entry->scales != Optional) quantized(layer);
  if (entry->scales != PerAxis) one_scale_each(layer);
  if (entry->scales != AnyZeroPoint) zero_points(layer);
  fused_activation(layer);
  for (const auto rule : entry->own) {
    if (rule != nullptr) rule(layer);
  }
  return layer.findings();
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail::rules
