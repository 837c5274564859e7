// An image becomes a model's int8 input: standardize, pad, permute, quantize.
#include <qkern/qkern.hpp>

#include "image.hpp"
#include "npy.hpp"
#include "options.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using qkern::DataType;
using qkern::view;

void require(const qkern::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

/// The four steps, and the buffers between them.
class Preparation {
 public:
  Preparation(const Image& image, const Options& options)
      : image_(image), options_(options), height_(rounded_up(image.height)), width_(rounded_up(image.width)) {
    if (height_ * width_ > max_pixels) {
      throw std::runtime_error("--pad-to makes the image " + std::to_string(width_) + "x" + std::to_string(height_) +
                               ", and the limit is " + std::to_string(max_pixels) + " pixels");
    }
    standardized_.resize(image.pixels.size());
    padded_.resize(height_ * width_ * 3);
    planar_.resize(padded_.size());
    codes_.resize(padded_.size());
  }

  [[nodiscard]] qkern::Shape shape() const { return {1, 3, height_, width_}; }
  [[nodiscard]] const std::vector<std::int8_t>& codes() const { return codes_; }

  void run(const qkern::Context& context) {
    const qkern::Shape frame{1, image_.height, image_.width, 3};
    const auto pixels = view<DataType::QAsymmU8>(image_.pixels, frame);  // Scale 1: the real values are 0..255.
    const auto standardized = view<DataType::Float32>(standardized_, frame);
    const auto padded = view<DataType::Float32>(padded_, {1, height_, width_, 3});
    const auto planar = view<DataType::Float32>(planar_, shape());
    const auto input = view<DataType::QAsymmS8>(codes_, shape(), {options_.scale, options_.zero_point});

    const qkern::Standardize statistics{.axis = 3, .mean = options_.mean, .stddev = options_.stddev};
    const qkern::Pad border{.after = {0, height_ - image_.height, width_ - image_.width, 0}};
    require(qkern::standardize(pixels, standardized, statistics, context));
    require(qkern::pad(standardized, padded, border, context));
    require(qkern::permute(padded, planar, {0, 3, 1, 2}, context));
    require(qkern::quantize(planar, input, context));
  }

 private:
  [[nodiscard]] std::size_t rounded_up(std::size_t extent) const {
    const auto multiple = static_cast<std::size_t>(options_.pad_to);
    return (extent + multiple - 1) / multiple * multiple;
  }

  const Image& image_;
  const Options& options_;
  std::size_t height_;
  std::size_t width_;
  std::vector<float> standardized_;
  std::vector<float> padded_;
  std::vector<float> planar_;
  std::vector<std::int8_t> codes_;
};

/// The best time of the runs that fit in a quarter of a second.
double milliseconds(Preparation& preparation, const qkern::Context& context) {
  using Milliseconds = std::chrono::duration<double, std::milli>;
  Milliseconds best = Milliseconds::max();
  for (Milliseconds spent{0}; spent.count() < 250;) {
    const auto start = std::chrono::steady_clock::now();
    preparation.run(context);
    const Milliseconds time = std::chrono::steady_clock::now() - start;
    best = std::min(best, time);
    spent += time;
  }
  return best.count();
}

int run(const Options& options) {
  const Image image = options.image ? read_image(*options.image) : generated_image();
  Preparation fast(image, options);
  Preparation reference(image, options);
  const double fast_time = milliseconds(fast, {});
  const double reference_time = milliseconds(reference, {.target = qkern::Target::Reference});
  if (fast.codes() != reference.codes()) throw std::logic_error("the bytes differ from the reference's");
  if (options.out) write_npy(*options.out, fast.shape(), fast.codes());

  std::printf("image   %s, %zux%zu\n", options.image.value_or("generated").c_str(), image.width, image.height);
  std::printf("tensor  1x3x%lldx%lld QAsymmS8, scale %g, zero point %d\n", static_cast<long long>(fast.shape()[2]),
              static_cast<long long>(fast.shape()[3]), static_cast<double>(options.scale), options.zero_point);
  std::printf("target  %s\n", qkern::name(*qkern::selected_target()));
  std::printf("time    %.3f ms; the reference takes %.3f ms, %.0f times as long\n", fast_time, reference_time,
              reference_time / fast_time);
  std::printf("check   all %zu bytes agree with the reference\n", fast.codes().size());
  if (options.out) std::printf("wrote   %s\n", options.out->c_str());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::optional<Options> options = parse_options(argc, argv);
    return options ? run(*options) : 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
