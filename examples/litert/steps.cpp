// qkern's steps before and after a model. classify.py calls them with numpy's and LiteRT's own arrays, through DLPack.
#include <qkern/interop/dlpack.hpp>
#include <qkern/pipeline.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace {

using qkern::Index;

/// The largest rectangle at the centre of an NHWC image that has the proportions of the model's input.
qkern::Crop centre_of(const qkern::Shape& image, const qkern::Shape& input) {
  const Index height = std::clamp<Index>(image[2] * input[1] / input[2], 1, image[1]);
  const Index width = std::clamp<Index>(image[1] * input[2] / input[1], 1, image[2]);
  return {.x = (image[2] - width) / 2, .y = (image[1] - height) / 2, .width = width, .height = height};
}

qkern::Status prepare(const qkern::AnyView& pixels, const qkern::AnyView& input, const qkern::Standardize& standardize,
                      qkern::Rounding rule) {
  const qkern::TensorInfo& model = input.info();
  qkern::Pipeline pipeline(pixels.info());
  pipeline << centre_of(pixels.info().shape, model.shape)
           << qkern::Resize{.width = model.shape[2], .height = model.shape[1], .is_channels_last = true} << standardize
           << qkern::To{model.type, model.quantization, rule};
  const qkern::Result<qkern::Plan> plan = pipeline.plan();
  if (!plan.ok()) return plan.status();
  std::vector<std::byte> workspace(plan->workspace_bytes());
  return plan->run(pixels, input, workspace);
}

/// The message, which is empty on success, kept alive for the caller.
const char* outcome(const qkern::Status& status) {
  thread_local qkern::Status last;
  last = status;
  return last.message();
}

}  // namespace

/// As classify.py lays it out.
struct Parameters {
  float scale;
  std::int32_t zero_point;
};

/// Fills the model's input from the pixels. Both are NHWC, and `mean` and `stddev` have a value for each channel.
extern "C" const char* prepare_input(const DLManagedTensor* pixels, const DLManagedTensor* input, Parameters parameters,
                                     const float* mean, const float* stddev, bool reference_kernels) {
  const auto in = qkern::from_dlpack(pixels->dl_tensor, {.scale = 1});
  const auto out = qkern::from_dlpack(input->dl_tensor, {parameters.scale, parameters.zero_point});
  if (!in.ok() || !out.ok()) return outcome(in.ok() ? out.status() : in.status());
  const auto channels = static_cast<std::size_t>(in->info().shape[3]);
  return outcome(prepare(*in, *out, {.axis = 3, .mean = {mean, channels}, .stddev = {stddev, channels}},
                         reference_kernels ? qkern::rounding::tflite_reference : qkern::rounding::xnnpack));
}

/// Turns the model's output into real scores.
extern "C" const char* read_scores(const DLManagedTensor* output, Parameters parameters,
                                   const DLManagedTensor* scores) {
  const auto in = qkern::from_dlpack(output->dl_tensor, {parameters.scale, parameters.zero_point});
  const auto out = qkern::from_dlpack(scores->dl_tensor);
  if (!in.ok() || !out.ok()) return outcome(in.ok() ? out.status() : in.status());
  return outcome(qkern::dequantize(*in, *out));
}
