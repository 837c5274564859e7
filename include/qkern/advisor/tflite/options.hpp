// Reads an operator's option table. The numbers are the schema's union codes and field ids.
#pragma once

#include <qkern/advisor/tflite/table.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::advisor::detail {

enum class OptionsKind : std::uint8_t {
  Conv = 1,
  Depthwise = 2,
  Pool = 5,
  FullyConnected = 8,
  Softmax = 9,
  Concatenation = 10,
  Add = 11,
  ResizeBilinear = 15,
  Reshape = 17,
  Mul = 21,
  Gather = 23,
  Sub = 28,
  Squeeze = 30,
  StridedSlice = 32,
  Split = 35,
  TransposeConv = 49,
  ResizeNearest = 74,
  SplitV = 79,
  If = 92,
  While = 93,
  BatchMatMul = 101,
  CallOnce = 103,
};

inline Options read_options(OptionsKind kind, const Table& table) {
  Options options;
  options.is_present = table.exists();
  if (!options.is_present) return options;

  const auto number = [&](int field, std::int32_t if_absent = 0) -> Index { return table.scalar(field, if_absent); };
  const auto byte = [&](int field) -> int { return table.scalar<std::uint8_t>(field); };
  const auto width_then_height = [&](int field, std::int32_t if_absent = 0) {
    return Size2{.h = number(field + 1, if_absent), .w = number(field, if_absent)};
  };
  const auto read_window = [&](int activation_field) {
    options.pads_same = byte(0) == 0;
    options.stride = width_then_height(1);
    options.activation = byte(activation_field);
  };
  const auto read_resize = [&](int field) {
    options.aligns_corners = byte(field) != 0;
    options.has_half_pixel_centers = byte(field + 1) != 0;
  };

  using enum OptionsKind;
  switch (kind) {
    case Conv:
      read_window(3);
      options.dilation = width_then_height(4, 1);
      break;
    case Depthwise:
      read_window(4);
      options.depth_multiplier = number(3);
      options.dilation = width_then_height(5, 1);
      break;
    case Pool:
      read_window(5);
      options.filter = width_then_height(3);
      break;
    case FullyConnected:
      options.activation = byte(0);
      options.keeps_rank = byte(2) != 0;
      break;
    case Concatenation:
      options.axis = number(0);
      options.activation = byte(1);
      break;
    case BatchMatMul:
      options.transposes_left = byte(0) != 0;
      options.transposes_right = byte(1) != 0;
      break;
    case Gather:
      options.axis = number(0);
      options.batch_axes = number(1);
      break;
    case If:
    case While: options.called = {number(0), number(1)}; break;
    case CallOnce: options.called = {number(0)}; break;
    case TransposeConv: read_window(3); break;
    case ResizeBilinear: read_resize(2); break;
    case ResizeNearest: read_resize(0); break;
    case Softmax: options.beta = table.scalar<float>(0); break;
    case StridedSlice: options.adds_or_skips_axes = number(2) != 0 || number(3) != 0; break;
    case Add:
    case Mul:
    case Sub: options.activation = byte(0); break;
    case Split:
    case SplitV: options.splits = number(0); break;
    case Reshape:
    case Squeeze: table.vector_bytes(0, 4, "the list in its options"); break;
  }
  return options;
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
