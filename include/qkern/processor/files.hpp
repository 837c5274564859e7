// Finds a config among a model's files.
#pragma once

#include <qkern/processor/families.hpp>

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>

namespace qkern::inline QKERN_ISA::detail::processor {

/// Up to a byte more than a config may have.
inline std::string text_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Refusal("cannot read " + path.string() + ": " + std::generic_category().message(errno));
  std::string text;
  std::string block(4096, '\0');
  while (file && text.size() <= most_config_bytes) {
    file.read(block.data(), std::ssize(block));
    text.append(block, 0, static_cast<std::size_t>(file.gcount()));
  }
  if (file.bad()) throw Refusal("cannot read " + path.string());
  return text;
}

inline Json object_in(const std::filesystem::path& path) { return parse_object(text_of(path), path.string()); }

inline bool is_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

/// The path itself, or in a folder the file that transformers would read.
inline std::filesystem::path config_at(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::is_directory(path, ignored)) return path;
  std::filesystem::path nesting = path / "processor_config.json";
  if (is_file(nesting) && object_in(nesting).contains("image_processor")) return nesting;
  if (is_file(path / "preprocessor_config.json")) return path / "preprocessor_config.json";
  std::filesystem::path model = path / "config.json";
  if (is_file(model) && family_in(object_in(model)) == &family_named("TimmWrapper")) return model;
  throw Refusal("there is no preprocessor_config.json, nor a config.json of timm's, in " + path.string());
}

/// The family that the model's own `config.json` implies, if that lies beside a config. Otherwise null.
inline const Family* family_beside(const std::filesystem::path& config) {
  const std::filesystem::path path = config.parent_path() / "config.json";
  if (!is_file(path)) return nullptr;
  if (std::error_code ignored; std::filesystem::equivalent(path, config, ignored)) {
    throw Refusal(config.string() + " describes a model, and not its input; give its preprocessor_config.json");
  }
  const Json model = object_in(path);
  if (const Json* const name = member(model, "image_processor_type")) return &family_named(*name);
  const Json* const model_type = member(model, "model_type");
  return model_type != nullptr ? &family_of_model(*model_type) : nullptr;
}

}  // namespace qkern::inline QKERN_ISA::detail::processor
