// Adds ImageProcessor, which makes a model's input from the model's own config. It needs nlohmann_json and exceptions.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/processor/files.hpp>
#include <qkern/processor/planner.hpp>

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace qkern::inline QKERN_ISA {

/// How to read a config.
struct ProcessorOptions {
  ProcessorBackend backend = ProcessorBackend::Torchvision;  ///< Whose bits to give.
  std::string family{};          ///< Such as "ViT". It replaces the one that the config names, if that names any.
  std::string overrides = "{}";  ///< A JSON object of settings that replace the config's, as `{"size": 384}`.
};

/// The preprocessing of a vision model, with the very bits that transformers gives. It never changes, so threads can
/// share it.
class ImageProcessor {
 public:
  /// Reads a model's folder, or a `preprocessor_config.json`, a `processor_config.json` or timm's `config.json`.
  static Result<ImageProcessor> from_pretrained(const std::filesystem::path& path,
                                                const ProcessorOptions& options = {}) {
    return detail::processor::result_of([&] {
      const std::filesystem::path file = detail::processor::config_at(path);
      return ImageProcessor(detail::processor::text_of(file), file, options);
    });
  }

  /// Reads the text of such a file.
  static Result<ImageProcessor> from_json(std::string_view text, const ProcessorOptions& options = {}) {
    return detail::processor::result_of([&] { return ImageProcessor(std::string(text), {}, options); });
  }

  /// Plans for a batch of images. It reads their sizes, and none of their pixels.
  Result<ProcessorPlan> plan(std::span<const SourceImage> images, const ProcessorOutput& output = {},
                             const Context& context = {}) const {
    return detail::processor::result_of(
        [&] { return detail::processor::Planner(recipe_, options_.backend, output, context).plan(images); });
  }

  /// Plans for one image. The output still starts with the batch's axis.
  Result<ProcessorPlan> plan(const SourceImage& image, const ProcessorOutput& output = {},
                             const Context& context = {}) const {
    return plan(std::span(&image, 1), output, context);
  }

  /// The text of its config. With `options()`, `from_json` makes the same processor of it.
  [[nodiscard]] const std::string& json() const noexcept { return json_; }
  /// The options that it was given, with the family filled in.
  [[nodiscard]] const ProcessorOptions& options() const noexcept { return options_; }
  /// Whether the config asks for every image to be made RGB.
  [[nodiscard]] bool converts_to_rgb() const noexcept { return recipe_.converts_to_rgb; }

 private:
  /// `file` is empty if the text came from none.
  ImageProcessor(std::string text, const std::filesystem::path& file, ProcessorOptions options)
      : json_(std::move(text)), options_(std::move(options)) {
    using namespace detail::processor;
    if (options_.backend > ProcessorBackend::Pil) throw Refusal("backend is not a ProcessorBackend");
    const Json saved = parse_object(json_, file.empty() ? "the config" : file.string());
    const Family* family = options_.family.empty() ? family_in(saved) : &family_named(options_.family);
    if (family == nullptr && !file.empty()) family = family_beside(file);
    if (family == nullptr) {
      throw Refusal(
          "the config has no image_processor_type; put the model's config.json beside it, or name the family");
    }
    options_.family = family->name;

    const Json overrides = parse_object(options_.overrides, "overrides");
    const Json defaults = family->defaults();
    Config config(overrides, *settings_in(saved), defaults);
    recipe_ = family->read(config, options_.backend);
    config.refuse_unread_overrides();
  }

  std::string json_;
  ProcessorOptions options_;
  detail::processor::Recipe recipe_{};
};

}  // namespace qkern::inline QKERN_ISA

#include <qkern/core/restore_macros.inl>
