#include "image.hpp"

#include <vips/vips8>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace {

using vips::VImage;

/// libvips gets the bytes and not the name, in which it would take "[0]" for options and ".csv" for a format.
std::string read_file(const std::filesystem::path& path) {
  if (std::filesystem::is_directory(path)) throw std::runtime_error("it is a folder");
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(std::strerror(errno));
  std::ostringstream bytes;
  if (!(bytes << file.rdbuf())) throw std::runtime_error("it is empty");
  return std::move(bytes).str();
}

void start_libvips() {
  // Its warnings are about metadata, or repeat an error that is also thrown.
  const auto ignore = [](const gchar*, GLogLevelFlags, const gchar*, gpointer) {};
  g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, ignore, nullptr);
  if (VIPS_INIT("prepare_image") != 0) throw std::runtime_error("libvips does not start");
}

/// Converts as Pillow does, which prepares most models' training data: colour profiles are ignored.
VImage as_rgb(const VImage& image, bool keeps_alpha) {
  const auto three_bands = [](const VImage& all) { return all.extract_band(0, VImage::option()->set("n", 3)); };
  if (image.interpretation() != VIPS_INTERPRETATION_CMYK) {
    const VImage colours = image.colourspace(VIPS_INTERPRETATION_sRGB);
    return keeps_alpha && colours.bands() == 4 ? colours : three_bands(colours);
  }
  const VImage light = image.cast(VIPS_FORMAT_UCHAR, VImage::option()->set("shift", true)).invert();
  return (three_bands(light) * light[3] / 255).rint();
}

Image decode(const std::string& bytes, bool keeps_alpha) {
  const VImage source =
      VImage::new_from_buffer(bytes, "", VImage::option()->set("fail_on", VIPS_FAIL_ON_ERROR)->set("memory", true))
          .autorot();
  Image image{static_cast<std::size_t>(source.width()), static_cast<std::size_t>(source.height()), {}};
  if (image.width > max_pixels / image.height) {
    throw std::runtime_error("it is " + std::to_string(image.width) + "x" + std::to_string(image.height) +
                             ", and the limit is " + std::to_string(max_pixels) + " pixels");
  }
  const VImage colours = as_rgb(source, keeps_alpha);
  image.channels = static_cast<std::size_t>(colours.bands());
  image.pixels.resize(image.width * image.height * image.channels);
  colours.cast(VIPS_FORMAT_UCHAR)
      .write(VImage::new_from_memory(image.pixels.data(), image.pixels.size(), source.width(), source.height(),
                                     colours.bands(), VIPS_FORMAT_UCHAR));

  // libjpeg only warns when it makes up lost pixels. Failing on every warning would also refuse harmless stray bytes.
  const std::string_view warnings = vips_error_buffer();
  if (warnings.find("Corrupt JPEG") != std::string_view::npos &&
      warnings.find("extraneous") == std::string_view::npos) {
    throw vips::VError();
  }
  return image;
}

}  // namespace

Image read_image(const std::filesystem::path& path, bool keeps_alpha) {
  const std::string cannot_read = "cannot read " + path.string() + ": ";
  try {
    start_libvips();
    return decode(read_file(path), keeps_alpha);
  } catch (const vips::VError& error) {
    const std::string causes = error.what();
    throw std::runtime_error(cannot_read + "it is damaged, or not an image (" + causes.substr(0, causes.find('\n')) +
                             ")");
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(cannot_read + error.what());
  }
}

Image generated_image() {
  Image image{1280, 720, {}};
  for (std::size_t y = 0; y < image.height; ++y) {
    for (std::size_t x = 0; x < image.width; ++x) {
      image.pixels.push_back(static_cast<std::uint8_t>(x * 256 / image.width));
      image.pixels.push_back(static_cast<std::uint8_t>(y * 256 / image.height));
      image.pixels.push_back(static_cast<std::uint8_t>(x ^ y));
    }
  }
  return image;
}
