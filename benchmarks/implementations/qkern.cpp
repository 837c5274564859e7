#include <qkern/pipeline.hpp>

#include "implementation.hpp"

#include <memory>
#include <numeric>
#include <span>
#include <stdexcept>
#include <variant>
#include <vector>

namespace qkern::bench {
namespace {

struct Call {
  AnyConstView in;
  AnyView out;
  Context context;
  Fusion fusion;

  template <class Kernel>
  [[nodiscard]] Run checked(const Kernel& kernel) const {
    return [call = *this, kernel] {
      const Status status = kernel(call.in, call.out, call.context);
      if (!status.ok()) throw std::runtime_error(status.message());
    };
  }

  [[nodiscard]] Run planned(const Pipeline& pipeline) const {
    return planned(pipeline,
                   [](const Plan& plan, auto& x, auto& y, auto workspace) { return plan.run(x, y, workspace); });
  }

  template <class RunPlan>
  [[nodiscard]] Run planned(const Pipeline& pipeline, const RunPlan& run) const {
    const Result<Plan> plan = pipeline.plan(context, fusion);
    if (!plan.ok()) throw std::runtime_error(plan.status().message());
    const auto workspace = std::make_shared<Buffer>(plan->workspace_bytes());
    return checked([plan, workspace, run](auto& x, auto& y, auto&) { return run(*plan, x, y, workspace->bytes()); });
  }

  Run operator()(const Convert& how) const {
    const Rounding rule = how.rounding;
    const bool from_codes = detail::facts_for(in.info().type).quantized;
    const bool to_codes = detail::facts_for(out.info().type).quantized;
    if (from_codes && to_codes) return checked([rule](auto& x, auto& y, auto& c) { return requantize(x, y, rule, c); });
    if (to_codes) return checked([rule](auto& x, auto& y, auto& c) { return quantize(x, y, rule, c); });
    if (from_codes) return checked([](auto& x, auto& y, auto& c) { return dequantize(x, y, c); });
    return checked([](auto& x, auto& y, auto& c) { return cast(x, y, c); });
  }
  Run operator()(const Permute& how) const {
    return checked([how](auto& x, auto& y, auto& c) { return permute(x, y, how, c); });
  }
  Run operator()(const Pad& how) const {
    return checked([how](auto& x, auto& y, auto& c) { return pad(x, y, how, c); });
  }
  Run operator()(const LocalResponseNorm& how) const {
    return checked([how](auto& x, auto& y, auto& c) { return local_response_norm(x, y, how, c); });
  }
  Run operator()(const LayerNorm& how) const {
    return checked([how](auto& x, auto& y, auto& c) { return layer_norm(x, y, how, c); });
  }
  Run operator()(const RmsNorm& how) const {
    return checked([how](auto& x, auto& y, auto& c) { return rms_norm(x, y, how, c); });
  }
  Run operator()(const L2Norm& how) const {
    return checked([how](auto& x, auto& y, auto& c) { return l2_norm(x, y, how, c); });
  }
  Run operator()(const InstanceNorm& how) const {
    return checked([how](auto& x, auto& y, auto& c) { return instance_norm(x, y, how, c); });
  }
  Run operator()(const Softmax& how) const {
    return checked([how](auto& x, auto& y, auto& c) { return softmax(x, y, how, c); });
  }
  Run operator()(const DynamicQuantize& how) const {
    const Calibration choice = how.calibration;
    if (how.block_size == 0) {
      return checked([choice](auto& x, auto& y, auto& c) {
        return Status(dynamic_quantize(x, y, choice, rounding::onnx, c).status());
      });
    }
    AlongAxis along{.axis = -1, .block_size = how.block_size};
    const std::size_t count = parameter_count(in.info().shape, along);
    const auto scales = std::make_shared<std::vector<float>>(count);
    const auto zero_points = std::make_shared<std::vector<std::int32_t>>(choice.is_symmetric ? 0 : count);
    along.scales = *scales;
    along.zero_points = *zero_points;
    return checked([choice, along, scales, zero_points](auto& x, auto& y, auto& c) {
      return Status(dynamic_quantize(x, y, along, choice, rounding::onnx, c).status());
    });
  }

  Run operator()(const TensorJob& job) const {
    Pipeline pipeline(in.info());
    std::vector<float> means(static_cast<std::size_t>(in.info().shape[in.info().shape.rank() - 1]));
    std::iota(means.begin(), means.end(), 1.0f);
    if (job.standardizes) pipeline << Standardize{.axis = -1, .mean = means, .stddev = means};
    if (job.pad.before.rank() > 0) pipeline << job.pad;
    pipeline << To{out.info().type, out.info().quantization};
    if (job.order.rank() > 0) pipeline << Permute(job.order);
    return planned(pipeline);
  }
  Run operator()(const CameraJob& job) const {
    const Shape& shape = out.info().shape;
    const auto channels = static_cast<std::size_t>(shape[0]);
    Pipeline pipeline(in.info());
    if (job.letterboxes) pipeline << Letterbox{.width = shape[2], .height = shape[1]};
    if (job.letterboxes && channels == 3) pipeline << SelectChannels{2, 1, 0};
    pipeline << Standardize{2, std::span(CameraJob::mean).first(channels),
                            std::span(CameraJob::stddev).first(channels)};
    if (!job.letterboxes) pipeline << Pad{.after = {shape[1] - in.info().shape[0], 0, 0}};
    pipeline << Permute{2, 0, 1};
    if (out.info().type == DataType::QAsymmS8) pipeline << to<DataType::QAsymmS8>(out.info().quantization);
    if (out.info().type == DataType::QAsymmU8) pipeline << to<DataType::QAsymmU8>(out.info().quantization);
    return planned(pipeline);
  }

  Run operator()(const ResizeJob& job) const {
    const Resize how = job.resize(in.info().shape);
    if (job.crop == 0) return checked([how](auto& x, auto& y, auto& c) { return resize(x, y, how, c); });
    return planned(Pipeline(in.info()) << how << CenterCrop{out.info().shape[1], out.info().shape[0]});
  }
  Run operator()(const ConvertFrame& job) const {
    return checked([job](auto& x, auto& y, auto& c) { return yuv_to_rgb(x, y, {job.format}, c); });
  }
  Run operator()(const TurnJob& /*job*/) const {
    return checked([](auto& x, auto& y, auto& c) { return orient(x, y, {.quarter_turns = 1}, c); });
  }
  Run operator()(const WarpJob& /*job*/) const {
    const Index side = out.info().shape[0];
    const Warp how{side, side, WarpJob::map(in.info().shape, side)};
    return checked([how](auto& x, auto& y, auto& c) { return warp(x, y, how, c); });
  }
  Run operator()(const PhoneJob& /*job*/) const {
    const YuvFrame frame = frame_in(YuvFormat::I420);
    const Index side = out.info().shape[1];
    Pipeline pipeline(frame.info());
    pipeline << YuvToRgb{} << Orient{.quarter_turns = 1} << Letterbox{side, side} << standardize_rgb()
             << Permute{2, 0, 1} << to<DataType::QAsymmS8>(out.info().quantization);
    return planned(pipeline,
                   [frame](const Plan& plan, auto&, auto& y, auto workspace) { return plan.run(frame, y, workspace); });
  }
  Run operator()(const RegionsJob& /*job*/) const {
    const YuvFrame frame = frame_in(YuvFormat::NV12);
    const Index side = out.info().shape[1];
    Pipeline pipeline(frame.info());
    pipeline << YuvToRgb{} << Regions{RegionsJob::count, side, side, Interpolation::Bilinear, resampling::opencv}
             << standardize_rgb() << to<DataType::QAsymmS8>(out.info().quantization);
    return planned(pipeline,
                   [frame, runs = std::make_shared<int>()](const Plan& plan, auto& x, auto& y, auto workspace) {
                     return plan.run(frame, RegionsJob::boxes(x.info().shape, (*runs)++), y, workspace);
                   });
  }

  [[nodiscard]] YuvFrame frame_in(YuvFormat format) const {
    return YuvFrame::of_buffer(format, in.buffer(), in.info().shape[1], in.info().shape[0] / 3 * 2);
  }
  static Standardize standardize_rgb() {
    return {-1, std::span(CameraJob::mean).first(3), std::span(CameraJob::stddev).first(3)};
  }
};

Run prepare_call(const Problem& problem, Target target, Fusion fusion, Executor* executor = nullptr) {
  const Fusion fuses = target == Target::Reference ? Fusion::Off : fusion;  // So that it shares no fused code.
  const Context context{.target = target, .allow_fallback = false, .executor = executor};
  return std::visit(Call{problem.in_view(), problem.out_view(), context, fuses}, problem.operation());
}

Run prepare_reference(const Problem& problem) { return prepare_call(problem, Target::Reference, Fusion::Off); }

bool has_stages(const Operation& operation, const TensorInfo& /*in*/, const TensorInfo& /*out*/) {
  return is_one_of<CameraJob, TensorJob, PhoneJob, RegionsJob>(operation);
}

const Implementation fastest("qkern", Check::Exact, Implementation::anything, prepare_qkern);
const Implementation unfused("unfused", Check::Exact, has_stages, prepare_unfused);

}  // namespace

const Implementation reference("reference", Check::Exact, Implementation::anything, prepare_reference);

Run prepare_qkern(const Problem& problem) { return prepare_call(problem, problem.target(), Fusion::On); }

Run prepare_unfused(const Problem& problem) { return prepare_call(problem, problem.target(), Fusion::Off); }

Run prepare_threaded(const Problem& problem, Executor& executor) {
  return prepare_call(problem, problem.target(), Fusion::On, &executor);
}

const char* target_name(Target target) {
  const Result<Target> selected = selected_target({.target = target, .allow_fallback = false});
  if (!selected.ok()) throw std::runtime_error(selected.status().message());
  return name(*selected);
}

}  // namespace qkern::bench
