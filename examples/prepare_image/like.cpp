// An image becomes a model's input, as that model's own config says.
#include "like.hpp"

#include <qkern/image_processor.hpp>

#include "image.hpp"
#include "npy.hpp"

#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace {

using qkern::DataType;

template <class T>
T required(qkern::Result<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().message());
  return *std::move(result);
}

template <class Range>
std::string joined(const Range& numbers, const char* separator) {
  std::string text;
  for (const std::int64_t number : numbers) text += (text.empty() ? "" : separator) + std::to_string(number);
  return text;
}

struct Prepared {
  std::vector<std::byte> bytes;
  double milliseconds;
};

Prepared run(const qkern::ProcessorPlan& plan, const qkern::SourceImage& image) {
  std::vector<std::byte> bytes(storage_bytes(plan.output()));
  const auto start = std::chrono::steady_clock::now();
  const qkern::Status status = plan.run(image, qkern::view(bytes, plan.output()));
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  if (!status.ok()) throw std::runtime_error(status.message());
  return {std::move(bytes), time.count()};
}

void print_side_output(const qkern::SideOutput& side) {
  const bool is_mask = side.shape().rank() > 2;
  std::printf("        %s %s%s\n", side.name(), joined(side.shape(), "x").c_str(),
              is_mask ? "" : (": " + joined(side.values(), " ")).c_str());
}

}  // namespace

void prepare_like_model(const Options& options) {
  const qkern::ImageProcessor processor = required(qkern::ImageProcessor::from_pretrained(
      options.like.value_or(""),
      {options.uses_pil ? qkern::ProcessorBackend::Pil : qkern::ProcessorBackend::Torchvision, options.family}));
  const Image image = options.image ? read_image(*options.image, processor.converts_to_rgb()) : generated_image();
  const qkern::SourceImage source =
      qkern::view<DataType::QAsymmU8>(image.pixels, {image.height, image.width, image.channels});
  qkern::ProcessorOutput output;
  if (options.is_quantized) output.to = qkern::to<DataType::QAsymmS8>({options.scale, options.zero_point});

  const qkern::Context context{options.target, false};
  const qkern::ProcessorPlan plan = required(processor.plan(source, output, context));
  const Prepared prepared = run(plan, source);
  if (options.check &&
      run(required(processor.plan(source, output, {qkern::Target::Reference})), source).bytes != prepared.bytes) {
    throw std::logic_error("the bytes differ from the reference's");
  }
  if (options.out) write_npy(*options.out, options.is_quantized ? "|i1" : "<f4", plan.output().shape, prepared.bytes);

  std::printf("image   %s, %zux%zu\n", options.image.value_or("generated").c_str(), image.width, image.height);
  std::printf("like    %s, with the %s back end\n", processor.options().family.c_str(),
              options.uses_pil ? "pil" : "torchvision");
  std::printf("tensor  pixel_values %s %s\n", joined(plan.output().shape, "x").c_str(), name(plan.output().type));
  for (const qkern::SideOutput& side : plan.side_outputs()) print_side_output(side);
  std::printf("target  %s\n", qkern::name(*qkern::selected_target(context)));
  std::printf("time    %.3f ms\n", prepared.milliseconds);
  if (options.check) std::printf("check   all %zu bytes agree with the reference\n", prepared.bytes.size());
  if (options.out) std::printf("wrote   %s\n", options.out->c_str());
}
