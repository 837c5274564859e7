// What a user of each runtime passes to qkern.
#pragma once

#include "case.hpp"

#include <qkern/qkern.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace conformance {

enum class Runtime : std::uint8_t { Onnx, ArmNn, PyTorch, TfliteReference, TfliteDefault };

struct Convention {
  Runtime runtime;
  qkern::Rounding rounding;
  qkern::Calibration calibration;
};

inline Convention convention_named(const std::string& name) {
  using namespace qkern;
  return choose<Convention>(
      "convention", name,
      {
          {"onnx", {Runtime::Onnx, rounding::onnx, calibration::onnx}},
          {"onnx_static", {Runtime::Onnx, rounding::onnx, calibration::onnx_static}},
          {"armnn", {Runtime::ArmNn, rounding::armnn, calibration::armnn}},
          {"torch", {Runtime::PyTorch, rounding::pytorch, calibration::pytorch_dynamic}},
          {"torch_observer", {Runtime::PyTorch, rounding::pytorch, calibration::pytorch_observer}},
          {"torch_observer_symmetric",
           {Runtime::PyTorch, rounding::pytorch, calibration::pytorch_observer.symmetric()}},
          {"tflite_reference", {Runtime::TfliteReference, rounding::tflite_reference, calibration::tflite}},
          {"xnnpack", {Runtime::TfliteDefault, rounding::xnnpack, calibration::tflite}},
      });
}

/// The calibration of the case's convention, with the modifiers that its attributes ask for.
inline qkern::Calibration calibration_of(const Case& test) {
  const auto asks_for = [&](const std::string& name) { return test.attributes.contains(name) && test.flag(name); };
  qkern::Calibration rule = convention_named(test.convention).calibration;
  if (asks_for("symmetric")) rule = rule.symmetric();
  if (asks_for("narrow")) rule = rule.narrow();
  return asks_for("reduce_range") ? rule.reduce_range() : rule;
}

/// The border of a constant pad, given its `value` if it has one.
inline qkern::Fill fill_of(Runtime runtime, std::optional<double> value) {
  const bool defaults_to_code_0 = runtime == Runtime::Onnx || runtime == Runtime::ArmNn;
  if (!value) return defaults_to_code_0 ? qkern::Fill::stored(0) : qkern::Fill::real(0);
  return runtime == Runtime::PyTorch ? qkern::Fill::real(*value) : qkern::Fill::stored(*value);
}

inline qkern::LocalResponseNorm lrn_of(Runtime runtime, int size, float alpha, float beta, float bias, int axis) {
  using Norm = qkern::LocalResponseNorm;
  if (runtime == Runtime::Onnx) return Norm::onnx(size, alpha, beta, bias, axis);
  if (runtime == Runtime::ArmNn) return Norm::armnn(size, alpha, beta, bias, axis);
  if (runtime == Runtime::PyTorch) return Norm::pytorch(size, alpha, beta, bias, axis);

  Norm norm = Norm::tensorflow(size / 2, alpha, beta, bias, axis);
  if (size % 2 == 0 && runtime == Runtime::TfliteReference) {  // Its window ends one short of the radius.
    norm.even_window = Norm::EvenWindow::LongerBefore;
  }
  norm.size = size;
  return norm;
}

inline qkern::L2Norm l2_norm_of(Runtime runtime, int axis, float epsilon) {
  if (runtime == Runtime::Onnx) return {.axis = axis, .epsilon = epsilon};
  if (runtime == Runtime::ArmNn) return qkern::L2Norm::armnn(axis, epsilon);
  return runtime == Runtime::PyTorch ? qkern::L2Norm::pytorch(axis, epsilon) : qkern::L2Norm::tflite(axis, epsilon);
}

}  // namespace conformance
