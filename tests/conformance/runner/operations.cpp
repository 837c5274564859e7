#include "operations.hpp"

#include "conventions.hpp"
#include "operand.hpp"

#include <qkern/qkern.hpp>

#include <list>
#include <span>

namespace conformance {
namespace {

using namespace qkern;

/// Every bit starts wrong, so that an element left unwritten shows.
Tensor inverted(Tensor tensor) {
  for (std::uint8_t& byte : tensor.bytes) byte ^= 0xff;
  return tensor;
}

Rounding rounding_of(const Case& test, Rounding rule) {
  if (test.attributes.contains("saturate")) {
    rule.overflow = test.flag("saturate") ? Overflow::Saturate : Overflow::NotFinite;
  }
  if (test.attributes.contains("round_mode")) {
    using enum ExponentRounding;
    rule.exponent = choose<ExponentRounding>("round_mode", test.text("round_mode"),
                                             {{"up", Up}, {"nearest", Nearest}, {"down", Down}});
  }
  return rule;
}

/// The arguments that the handlers share.
struct Call {
  Call(const Case& the_case, const Context& the_context) : test(the_case), context(the_context) {
    if (test.op == "quantize") {
      y.set_parameters(test, "");
    } else if (test.op == "dequantize" || test.op == "requantize" || test.inputs.contains("scale")) {
      x.set_parameters(test, "");
    }
    if (test.op == "requantize" || test.inputs.contains("out_scale")) y.set_parameters(test, "out_");
  }

  /// An input's values, which live as long as the call.
  std::span<const float> floats(const std::string& name) {
    return arrays.emplace_back(test.input(name).values<float>());
  }
  int channel_axis() const { return choose<int>("layout", test.text("layout"), {{"NCHW", 1}, {"NHWC", -1}}); }

  const Case& test;
  Context context;
  Convention convention = convention_named(test.convention);
  Rounding rule = rounding_of(test, convention.rounding);
  Operand x{test.input("x")};
  Operand y{inverted(test.output("y"))};
  Tensors more_outputs;
  std::list<std::vector<float>> arrays;
};

Status run_quantize(Call& call) { return quantize(call.x.in(), call.y.out(), call.rule, call.context); }

Status run_dequantize(Call& call) { return dequantize(call.x.in(), call.y.out(), call.rule, call.context); }

Status run_requantize(Call& call) { return requantize(call.x.in(), call.y.out(), call.rule, call.context); }

Status run_cast(Call& call) { return cast(call.x.in(), call.y.out(), call.rule, call.context); }

Status run_dynamic_quantize(Call& call) {
  const Result<Quantization> chosen =
      dynamic_quantize(call.x.in(), call.y.out(), calibration_of(call.test), call.rule, call.context);
  if (!chosen.ok()) return chosen.status();
  call.more_outputs = {{"scale", make_tensor("f32", {}, std::vector{chosen->scale})},
                       {"zero_point", make_tensor("i32", {}, std::vector{chosen->zero_point})}};
  return {};
}

Status run_pad(Call& call) {
  using enum PadMode;
  const Case& test = call.test;
  const auto value = test.inputs.contains("value") ? std::optional(test.input("value").scalar()) : std::nullopt;
  const auto mode = choose<PadMode>(
      "mode", test.text("mode"),
      {{"constant", Constant}, {"reflect", Reflect}, {"symmetric", Symmetric}, {"edge", Edge}, {"wrap", Wrap}});
  const Pad borders{test.integers("before"), test.integers("after"), mode, fill_of(call.convention.runtime, value)};
  return pad(call.x.in(), call.y.out(), borders, call.rule, call.context);
}

Status run_transpose(Call& call) {
  return permute(call.x.in(), call.y.out(), Permute(call.test.integers("perm")), call.context);
}

Status run_permute(Call& call) {
  return permute(call.x.in(), call.y.out(), Permute::armnn(call.test.integers("perm")), call.context);
}

Status run_lrn(Call& call) {
  using Region = LocalResponseNorm::Region;
  const Case& test = call.test;
  LocalResponseNorm norm = lrn_of(call.convention.runtime, test.integer("size"), test.real("alpha"), test.real("beta"),
                                  test.real("bias"), call.channel_axis());
  norm.region =
      choose<Region>("region", test.text("region"), {{"across", Region::CrossMap}, {"within", Region::InMap2D}});
  return local_response_norm(call.x.in(), call.y.out(), norm, call.rule, call.context);
}

Status run_l2_norm(Call& call) {
  const int axis = call.test.integer("axis");
  const float epsilon = call.test.real("epsilon");
  if (choose<bool>("p", std::to_string(call.test.integer("p")), {{"1", true}, {"2", false}})) {
    return l1_norm(call.x.in(), call.y.out(), {axis, epsilon}, call.rule, call.context);
  }
  const L2Norm norm = l2_norm_of(call.convention.runtime, axis, epsilon);
  return l2_norm(call.x.in(), call.y.out(), norm, call.rule, call.context);
}

Status run_layer_norm(Call& call) {
  const Case& test = call.test;
  const LayerNorm norm{test.integer("axis"), test.real("epsilon"), call.floats("gamma"), call.floats("beta")};
  if (!test.outputs.contains("mean")) return layer_norm(call.x.in(), call.y.out(), norm, call.rule, call.context);

  auto mean = inverted(test.output("mean")).values<float>();
  auto inverse_stddev = inverted(test.output("inv_std")).values<float>();
  const Status status = layer_norm(call.x.in(), call.y.out(), norm, mean, inverse_stddev, call.rule, call.context);
  call.more_outputs = {{"mean", make_tensor("f32", test.output("mean").shape, mean)},
                       {"inv_std", make_tensor("f32", test.output("inv_std").shape, inverse_stddev)}};
  return status;
}

Status run_rms_norm(Call& call) {
  const RmsNorm norm{call.test.integer("axis"), call.test.real("epsilon"), call.floats("gamma")};
  return rms_norm(call.x.in(), call.y.out(), norm, call.rule, call.context);
}

Status run_instance_norm(Call& call) {
  const InstanceNorm norm{call.channel_axis(), call.test.real("epsilon"), call.floats("gamma"), call.floats("beta")};
  return instance_norm(call.x.in(), call.y.out(), norm, call.rule, call.context);
}

Status run_group_norm(Call& call) {
  const GroupNorm norm{call.test.integer("groups"), call.channel_axis(), call.test.real("epsilon"),
                       call.floats("gamma"), call.floats("beta")};
  return group_norm(call.x.in(), call.y.out(), norm, call.rule, call.context);
}

Status run_batch_norm(Call& call) {
  const BatchNorm norm{call.channel_axis(), call.test.real("epsilon"), call.floats("mean"),
                       call.floats("var"),  call.floats("gamma"),      call.floats("beta")};
  return batch_norm(call.x.in(), call.y.out(), norm, call.rule, call.context);
}

Status run_softmax(Call& call) {
  const Softmax how{call.test.integer("axis"), call.test.real("beta")};
  return softmax(call.x.in(), call.y.out(), how, call.rule, call.context);
}

/// Chooses for each row of `x` both as a channel of a tensor and as a range, which must agree.
Tensors run_choose_quantization(const Case& test, const Context& context) {
  const Tensor& x = test.input("x");
  if (x.shape.size() != 2 || x.shape[1] != 2) throw std::runtime_error("x must have a min and a max in each row");
  const Format& codes = *test.output("zero_point").format;
  const Calibration rule = calibration_of(test);
  const auto ends = x.values<float>();
  std::vector<float> scales(ends.size() / 2);
  std::vector<std::int32_t> zero_points(scales.size(), -1);
  const Result<Quantization> chosen =
      choose_quantization(view<DataType::Float32>(ends, x.shape), codes.type,
                          {.axis = 0, .scales = scales, .zero_points = zero_points}, rule, context);
  if (!chosen.ok()) throw std::runtime_error(chosen.status().message());

  for (std::size_t i = 0; i < scales.size(); ++i) {
    const Result<Affine> alone = choose_quantization(ends[2 * i], ends[2 * i + 1], codes.type, rule);
    if (!alone.ok()) throw std::runtime_error(alone.status().message());
    if (*alone != Affine{scales[i], zero_points[i], chosen->scale_type, chosen->is_narrow}) {
      throw std::runtime_error("row " + std::to_string(i) + " gets other parameters as a range than as a channel");
    }
  }
  return {{"scale", make_tensor("f32", {x.shape[0]}, scales)}, {"zero_point", make_codes(codes, zero_points)}};
}

}  // namespace

Tensors run(const Case& test, const Context& context) {
  if (test.op == "choose_quantization") return run_choose_quantization(test, context);  // It alone has no `y`.
  const auto handler = choose<Status (*)(Call&)>("op", test.op,
                                                 {
                                                     {"quantize", run_quantize},
                                                     {"dequantize", run_dequantize},
                                                     {"requantize", run_requantize},
                                                     {"cast", run_cast},
                                                     {"dynamic_quantize", run_dynamic_quantize},
                                                     {"pad", run_pad},
                                                     {"transpose", run_transpose},
                                                     {"permute", run_permute},
                                                     {"lrn", run_lrn},
                                                     {"l2_norm", run_l2_norm},
                                                     {"layer_norm", run_layer_norm},
                                                     {"rms_norm", run_rms_norm},
                                                     {"instance_norm", run_instance_norm},
                                                     {"group_norm", run_group_norm},
                                                     {"batch_norm", run_batch_norm},
                                                     {"softmax", run_softmax},
                                                 });
  Call call(test, context);
  if (const Status status = handler(call); !status.ok()) throw std::runtime_error(status.message());
  call.more_outputs.emplace("y", call.y.tensor());
  return call.more_outputs;
}

std::vector<Target> available_targets() {
  std::vector<Target> targets;
  for (const Target target : all_targets) {
    if (is_available(target)) targets.push_back(target);
  }
  return targets;
}

}  // namespace conformance
