// Which operators each Ethos-U can run, and under which rules. The facts are those of Vela 5.2.
#pragma once

#include <qkern/advisor/ethos_u/lstm_rules.hpp>
#include <qkern/advisor/ethos_u/movement_rules.hpp>
#include <qkern/advisor/ethos_u/resize_rules.hpp>
#include <qkern/advisor/ethos_u/u85_rules.hpp>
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

using Rule = void (*)(Layer&);

struct Entry {
  std::string_view type;
  std::string_view roles;  // A `Role` for each input.
  int u55_bits;            // The most that its features may have on the U55 and U65, or 0 if they lack it.
  U85Types u85_types;
  Scales scales;
  std::array<Rule, 7> own{};  // Beside those for every operator.
};

/// A rule of the U55 and U65 alone.
template <Rule Apply>
void u55(Layer& layer) {
  if (!layer.is_on_u85()) Apply(layer);
}

/// A rule of the U85 alone.
template <Rule Apply>
void u85(Layer& layer) {
  if (layer.is_on_u85()) Apply(layer);
}

using enum Scales;
using enum U85Types;

inline constexpr std::string_view lstm_roles = "xooooooooooooooooooooooo";

// clang-format off
inline constexpr auto table = std::to_array<Entry>({
    {"CONV_2D",            "xwb",  16, Codes,    PerAxis,
                           {window, filter, weights, bias, groups, u55<long_stride>}},
    {"DEPTHWISE_CONV_2D",  "xwb",  16, Codes,    PerAxis,
                           {must_have_options, window, filter, weights, bias, u55<short_stride>, depthwise}},
    {"TRANSPOSE_CONV",     "pwxb", 16, Codes,    PerAxis,
                           {window, filter, weights, bias, u55<transposed_stride>, transposed_shape}},
    {"FULLY_CONNECTED",    "xwb",  32, Codes,    PerAxis,      {must_have_options, weights, bias, fully_connected}},
    {"BATCH_MATMUL",       "xx",   32, Codes,    One,          {batched, u55<matrix_product>, u85<few_channels>}},
    {"AVERAGE_POOL_2D",    "x",    16, Codes,    AnyZeroPoint, {keeps_type, window, u55<long_stride>, average_pool}},
    {"MAX_POOL_2D",        "x",    16, Codes,    One,          {keeps_type, window, u55<long_stride>, large_pool}},
    {"MEAN",               "xp",   16, Codes,    One,          {constant_parameters, few_channels, mean}},
    {"SUM",                "xp",   32, Integers, One,          {known_parameters, few_channels}},
    {"REDUCE_MAX",         "xp",   16, Integers, One,          {known_parameters}},
    {"REDUCE_MIN",         "xp",   16, Integers, One,          {known_parameters}},
    {"REDUCE_ALL",         "xp",    0, Flags,    Optional,     {known_parameters}},
    {"REDUCE_ANY",         "xp",    0, Flags,    Optional,     {known_parameters}},
    {"ARG_MAX",            "xp",   64, All,      Optional,
                           {must_take_8_bits, u55<one_image>, arg_max, u55<short_last_axis>, u85<known_parameters>}},
    {"RESIZE_BILINEAR",    "xp",   16, Codes,    AnyZeroPoint, {has_options, images, u55<one_image>, resize}},
    {"RESIZE_NEAREST_NEIGHBOR", "xp", 16, Codes, AnyZeroPoint, {has_options, images, u55<one_image>, resize}},
    {"SOFTMAX",            "x",    16, Codes,    One,          {must_have_options, keeps_shape, few_channels, softmax}},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", lstm_roles, 16, Codes, AnyZeroPoint,
                           {lstm_signature, keeps_type, few_channels, lstm_variant, lstm_operands}},

    {"ADD",                "xx",   32, Integers, One,          {broadcasts, arithmetic_types}},
    {"SUB",                "xx",   32, Integers, One,          {broadcasts, arithmetic_types}},
    {"MUL",                "xx",   32, Integers, One,          {broadcasts, arithmetic_types}},
    {"DIV",                "xx",    0, Integers, AnyZeroPoint, {broadcasts}},
    {"MAXIMUM",            "xx",   16, Integers, One,          {broadcasts, keeps_type, keeps_quantization}},
    {"MINIMUM",            "xx",   16, Integers, One,          {broadcasts, keeps_type, keeps_quantization}},
    {"SQUARED_DIFFERENCE", "xx",   16, Codes,    One,          {broadcasts}},
    {"QUANTIZE",           "x",    16, Codes,    Optional},
    {"CAST",               "x",     0, All,      One,          {type_change}},
    {"NEG",                "x",    32, Integers, One},
    {"ABS",                "x",    16, Integers, One,          {keeps_type, keeps_shape}},
    {"EXP",                "x",    16, Codes,    One,          {keeps_type, keeps_shape}},
    {"LOG",                "x",    16, Codes,    One,          {log_operands, takes<Int8, Int16>}},
    {"RSQRT",              "x",    16, Codes,    One,          {keeps_type, keeps_shape, takes<Int8, Int16>}},
    {"RELU",               "x",    16, Codes,    One},
    {"RELU6",              "x",    16, Codes,    One},
    {"RELU_0_TO_1",        "x",    16, Codes,    One},
    {"RELU_N1_TO_1",       "x",    16, Codes,    One},
    {"LEAKY_RELU",         "x",    16, Integers, One,          {keeps_type, keeps_shape}},
    {"PRELU",              "xp",   16, Codes,    One,          {slopes}},
    {"ELU",                "x",    16, Codes,    One,          {keeps_type, keeps_shape, takes<Int8>}},
    {"GELU",               "x",    16, Codes,    One,          {keeps_type, keeps_shape, takes<Int8, UInt8>}},
    {"HARD_SWISH",         "x",    16, Codes,    One,          {keeps_type, must_take_8_bits}},
    {"LOGISTIC",           "x",    16, Codes,    One},
    {"TANH",               "x",    16, Codes,    One},

    {"EQUAL",              "xx",    0, Flags,    One,          {broadcasts}},
    {"NOT_EQUAL",          "xx",    0, Flags,    One,          {broadcasts}},
    {"LESS",               "xx",    0, Flags,    One,          {broadcasts}},
    {"LESS_EQUAL",         "xx",    0, Flags,    One,          {broadcasts}},
    {"GREATER",            "xx",    0, Flags,    One,          {broadcasts}},
    {"GREATER_EQUAL",      "xx",    0, Flags,    One,          {broadcasts}},
    {"LOGICAL_AND",        "xx",    0, Flags,    One,          {broadcasts}},
    {"LOGICAL_OR",         "xx",    0, Flags,    One,          {broadcasts}},
    {"LOGICAL_NOT",        "x",     0, Flags,    One},
    {"SELECT",             "xxx",   0, Flags,    Optional,     {selection}},
    {"SELECT_V2",          "xxx",   0, Flags,    Optional,     {selection}},

    {"RESHAPE",            "xo",   32, All,      One,          {reshape}},
    {"SQUEEZE",            "x",    32, All,      One,          {reshape}},
    {"EXPAND_DIMS",        "xx",   32, All,      Optional,     {reshape}},
    {"CONCATENATION",      "x",    16, All,      One,          {must_have_options, concatenation}},
    {"PACK",               "x",    16, All,      One,          {has_options}},
    {"UNPACK",             "x",    16, All,      One,          {has_options}},
    {"SPLIT",              "px",   16, All,      One,          {must_have_options, one_output_each, even_split}},
    {"SPLIT_V",            "xpp",  16, All,      One,
                           {has_options, known_parameters, one_output_each, sized_split}},
    {"SLICE",              "xpp",  16, All,      One,          {constant_parameters}},
    {"STRIDED_SLICE",      "xppp", 16, All,      One,          {constant_parameters, strided_slice}},
    {"TILE",               "xp",   16, All,      One,          {known_parameters}},
    {"PAD",                "xp",   16, All,      Optional,     {constant_parameters, pad_amounts, padded_shape}},
    {"PADV2",              "xpp",  16, All,      Optional,     {constant_parameters, pad_amounts}},
    {"MIRROR_PAD",         "xp",   32, All,      Optional,     {has_options, constant_parameters, pad_amounts}},
    {"TRANSPOSE",          "xp",   32, All,      Optional,     {constant_parameters, transpose}},
    {"REVERSE_V2",         "xp",   16, All,      One,          {u55<reverse>, u85<known_parameters>}},
    {"GATHER",             "xx",    0, All,      Optional,     {keeps_type, gather}},
    {"SCATTER_ND",         "xxp",   0, All,      Optional,     {constant_parameters, scatter}},
});
// clang-format on

/// Null if those NPUs have no such operator.
inline const Entry* find_entry(std::string_view type, NpuFamily family) {
  const auto entry = std::find_if(table.begin(), table.end(), [&](const Entry& e) { return e.type == type; });
  return entry != table.end() && (family == NpuFamily::U85 || entry->u55_bits > 0) ? &*entry : nullptr;
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail::rules
