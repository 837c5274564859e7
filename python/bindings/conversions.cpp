// Changing a tensor's type, and choosing the parameters to do it with.
#include "arrays.hpp"
#include "choices.hpp"
#include "refusals.hpp"
#include "threaded_context.hpp"

#include <qkern/qkern.hpp>

namespace qkern::python {
namespace {

using ScaleAndZeroPoint = std::pair<float, std::int32_t>;

void def_conversion(nb::module_& module, const char* name,
                    Status (*convert)(const AnyConstView&, const AnyView&, Rounding, const Context&) noexcept) {
  module.def(
      name,
      [convert](const AnyConstView& in, const AnyView& out, Rounding rule, ThreadedContext& context) {
        require(convert(in, out, rule, context.get()));
      },
      "source"_a, "out"_a, "rounding"_a, "context"_a, ReleasesGil());
}

Rounding rounding_of(std::string_view preset, std::optional<std::string_view> rescaling) {
  Rounding rule = rounding_named(preset);
  if (rescaling) {
    rule.rescaling = choose<Rescaling>("rescaling", *rescaling,
                                       {{"through_float", Rescaling::ThroughFloat},
                                        {"fixed_point_double", Rescaling::FixedPointDouble},
                                        {"fixed_point_single", Rescaling::FixedPointSingle},
                                        {"xnnpack", Rescaling::Xnnpack}});
  }
  return rule;
}

Requantize requantize_of(std::optional<std::pair<std::int32_t, std::int32_t>> ratio, int axis,
                         std::vector<std::int32_t> multipliers, std::vector<std::int32_t> shifts,
                         std::vector<std::int32_t> bias, std::optional<std::pair<Index, Index>> clamp) {
  Requantize how{
      .axis = axis, .multipliers = std::move(multipliers), .shifts = std::move(shifts), .bias = std::move(bias)};
  if (ratio) how.ratio = FixedPoint{ratio->first, ratio->second};
  if (clamp) how.clamp = {clamp->first, clamp->second};
  return how;
}

Calibration calibration_of(std::string_view preset, bool is_symmetric, bool is_narrow, bool is_reduced) {
  auto rule = choose<Calibration>("calibration", preset,
                                  {{"onnx", calibration::onnx},
                                   {"onnx_static", calibration::onnx_static},
                                   {"tflite", calibration::tflite},
                                   {"armnn", calibration::armnn},
                                   {"pytorch_dynamic", calibration::pytorch_dynamic},
                                   {"pytorch_observer", calibration::pytorch_observer}});
  rule.is_symmetric = is_symmetric;
  rule.is_narrow = is_narrow;
  rule.is_reduced = is_reduced;
  return rule;
}

ScaleAndZeroPoint choose_for_range(float lowest, float highest, std::string_view type, Calibration rule) {
  const Affine chosen = require(choose_quantization(lowest, highest, data_type_named(type), rule));
  return {chosen.scale, chosen.zero_point};
}

// With an axis, these two write the parameters into its arrays, and their own result means nothing.

ScaleAndZeroPoint choose_for_tensor(const AnyConstView& in, std::string_view type, const AlongAxis* along,
                                    Calibration rule, ThreadedContext& context) {
  const DataType codes = data_type_named(type);
  const Quantization chosen = require(along != nullptr ? choose_quantization(in, codes, *along, rule, context.get())
                                                       : choose_quantization(in, codes, rule, context.get()));
  return {chosen.scale, chosen.zero_point};
}

ScaleAndZeroPoint choose_and_quantize(const AnyConstView& in, const AnyView& out, const AlongAxis* along,
                                      Calibration choice, Rounding rule, ThreadedContext& context) {
  const Quantization chosen = require(along != nullptr ? dynamic_quantize(in, out, *along, choice, rule, context.get())
                                                       : dynamic_quantize(in, out, choice, rule, context.get()));
  return {chosen.scale, chosen.zero_point};
}

std::pair<Index, Index> find_codes(std::string_view type, std::string_view relation, float threshold, float scale,
                                   std::int32_t zero_point) {
  const Is is = choose<Is>("relation", relation,
                           {{"below", Is::Below},
                            {"at_most", Is::AtMost},
                            {"equal", Is::Equal},
                            {"at_least", Is::AtLeast},
                            {"above", Is::Above}});
  const CodeRange codes = require(codes_where(data_type_named(type), is, threshold, {scale, zero_point}));
  return {codes.lowest, codes.highest};
}

std::pair<std::int32_t, std::int32_t> multiplier_and_shift(double ratio) {
  const FixedPoint nearest = require(to_fixed_point(ratio));
  return {nearest.multiplier, nearest.shift};
}

}  // namespace

void bind_conversions(nb::module_& module) {
  nb::class_<Rounding>(module, "Rounding").def_static("of", &rounding_of, "preset"_a, "rescaling"_a = nb::none());
  def_conversion(module, "quantize", quantize);
  def_conversion(module, "dequantize", dequantize);
  def_conversion(module, "requantize", requantize);
  def_conversion(module, "cast", cast);

  nb::class_<Requantize>(module, "Requantize")
      .def_static("of", &requantize_of, "ratio"_a.none(), "axis"_a, "multipliers"_a, "shifts"_a, "bias"_a,
                  "clamp"_a.none())
      .def(
          "run",
          [](const Requantize& how, const AnyConstView& in, const AnyView& out, Rounding rule,
             ThreadedContext& context) { require(requantize(in, out, how, rule, context.get())); },
          "source"_a, "out"_a, "rounding"_a, "context"_a, ReleasesGil());
  module.def("to_fixed_point", &multiplier_and_shift, "ratio"_a);
  module.def("codes_where", &find_codes, "type"_a, "relation"_a, "threshold"_a, "scale"_a, "zero_point"_a);

  nb::class_<Calibration>(module, "Calibration")
      .def_static("of", &calibration_of, "preset"_a, "is_symmetric"_a, "is_narrow"_a, "is_reduced"_a);
  nb::class_<AlongAxis>(module, "AlongAxis")
      .def(
          "__init__",
          [](AlongAxis* self, int axis, Index block_size, const DenseArray<float>& scales,
             const DenseArray<std::int32_t>& zero_points) {
            new (self) AlongAxis{axis, block_size, span_of(scales), span_of(zero_points)};
          },
          "axis"_a, "block_size"_a, "scales"_a.noconvert(), "zero_points"_a.noconvert(), nb::keep_alive<1, 4>(),
          nb::keep_alive<1, 5>());
  module.def("choose_for_range", &choose_for_range, "lowest"_a, "highest"_a, "type"_a, "calibration"_a);
  module.def("choose_quantization", &choose_for_tensor, "source"_a, "type"_a, "along"_a.none(), "calibration"_a,
             "context"_a, ReleasesGil());
  module.def("dynamic_quantize", &choose_and_quantize, "source"_a, "out"_a, "along"_a.none(), "calibration"_a,
             "rounding"_a, "context"_a, ReleasesGil());
}

}  // namespace qkern::python
