#pragma once

#include <qkern/engine/checks.hpp>
#include <qkern/kernels/calibrate/driver.hpp>
#include <qkern/kernels/calibrate/reference.hpp>
#include <qkern/kernels/requantize/requantize.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

inline bool check_calibration(Checks& check, const char* name, const TypeFacts& type, Calibration rule) {
  if (!check_integer_type(check, name, type)) return false;
  const CodeRange used = Calibrator(codes_of(type), rule).codes();
  return used.highest - used.lowest >= 2 || check.refuse({name, ": ", type.name, " leaves fewer than 3 codes to use"});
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

/// Chooses for the whole tensor if `along` is null. Call it after `context` and `operands`.
QKERN_NOINLINE inline Result<Quantization> choose(Checks& check, const Source& in, const TypeFacts& type,
                                                  const AlongAxis* along, Calibration rule) {
  if (along != nullptr && !check_along_axis(check, *along, rule, in)) return check.status();
  const bool uses_loops = is_simd(check.target()) && in.info.element_count() > 0;
  // Even with an axis, this pass comes first, so that a refusal leaves the arrays unwritten.
  const Reach reach = uses_loops ? driver::reach(in, check.target(), check.executor()) : reference::reach(in);
  if (!check.real("in: every value", reach.min(), Sign::Any) ||
      !check.real("in: every value", reach.max(), Sign::Any)) {
    return check.status();
  }
  const Calibrator calibrator(codes_of(type), rule);
  if (along == nullptr) {
    const Affine chosen = calibrator(reach.min(), reach.max());
    return Quantization{.scale = chosen.scale, .zero_point = chosen.zero_point, .is_narrow = rule.is_narrow};
  }
  const ParameterWriter write{*along, calibrator};
  uses_loops ? driver::choose_along_axis(in, write, check.target(), check.executor())
             : reference::choose_along_axis(in, write);
  Quantization chosen = quantization_of(*along);
  chosen.zero_point = calibrator.middle();
  chosen.is_narrow = rule.is_narrow;
  return chosen;
}

inline Result<Affine> choose_for_range(float min, float max, DataType type, Calibration rule) {
  Checks check("choose_quantization");
  if (!check.real("min", min, Sign::Any) || !check.real("max", max, Sign::Any) ||
      !(min <= max || check.refuse({"min is greater than max"})) ||
      !check_calibration(check, "type", facts_for(type), rule)) {
    return check.status();
  }
  Affine chosen = Calibrator(codes_of(facts_for(type)), rule)(min < 0 ? min : 0, max > 0 ? max : 0);
  chosen.is_narrow = rule.is_narrow;
  return chosen;
}

inline Result<Quantization> run_choose_quantization(const Source& in, DataType type, const AlongAxis* along,
                                                    Calibration rule, const Context& context) {
  Checks check("choose_quantization");
  const TensorInfo no_elements{.shape = {0}};
  const Tensor<std::byte> no_output{nullptr, 0, no_elements, facts_of<Codec<DataType::Float32>>};
  if (!check.context(context) || !check.operands(in, no_output, InPlace::Refused) ||
      !check.decodable("in", in.info, in.type) || !check_calibration(check, "type", facts_for(type), rule)) {
    return check.status();
  }
  return choose(check, in, facts_for(type), along, rule);
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// The parameters with which an integer type covers the values from `min` to `max`, and zero.
inline Result<Affine> choose_quantization(float min, float max, DataType type,
                                          Calibration rule = calibration::onnx) noexcept {
  return detail::in_default_float_mode([=] { return detail::choose_for_range(min, max, type, rule); });
}

/// The parameters with which an integer type covers all the values of `in`, which must be finite.
template <TensorView In>
Result<Quantization> choose_quantization(const In& in, DataType type, Calibration rule = calibration::onnx,
                                         const Context& context = {}) noexcept {
  return detail::run_choose_quantization(detail::source(in), type, nullptr, rule, context);
}

/// `choose_quantization` by ONNX's rule.
template <TensorView In>
Result<Quantization> choose_quantization(const In& in, DataType type, const Context& context) noexcept {
  return choose_quantization(in, type, calibration::onnx, context);
}

/// `choose_quantization` for each index or block along an axis. The result borrows the arrays of `along`.
template <TensorView In>
Result<Quantization> choose_quantization(const In& in, DataType type, const AlongAxis& along,
                                         Calibration rule = calibration::onnx, const Context& context = {}) noexcept {
  return detail::run_choose_quantization(detail::source(in), type, &along, rule, context);
}

/// `choose_quantization` along an axis, by ONNX's rule.
template <TensorView In>
Result<Quantization> choose_quantization(const In& in, DataType type, const AlongAxis& along,
                                         const Context& context) noexcept {
  return choose_quantization(in, type, along, calibration::onnx, context);
}

/// How many scales a tensor of this shape has along an axis. It means nothing if kernels refuse these arguments.
constexpr std::size_t parameter_count(const Shape& shape, const AlongAxis& along) noexcept {
  if (along.block_size < 0) return 0;
  return detail::to_size(detail::product(detail::parameter_shape(shape, along), 0, shape.rank()));
}

}  // namespace qkern::inline QKERN_ISA
