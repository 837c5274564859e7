// The families, with the defaults that their classes have in transformers, and how a config names one.
#pragma once

#include <qkern/processor/families/classifiers.hpp>
#include <qkern/processor/families/detr.hpp>
#include <qkern/processor/families/gemma3.hpp>
#include <qkern/processor/families/idefics3.hpp>
#include <qkern/processor/families/pixtral.hpp>
#include <qkern/processor/families/qwen2_vl.hpp>
#include <qkern/processor/families/sam.hpp>
#include <qkern/processor/families/timm.hpp>

#include <array>
#include <string>
#include <string_view>

namespace qkern::inline QKERN_ISA::detail::processor {

struct Family {
  std::string_view name;         // That of its class, without "ImageProcessor".
  std::string_view model_types;  // The models that use it, for a config that names no class.
  Recipe (*read)(Config&, ProcessorBackend);
  std::string_view statistics;  // These two are members of a JSON object.
  std::string_view settings;

  [[nodiscard]] Json defaults() const {
    constexpr std::string_view common = R"({"do_resize": true, "do_rescale": true, "do_normalize": true,
        "rescale_factor": 0.00392156862745098, "default_to_square": true, )";
    return Json::parse(std::string(common).append(statistics).append(", ").append(settings).append("}"));
  }
};

inline constexpr std::string_view half_statistics = R"("image_mean": [0.5, 0.5, 0.5], "image_std": [0.5, 0.5, 0.5])";
inline constexpr std::string_view imagenet_statistics =
    R"("image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225])";
inline constexpr std::string_view clip_statistics =
    R"("image_mean": [0.48145466, 0.4578275, 0.40821073], "image_std": [0.26862954, 0.26130258, 0.27577711])";

inline constexpr std::string_view clip_settings = R"("resample": 3, "size": {"shortest_edge": 224},
    "default_to_square": false, "do_center_crop": true, "crop_size": 224, "do_convert_rgb": true)";
inline constexpr std::string_view idefics3_settings = R"("resample": 1, "size": {"longest_edge": 1456},
    "max_image_size": {"longest_edge": 364}, "do_image_splitting": true, "do_pad": true, "do_convert_rgb": true)";

inline constexpr std::array<Family, 16> families{{
    {"ViT", "vit clipseg dinat ijepa swiftformer swin swinv2 trocr vit_mae vit_msn", read_vit, half_statistics,
     R"("resample": 2, "size": [224, 224])"},
    {"DeiT", "deit", read_vit, half_statistics,
     R"("resample": 3, "size": [256, 256], "do_center_crop": true, "crop_size": 224)"},
    {"CLIP", "clip aimv2 altclip florence2 git groupvit kosmos-2 xclip", read_clip, clip_statistics, clip_settings},
    {"Siglip", "siglip paligemma", read_vit, half_statistics,
     R"("resample": 3, "size": [224, 224], "default_to_square": false, "do_convert_rgb": true)"},
    {"Bit", "bit dinov2 focalnet hiera", read_vit, clip_statistics, clip_settings},
    {"ConvNext", "convnext convnextv2 cvt regnet resnet", read_convnext, half_statistics,
     R"("resample": 3, "size": {"shortest_edge": 384}, "default_to_square": false, "crop_pct": 0.875)"},
    {"MobileNetV2", "mobilenet_v2", read_mobilenet_v2, half_statistics,
     R"("resample": 2, "size": {"shortest_edge": 256}, "default_to_square": false, "do_center_crop": true,
        "crop_size": 224)"},
    {"Detr", "detr table-transformer", read_detr, imagenet_statistics,
     R"("resample": 2, "size": {"shortest_edge": 800, "longest_edge": 1333}, "max_size": 1333,
        "pad_and_return_pixel_mask": true)"},
    {"RTDetr", "rt_detr", read_rt_detr, imagenet_statistics,
     R"("resample": 2, "size": [640, 640], "default_to_square": false, "do_normalize": false)"},
    {"Sam", "sam sam_hq", read_sam, imagenet_statistics,
     R"("resample": 2, "size": {"longest_edge": 1024}, "do_pad": true, "pad_size": 1024, "do_convert_rgb": true)"},
    {"Gemma3", "gemma3 shieldgemma2", read_gemma3, half_statistics,
     R"("resample": 2, "size": [224, 224], "do_convert_rgb": true)"},
    {"Qwen2VL", "qwen2_vl qwen2_5_vl qwen3_vl", read_qwen2_vl, clip_statistics,
     R"("resample": 3, "size": {"shortest_edge": 3136, "longest_edge": 1003520}, "patch_size": 14, "merge_size": 2,
        "temporal_patch_size": 2, "do_convert_rgb": true)"},
    {"Idefics3", "idefics3", read_idefics3, half_statistics, idefics3_settings},
    {"SmolVLM", "smolvlm", read_idefics3, half_statistics, idefics3_settings},
    {"Pixtral", "pixtral mistral3", read_pixtral, clip_statistics,
     R"("resample": 3, "size": {"longest_edge": 1024}, "patch_size": 16, "do_pad": true, "do_convert_rgb": true)"},
    {"TimmWrapper", "timm_wrapper", read_timm, R"("mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225])",
     R"("input_size": [3, 224, 224], "interpolation": "bicubic", "crop_pct": 0.875, "crop_mode": "center")"},
}};

/// The family of a name such as "CLIP", "CLIPImageProcessorFast" or "CLIPFeatureExtractor".
inline const Family& family_named(const Json& name) {
  std::string listed;
  for (const Family& family : families) {
    for (const char* ending : {"", "ImageProcessor", "ImageProcessorFast", "ImageProcessorPil", "FeatureExtractor"}) {
      if (name == std::string(family.name) + ending) return family;
    }
    if (family.name == "Qwen2VL" && name == "Qwen2_5_VLImageProcessor") return family;  // That model's first files.
    listed.append(listed.empty() ? "" : ", ").append(family.name);
  }
  throw Refusal("the family " + shown(name) + " is not one of " + listed);
}

inline const Family& family_of_model(const Json& model_type) {
  const auto spaced = [](std::string_view words) { return std::string(" ").append(words).append(" "); };
  for (const Family& family : families) {
    if (model_type.is_string() &&
        spaced(family.model_types).find(spaced(model_type.get<std::string>())) != std::string::npos) {
      return family;
    }
  }
  throw Refusal("the config has no image_processor_type, and no family is known for the model_type " +
                shown(model_type));
}

/// The object with the settings. A `processor_config.json` and timm's `config.json` have it within theirs.
inline const Json* settings_in(const Json& file) {
  for (const char* key : {"image_processor", "pretrained_cfg"}) {
    const Json* const nested = member(file, key);
    if (nested != nullptr && !nested->is_object()) throw Refusal(std::string(key) + " must be an object");
    if (nested != nullptr) return nested;
  }
  return &file;
}

/// Null if the file names none.
inline const Family* family_in(const Json& file) {
  const Json& settings = *settings_in(file);
  for (const char* key : {"image_processor_type", "feature_extractor_type"}) {
    if (const Json* const name = member(settings, key)) return &family_named(*name);
  }
  const bool is_timm =
      file.contains("pretrained_cfg") || (file.contains("architecture") && file.contains("input_size"));
  return is_timm ? &family_named("TimmWrapper") : nullptr;
}

}  // namespace qkern::inline QKERN_ISA::detail::processor
