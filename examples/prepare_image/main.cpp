// An image becomes a model's int8 input: standardize, pad, permute and quantize, fused into one pass.
#include <qkern/pipeline.hpp>

#include "../support/open_device.hpp"
#include "image.hpp"
#include "like.hpp"
#include "npy.hpp"
#include "options.hpp"

#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using qkern::DataType;
using qkern::view;

void require(const qkern::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

/// Of the pixels. The scale is 1, so their real values are 0..255.
qkern::TensorInfo frame_of(const Image& image) {
  return {DataType::QAsymmU8, {1, image.height, image.width, 3}, {.scale = 1}};
}

qkern::Letterbox letterbox_of(const Size& size) { return {.width = size.width, .height = size.height}; }

qkern::Pipeline pipeline_for(const Image& image, const Options& options) {
  const qkern::TensorInfo frame = frame_of(image);
  const Size size = options.letterbox.value_or(Size{frame.shape[2], frame.shape[1]});
  const auto border = [&](qkern::Index extent) { return (options.pad_to - extent % options.pad_to) % options.pad_to; };
  const Size padded{size.width + border(size.width), size.height + border(size.height)};
  if (padded.width > static_cast<qkern::Index>(max_pixels) / padded.height) {
    throw std::runtime_error(std::string(options.letterbox ? "--letterbox with " : "") + "--pad-to makes the image " +
                             std::to_string(padded.width) + "x" + std::to_string(padded.height) +
                             ", and the limit is " + std::to_string(max_pixels) + " pixels");
  }

  qkern::Pipeline pipeline(frame);
  if (options.letterbox) pipeline << letterbox_of(size);
  pipeline << qkern::Standardize{.axis = 3, .mean = options.mean, .stddev = options.stddev}
           << qkern::Pad{.after = {0, border(size.height), border(size.width), 0}} << qkern::Permute{0, 3, 1, 2}
           << qkern::to<DataType::QAsymmS8>({options.scale, options.zero_point});
  return pipeline;
}

/// A plan, with the buffers to run it.
class Preparation {
 public:
  Preparation(const Image& image, const qkern::Result<qkern::Plan>& plan)
      : image_(image),
        plan_((require(plan.status()), *plan)),
        workspace_(plan_.workspace_bytes()),
        codes_(storage_bytes(plan_.output())) {}

  [[nodiscard]] const qkern::Shape& shape() const { return plan_.output().shape; }
  [[nodiscard]] std::span<const qkern::PlannedStage> stages() const { return plan_.stages(); }
  [[nodiscard]] const std::vector<std::int8_t>& codes() const { return codes_; }

  void run() { require(plan_.run(view(image_.pixels, plan_.input()), view(codes_, plan_.output()), workspace_)); }

 private:
  const Image& image_;
  qkern::Plan plan_;
  std::vector<std::byte> workspace_;
  std::vector<std::int8_t> codes_;
};

/// Runs once, and gives the milliseconds that it took.
double timed_run(Preparation& preparation) {
  const auto start = std::chrono::steady_clock::now();
  preparation.run();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// The best time of the runs that start within a quarter of a second.
double best_time(Preparation& preparation) {
  double best = timed_run(preparation);
  for (double spent = best; spent < 250;) {
    const double time = timed_run(preparation);
    best = std::min(best, time);
    spent += time;
  }
  return best;
}

/// Runs the stages one by one in scalar code, and gives the milliseconds that takes. Throws if the bytes differ.
double check_against_reference(const Image& image, const qkern::Pipeline& pipeline, const Preparation& fast) {
  Preparation reference(image, pipeline.plan({.target = qkern::Target::Reference}, qkern::Fusion::Off));
  const double time = best_time(reference);
  if (fast.codes() != reference.codes()) throw std::logic_error("the bytes differ from the reference's");
  return time;
}

void prepare_by_flags(const Options& options) {
  const Image image = options.image ? read_image(*options.image) : generated_image();
  const qkern::Pipeline pipeline = pipeline_for(image, options);
  const OpenedDevice device = options.target == qkern::Target::OpenCl ? open_device() : OpenedDevice{};
  // A letterbox may fall back from the device. A target that is missing altogether is an error.
  const qkern::Context context{options.target, device.backend != nullptr, nullptr, device.backend.get()};
  Preparation fast(image, pipeline.plan(context));
  if (device.backend) fast.run();  // A driver may still compile in the first run.
  const double fast_time = options.check ? best_time(fast) : timed_run(fast);
  const double reference_time = options.check ? check_against_reference(image, pipeline, fast) : 0;
  if (options.out) write_npy(*options.out, "|i1", fast.shape(), std::as_bytes(std::span(fast.codes())));

  std::printf("image   %s, %zux%zu\n", options.image.value_or("generated").c_str(), image.width, image.height);
  if (options.letterbox) {
    const qkern::LetterboxGeometry place = *letterbox_geometry(frame_of(image), letterbox_of(*options.letterbox));
    std::printf("placed  as %" PRId64 "x%" PRId64 ", from column %" PRId64 " and row %" PRId64 "\n", place.width,
                place.height, place.left, place.top);
  }
  std::printf("tensor  1x3x%" PRId64 "x%" PRId64 " QAsymmS8, scale %g, zero point %d\n", fast.shape()[2],
              fast.shape()[3], static_cast<double>(options.scale), options.zero_point);
  std::printf("target  %s%s\n", qkern::name(*qkern::selected_target(context)),
              device.backend ? (", on " + device.name + "; the time includes both copies").c_str() : "");
  for (const qkern::PlannedStage& stage : fast.stages()) {
    if (*stage.fallback_reason == '\0') continue;
    std::printf("        %s runs on %s, not %s: %s\n", stage.name, name(stage.target), name(stage.hint),
                stage.fallback_reason);
  }
  std::printf("time    %.3f ms\n", fast_time);
  if (options.check) {
    std::printf("check   all %zu bytes agree with the reference, which takes %.3f ms, %.0f times as long\n",
                fast.codes().size(), reference_time, reference_time / fast_time);
  }
  if (options.out) std::printf("wrote   %s\n", options.out->c_str());
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::optional<Options> options = parse_options(argc, argv);
    if (options) options->like ? prepare_like_model(*options) : prepare_by_flags(*options);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
