#include "image.hpp"

#include <Magick++.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <string_view>

namespace {

/// The file's bytes, and the name of their format. Naming it keeps the library's many other decoders out of reach.
std::pair<std::string, const char*> read_file(const std::filesystem::path& path) {
  if (std::filesystem::is_directory(path)) throw std::runtime_error("it is a folder");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(std::strerror(errno));

  std::string bytes(2, '\0');
  if (file.read(bytes.data(), 2).gcount() == 0) throw std::runtime_error("it is empty");
  const bool is_netpbm = bytes[0] == 'P' && '1' <= bytes[1] && bytes[1] <= '6';
  const char* format = bytes == "\x89P" ? "PNG" : bytes == "\xff\xd8" ? "JPEG" : is_netpbm ? "PNM" : nullptr;
  if (format == nullptr) throw std::runtime_error("it is not a PNG, JPEG or PPM image");
  bytes.append(std::istreambuf_iterator<char>(file), {});
  return {std::move(bytes), format};
}

/// The reason in a message such as "Magick: Corrupt image () reported by coders/png.c:1 (ReadPNGImage)".
std::string reason(std::string_view message) {
  message = message.substr(0, message.find(" ("));
  return std::string(message.substr(message.find(": ") + 2));
}

Image decode(const std::string& bytes, const char* format) {
  Magick::InitializeMagick(nullptr);
  MagickLib::SetMagickResourceLimit(MagickLib::PixelsResource, max_pixels);
  Magick::Image source;
  source.magick(format);
  try {
    source.read(Magick::Blob(bytes.data(), bytes.size()));
  } catch (const Magick::Warning& warning) {
    // A cut-off JPEG decodes with only a warning. Other warnings are about metadata, and the pixels are whole.
    if (!source.isValid() || dynamic_cast<const Magick::WarningCorruptImage*>(&warning) != nullptr) throw;
  }
  if (source.colorSpace() == Magick::CMYKColorspace) source.colorSpace(Magick::RGBColorspace);

  Image image{source.columns(), source.rows(), {}};
  image.pixels.resize(image.width * image.height * 3);
  source.write(0, 0, source.columns(), source.rows(), "RGB", Magick::CharPixel, image.pixels.data());
  return image;
}

}  // namespace

Image read_image(const std::filesystem::path& path) {
  const std::string cannot_read = "cannot read " + path.string() + ": ";
  try {
    const auto [bytes, format] = read_file(path);
    return decode(bytes, format);
  } catch (const Magick::Exception& error) {
    throw std::runtime_error(cannot_read + reason(error.what()));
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
