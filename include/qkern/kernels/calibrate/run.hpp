// Checks a call, and hands it to the reference or the driver.
#pragma once

#include <qkern/engine/reordered.hpp>
#include <qkern/kernels/calibrate/driver.hpp>
#include <qkern/kernels/convert/driver.hpp>

#include <cstddef>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

inline bool check_calibration(Checks& check, const char* name, const TypeFacts& type, Calibration rule) {
  if (!check_integer_type(check, name, type)) return false;
  return type.highest - type.lowest >= (rule.is_narrow ? 3 : 2) ||
         check.refuse({name, ": ", type.name, " leaves fewer than 3 codes to use"});
}

/// Call it after `operands`.
inline bool check_along_axis(Checks& check, const AlongAxis& along, Calibration rule, const Input& in) {
  if (!check.axis("axis", along.axis, in.info.shape.rank())) return false;
  if (along.block_size < 0) return check.refuse({"block_size must be at least 0, but is ", along.block_size});
  const Index count = product(parameter_shape(in.info.shape, along), 0, in.info.shape.rank());
  const auto receives = [&](const char* name, std::span<const std::byte> bytes, Index size) {
    if (size != count) return check.refuse({name, " has room for ", size, " values, but must hold ", count});
    return check.unread(name, bytes, in) && check.unwritten(name, bytes);
  };
  const std::span<const std::byte> scales = std::as_bytes(along.scales);
  const std::span<const std::byte> zero_points = std::as_bytes(along.zero_points);
  return receives("scales", scales, std::ssize(along.scales)) &&
         ((rule.is_symmetric && zero_points.empty()) ||
          receives("zero_points", zero_points, std::ssize(along.zero_points))) &&
         (!AddressRange(scales).overlaps(AddressRange(zero_points)) ||
          check.refuse({"scales and zero_points overlap"}));
}

/// Finds the `reach` of a whole tensor, which must be finite. Call it after `context` and `operands`.
QKERN_LAZY bool measure(Checks& check, const Source& in, Reach& reach) {
  if (!is_simd(check.target()) || in.info.element_count() == 0) {
    reach = reference::reach(in);
  } else if (has_strides(in.info)) {
    reach = driver::reach(reordered(in, better_order(in.info, in.info)), check.target(), check.executor());
  } else {
    reach = driver::reach(in, check.target(), check.executor());
  }
  return check.real("in: every value", reach.peak(), Sign::Any);
}

inline Affine chosen_for(float min, float max, const TypeFacts& type, Calibration rule) {
  const Affine chosen = Calibrator(codes_of(type), rule)(min, max);
  return {.scale = chosen.scale, .zero_point = chosen.zero_point, .is_narrow = rule.is_narrow};
}

/// Call it after `context` and `operands`.
QKERN_LAZY QKERN_NOINLINE Result<Quantization> choose_along(Checks& check, const Source& in, const TypeFacts& type,
                                                            const AlongAxis& along, Calibration rule) {
  Reach reach;  // The whole is measured first, so that a refusal leaves the arrays unwritten.
  if (!check_along_axis(check, along, rule, in) || !measure(check, in, reach)) return check.status();
  const Calibrator calibrator(codes_of(type), rule);
  if (is_simd(check.target()) && in.info.element_count() > 0) {
    const Dims order = along.block_size == 0 ? better_order(in.info, in.info) : Dims{};
    AlongAxis moved = along;
    moved.axis = place_in(order, along.axis);
    driver::choose_along_axis(reordered(in, order), {moved, calibrator}, check.target(), check.executor());
  } else {
    reference::choose_along_axis(in, {along, calibrator});
  }
  Quantization chosen = quantization_of(along);
  chosen.zero_point = calibrator.middle();
  chosen.is_narrow = rule.is_narrow;
  return chosen;
}

/// Whether a value could get the type's lowest code by any rule. If the least cannot, narrowing needs no pass of its
/// own.
inline bool may_give_lowest(float value, const Affine& chosen, const TypeFacts& type) {
  return type.bits > 16 || value / chosen.scale + static_cast<float>(chosen.zero_point - type.lowest) < 0.75f;
}

inline bool check_dynamic_quantize(Checks& check, const Input& in, const Output& out, Calibration choice) {
  if (!is_identity(out.info.quantization)) {
    return check.refuse({"out: must come with no scale or zero point, since they are chosen here"});
  }
  if (in.type.quantized) return check.refuse({"in must hold real values, but is ", in.type.name});
  return check_calibration(check, "out", out.type, choice);
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Result<Affine> run_choose_for_range(float min, float max, DataType type, Calibration rule) {
  Checks check("choose_quantization");
  if (!check.real("min", min, Sign::Any) || !check.real("max", max, Sign::Any) ||
      !(min <= max || check.refuse({"min is greater than max"})) ||
      !check_calibration(check, "type", facts_for(type), rule)) {
    return check.status();
  }
  return chosen_for(min < 0 ? min : 0, max > 0 ? max : 0, facts_for(type), rule);
}

QKERN_ENTRY Result<Quantization> run_choose_quantization(const Source& in, DataType type, const AlongAxis* along,
                                                         Calibration rule, const Context& context) {
  Checks check("choose_quantization");
  const TensorInfo no_elements{.shape = {0}};
  const Tensor<std::byte> no_output{nullptr, 0, no_elements, facts_of<Codec<DataType::Float32>>};
  if (!check.context(context) || !check.operands(in, no_output, InPlace::Refused) ||
      !check.decodable("in", in.info, in.type) || !check_calibration(check, "type", facts_for(type), rule)) {
    return check.status();
  }
  if (along != nullptr) return choose_along(check, in, facts_for(type), *along, rule);
  Reach reach;
  if (!measure(check, in, reach)) return check.status();
  return Quantization(chosen_for(reach.min(), reach.max(), facts_for(type), rule));
}

QKERN_ENTRY Result<Quantization> run_dynamic_quantize(const Source& in, const Sink& out, const AlongAxis* along,
                                                      Calibration choice, const Context& context) {
  Checks check("dynamic_quantize");
  if (!check.context(context) || !check.same_shape_operands(in, out, InPlace::Allowed) ||
      !check_dynamic_quantize(check, in, out, choice)) {
    return check.status();
  }
  TensorInfo info = out.info;
  const auto write_codes = [&] {
    if (check.nothing_to_write()) return;
    const Sink codes = described_as(out, info);
    is_simd(check.target()) ? driver::convert(in, codes, check.target(), check.executor())
                            : reference::convert(in, codes);
  };
  if (along != nullptr) {
    const Result<Quantization> chosen = choose_along(check, in, out.type, *along, choice);
    if (!chosen.ok()) return chosen.status();
    info.quantization = *chosen;
    write_codes();
    return *chosen;
  }
  Reach reach;
  if (!measure(check, in, reach)) return check.status();
  const Affine chosen = chosen_for(reach.min(), reach.max(), out.type, choice);
  info.quantization = chosen;
  info.quantization.is_narrow = chosen.is_narrow && may_give_lowest(reach.min(), chosen, out.type);
  write_codes();
  return Quantization(chosen);
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
