#pragma once

#include <qkern/core/context.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>

struct Size {
  std::int64_t width;
  std::int64_t height;
};

/// The command line. The defaults are ImageNet's statistics, and the parameters that cover their range.
struct Options {
  std::optional<std::string> image;
  std::optional<std::string> like;
  std::string family;
  bool uses_pil = false;
  bool is_quantized = false;  // With `like`, only if a scale is given.
  std::array<float, 3> mean = {123.675f, 116.28f, 103.53f};
  std::array<float, 3> stddev = {58.395f, 57.12f, 57.375f};
  float scale = 0.0186585f;
  std::int32_t zero_point = -14;
  std::int32_t pad_to = 32;
  std::optional<Size> letterbox;
  std::optional<std::string> out;
  qkern::Target target = qkern::Target::Auto;
  bool check = false;
};

/// Gives nothing after printing help. Throws on a bad flag.
std::optional<Options> parse_options(int argc, char** argv);
