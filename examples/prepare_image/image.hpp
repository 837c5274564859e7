#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

/// The most pixels that an image may have, before or after padding.
inline constexpr std::size_t max_pixels = std::size_t{1} << 27;

/// Rows of RGB or RGBA pixels.
struct Image {
  std::size_t width = 0;
  std::size_t height = 0;
  std::vector<std::uint8_t> pixels;
  std::size_t channels = 3;
};

/// Reads the first frame of an image as 8-bit RGB, turned upright. Throws if it cannot.
Image read_image(const std::filesystem::path& path, bool keeps_alpha = false);

/// Colour gradients under a grid.
Image generated_image();
