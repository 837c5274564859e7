// Puts the stages that all families share around a family's own, and plans each portion.
#pragma once

#include <qkern/kernels/on_white/on_white.hpp>
#include <qkern/processor/plan.hpp>
#include <qkern/processor/steps.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA {

/// The form that `pixel_values` takes. The default is that of transformers.
struct ProcessorOutput {
  /// The type, of 8 bits or more, and for codes one scale and zero point. The f32 values are converted to it.
  To to = qkern::to<DataType::Float32>();
  /// Whether the channel axis comes last. For Qwen2-VL, it then comes last within each patch.
  bool is_channels_last = false;
  /// For Idefics3, how many of the images each sample has. By default they are one sample.
  Values<Index> sample_sizes{};
};

}  // namespace qkern::inline QKERN_ISA

namespace qkern::inline QKERN_ISA::detail::processor {

class Planner {
 public:
  /// It borrows its arguments.
  Planner(const Recipe& recipe, ProcessorBackend backend, const ProcessorOutput& output, const Context& context)
      : recipe_(recipe), backend_(backend), output_(output), context_(context) {}

  [[nodiscard]] ProcessorPlan plan(std::span<const SourceImage> images) const {
    refuse_unless_plain(output_.to);
    ProcessorPlan plan;
    Request request{{}, sample_sizes(std::ssize(images)), 0, output_.is_channels_last};
    for (const SourceImage& image : images) {
      const TensorInfo pixels = checked_pixels(image.pixels().info());
      plan.expected_.push_back({pixels, image.frame() != nullptr, image.is_array(), image.matrix(), image.orient()});
      const Index channels =
          output_channels(request.images.emplace_back(upright(image, pixels, request.images.size())));
      if (std::min(channels, request.channels) > 1 && channels != request.channels) {
        throw Refusal("RGB and RGBA images do not stack, and the config does not convert them");
      }
      request.channels = std::max(channels, request.channels);
    }

    const Batch batch = recipe_.arrange(request);
    refuse_if_huge(batch.shape, std::ssize(images));
    const std::vector<float> table = level_table(request.channels);
    for (const Portion& portion : batch.portions) {
      add(plan, portion.image(), finished(portion, request.channels, table), portion.destination);
    }
    for (const Destination& destination : batch.blanks) {
      const Shape& shape = destination.shape;
      Pipeline zeros({DataType::Float32, {1, 1, 1, 1}});
      zeros << Pad{.after = {shape[0] - 1, shape[1] - 1, shape[2] - 1, shape[3] - 1}} << output_.to;
      add(plan, images.size(), zeros, destination);
    }
    plan.output_ = {output_.to.type, batch.shape, plan.parts_.front().plan.output().quantization};
    plan.side_outputs_ = batch.side_outputs;
    return plan;
  }

 private:
  static void refuse_unless_plain(const To& to) {
    if (to.quantization.has_axis) throw Refusal("the output must have one scale, and not one for each index");
    if (to.type >= DataType::User0) return;  // Planning the stage refuses it.
    const TypeFacts& type = facts_for(to.type);
    if (type.is_packed()) throw Refusal("the output's type must have 8 bits or more");
    if (type.is_block()) throw Refusal("the output's type must not be a block type");
    if (type.quantized && !is_given(to.quantization)) throw Refusal("the output's codes need a scale");
  }

  static TensorInfo checked_pixels(const TensorInfo& info) {
    const Shape& shape = info.shape;
    Checks check("an image");
    if (info.type != DataType::QAsymmU8) {
      check.refuse({"the type must be QAsymmU8, as a decoder gives it"});
    } else if (shape.rank() != 3 || std::min(shape[0], shape[1]) < 1 ||
               std::max(shape[0], shape[1]) > max_image_extent || (shape[2] != 1 && shape[2] != 3 && shape[2] != 4)) {
      check.refuse({"the shape must be [H, W, C], with pixels of 1, 3 or 4 channels, but is ", shape});
    }
    if (!check.status().ok()) throw Refusal(check.status().message());
    return {info.type, shape, {.scale = 1}, info.strides};
  }

  [[nodiscard]] std::vector<Index> sample_sizes(Index images) const {
    if (images == 0) throw Refusal("there are no images");
    if (output_.sample_sizes.empty()) return {images};
    Index left = images;
    for (const Index size : output_.sample_sizes) left = size < 0 || size > left ? -1 : left - size;
    if (left != 0) throw Refusal("sample_sizes must add up to the " + std::to_string(images) + " images");
    return {output_.sample_sizes.begin(), output_.sample_sizes.end()};
  }

  /// Grey stays one channel for now, since it is resized faster so.
  [[nodiscard]] Portion upright(const SourceImage& image, const TensorInfo& pixels, std::size_t index) const {
    Portion portion(index, pixels);
    if (image.frame() != nullptr) portion << YuvToRgb{.matrix = image.matrix()};
    if (image.orient().quarter_turns != 0 || image.orient().mirror) portion << image.orient();
    if (portion.channels() == 4 && recipe_.converts_to_rgb)
      portion << OnWhite{image.is_array() && backend_ == ProcessorBackend::Torchvision};
    return portion;
  }

  [[nodiscard]] Index output_channels(const Portion& image) const {
    const Index wanted = recipe_.normalization.channels();
    const Index channels = image.channels() > 1 ? image.channels() : recipe_.converts_to_rgb ? 3 : wanted;
    if (wanted == 1 || wanted == channels) return channels;
    throw Refusal("an image has " + std::to_string(channels) + " channels, but the config has statistics for " +
                  std::to_string(wanted) + (wanted == 3 ? "; give it as RGB" : ""));
  }

  static void refuse_if_huge(const Shape& shape, Index images) {
    constexpr Index most_elements = 4 * most_pixels;
    double elements = 1;
    for (const Index extent : shape) elements *= as_real(extent);
    if (elements <= as_real(most_elements) * as_real(images)) return;
    throw Refusal("pixel_values would have over " + std::to_string(most_elements) + " elements for each image");
  }

  /// It is empty where no table is needed.
  [[nodiscard]] std::vector<float> level_table(Index channels) const {
    std::vector<float> table;
    if (recipe_.normalization.standardizes_levels()) return table;
    for (Index c = 0; c < channels; ++c) {
      for (int level = 0; level < 256; ++level) table.push_back(recipe_.normalization.value_of(level, c));
    }
    return table;
  }

  [[nodiscard]] Pipeline finished(Portion portion, Index channels, std::span<const float> table) const {
    portion.spread_grey(channels);
    Pipeline pipeline = portion.pipeline();
    table.empty() ? pipeline << recipe_.normalization.standardization() : pipeline << LookUpLevels{table};
    if (portion.repeats > 1) pipeline << repeated_channels(channels, portion.repeats);
    if (portion.border != Size{}) pipeline << Pad{.after = {portion.border.height, portion.border.width, 0}};
    pipeline << output_.to;
    if (portion.destination.shape.rank() > 3) pipeline << Reshape{portion.destination.shape};
    return pipeline;
  }

  void add(ProcessorPlan& plan, std::size_t image, const Pipeline& pipeline, const Destination& destination) const {
    plan.parts_.push_back({image, required(pipeline.plan(context_, Fusion::Always)), destination});
    plan.workspace_bytes_ = std::max(plan.workspace_bytes_, plan.parts_.back().plan.workspace_bytes());
  }

  const Recipe& recipe_;
  ProcessorBackend backend_;
  const ProcessorOutput& output_;
  const Context& context_;
};

}  // namespace qkern::inline QKERN_ISA::detail::processor
