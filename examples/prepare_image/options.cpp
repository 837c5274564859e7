#include "options.hpp"

#include <CLI/CLI.hpp>
#include <qkern/formats/names.hpp>

#include <charconv>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <stdexcept>
#include <vector>

namespace {

/// Decimal, and rounded once. CLI11 would read 010 as octal, and round a float twice.
template <class Number, class Accepts>
Number number(const std::string& flag, const std::string& text, const char* what, const Accepts& accepts) {
  const std::string trimmed = CLI::detail::trim_copy(text);
  const char* first = trimmed.data() + (trimmed.starts_with('+') ? 1 : 0);
  const char* last = trimmed.data() + trimmed.size();
  Number value{};
  const auto [end, error] = std::from_chars(first, last, value);
  if (error != std::errc() || end != last || !accepts(value)) {
    throw std::runtime_error(flag + " needs " + what + ", not '" + text + "'");
  }
  return value;
}

bool is_finite(float value) { return std::isfinite(value); }
bool is_positive(float value) { return std::isfinite(value) && value > 0; }

std::array<float, 3> per_channel(const std::string& flag, const std::string& text, const char* what,
                                 bool (*accepts)(float)) {
  const std::vector<std::string> parts = CLI::detail::split(text, ',');
  if (parts.size() != 3) throw std::runtime_error(flag + " needs three values, as in a,b,c, not '" + text + "'");
  std::array<float, 3> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = number<float>(flag, parts[i], what, accepts);
  return values;
}

Size size_from(const std::string& flag, const std::string& text) {
  const std::vector<std::string> parts = CLI::detail::split(CLI::detail::to_lower(text), 'x');
  if (parts.size() != 2) throw std::runtime_error(flag + " needs a size, as in 640x480, not '" + text + "'");
  const auto extent = [&](const std::string& part) {
    return number<int>(flag, part, "positive integers", [](int n) { return n > 0; });
  };
  return {extent(parts[0]), extent(parts[1])};
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  CLI::App app("Turns an image into a model's input: as --like says, or else int8 of shape 1x3xHxW.", "examples/run");
  using Text = const std::string&;
  const auto add = [&](const char* flag, const char* value, const char* help, const std::function<void(Text)>& set) {
    return app.add_option_function<std::string>(flag, set, help)->type_name(value);
  };
  add("IMAGE", "", "JPEG, PNG, WebP, TIFF, BMP or PPM. By default, a generated picture",
      [&](Text text) { options.image = text; });
  CLI::Option* const like =
      add("--like", "CONFIG", "A model's preprocessor_config.json or folder. Gives f32, or int8 with --scale",
          [&](Text text) { options.like = text; });
  add("--backend", "NAME", "Which of transformers' to match: torchvision, the default, or pil", [&](Text text) {
    if (text != "torchvision" && text != "pil")
      throw std::runtime_error("--backend needs torchvision or pil, not '" + text + "'");
    options.uses_pil = text == "pil";
  })->needs(like);
  add("--family", "NAME", "Such as ViT, for a config that names none", [&](Text text) {
    options.family = text;
  })->needs(like);
  add("--mean", "a,b,c", "Of the 0..255 R, G and B. Default 123.675,116.28,103.53",
      [&](Text text) { options.mean = per_channel("--mean", text, "finite numbers", is_finite); });
  add("--std", "a,b,c", "Their standard deviations. Default 58.395,57.12,57.375",
      [&](Text text) { options.stddev = per_channel("--std", text, "positive numbers", is_positive); });
  add("--scale", "S", "Of the model's input. Default 0.0186585",
      [&](Text text) { options.scale = number<float>("--scale", text, "a positive number", is_positive); });
  add("--zero-point", "Z", "Of the model's input. Default -14", [&](Text text) {
    options.zero_point =
        number<int>("--zero-point", text, "an integer from -128 to 127", [](int z) { return -128 <= z && z <= 127; });
  });
  add("--pad-to", "N", "Pad the bottom and right to a multiple of N. Default 32", [&](Text text) {
    options.pad_to = number<int>("--pad-to", text, "a positive integer", [](int n) { return n > 0; });
  });
  add("--letterbox", "WxH", "First fit the image into this size, between grey borders",
      [&](Text text) { options.letterbox = size_from("--letterbox", text); });
  add("--target", "NAME", "reference, sse2, avx2, avx512, neon or opencl. Default: the CPU's fastest", [&](Text text) {
    const std::optional<qkern::Target> target = qkern::parse_target(text);
    if (!target)
      throw std::runtime_error("--target needs reference, sse2, avx2, avx512, neon or opencl, not '" + text + "'");
    options.target = *target;
  });
  add("--out", "FILE.npy", "Save the tensor for numpy", [&](Text text) { options.out = text; });
  app.add_flag("--check", options.check, "Also run the slow reference, compare the bytes, and time both");

  for (const char* flag : {"--mean", "--std", "--pad-to", "--letterbox"}) like->excludes(flag);

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    std::cout << app.help();
    return std::nullopt;
  }
  options.is_quantized = app.count("--scale") > 0;
  if (options.like && options.is_quantized != (app.count("--zero-point") > 0)) {
    throw std::runtime_error("with --like, give both --scale and --zero-point, or neither");
  }
  if (options.out && options.out->empty()) throw std::runtime_error("--out needs a file name");
  if (std::error_code absent;
      options.image && options.out && std::filesystem::equivalent(*options.image, *options.out, absent)) {
    throw std::runtime_error("--out would overwrite the image");
  }
  if (std::error_code absent;
      options.like && options.out &&
      (options.out->ends_with(".json") || std::filesystem::equivalent(*options.like, *options.out, absent))) {
    throw std::runtime_error("--out could overwrite a config; name a .npy file");
  }
  return options;
}
