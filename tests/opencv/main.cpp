// Compares the camera kernels with OpenCV itself, on every target. .ci/checks/opencv builds and runs it.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#include <opencv2/imgproc.hpp>
#include <qkern/qkern.hpp>

#include <cstdint>
#include <span>
#include <string>

namespace {

auto view_of(const cv::Mat& image) {
  return qkern::view<qkern::DataType::QAsymmU8>(std::span(image.data, image.total() * image.elemSize()),
                                                {image.rows, image.cols, image.channels()});
}

/// Any levels, or only black and white, which bring out errors in weights.
cv::Mat noise(cv::Size size, int channels, bool is_binary = false) {
  cv::Mat image(size, CV_8UC(channels));
  cv::randu(image.reshape(1), 0, is_binary ? 2 : 256);
  return is_binary ? cv::Mat(image * 255) : image;
}

/// Requires `kernel(out, context)` to come within `levels` of `expected`, on each target.
template <class Kernel>
void require_within(double levels, const cv::Mat& expected, const Kernel& kernel) {
  for (const qkern::Target target : qkern::all_targets) {
    if (!qkern::is_available(target)) continue;
    INFO("target ", std::string(qkern::name(target)));
    const cv::Mat out = cv::Mat::zeros(expected.size(), expected.type());
    REQUIRE(kernel(view_of(out), qkern::Context{target}).ok());
    REQUIRE_LE(cv::norm(out, expected, cv::NORM_INF), levels);
  }
}

void compare_resize(const cv::Mat& in, cv::Size size) {
  INFO(in.cols, "x", in.rows, "x", in.channels(), " to ", size.width, "x", size.height);
  for (const bool is_nearest : {true, false}) {
    cv::Mat expected;
    cv::resize(in, expected, size, 0, 0, is_nearest ? cv::INTER_NEAREST : cv::INTER_LINEAR);
    const qkern::Resize resize{size.width, size.height,
                               is_nearest ? qkern::Interpolation::Nearest : qkern::Interpolation::Bilinear};
    require_within(is_nearest ? 0 : 1, expected,
                   [&](auto out, auto context) { return qkern::resize(view_of(in), out, resize, context); });
  }
}

}  // namespace

TEST_CASE("resize, between all small widths and heights") {
  for (int from = 1; from <= 100; ++from) {
    const cv::Mat wide = noise({from, 2}, 1 + from % 5);
    for (int to = 1; to <= 100; ++to) {
      compare_resize(wide, {to, 3});
      compare_resize(noise({2, from}, 1), {3, to});
    }
  }
}

TEST_CASE("resize, at the sizes of cameras and models") {
  for (const cv::Size from : {cv::Size(3840, 2160), cv::Size(1920, 1080), cv::Size(641, 479)}) {
    for (const bool is_binary : {false, true}) {
      const cv::Mat in = noise(from, 3, is_binary);
      for (const cv::Size to : {cv::Size(608, 342), cv::Size(224, 224), cv::Size(960, 540)}) compare_resize(in, to);
    }
  }
}

TEST_CASE("yuv_to_rgb, for every Y, U and V") {
  cv::Mat frame(4096 * 3 / 2, 4096, CV_8UC1);
  for (int y = 0; y < 4096; ++y) {
    for (int x = 0; x < 4096; ++x) {  // Each 16 by 16 pixels hold every luma under one pair of chroma.
      frame.at<std::uint8_t>(y, x) = static_cast<std::uint8_t>(y % 16 * 16 + x % 16);
      frame.at<std::uint8_t>(4096 + y / 2, x) = static_cast<std::uint8_t>((x % 2 == 0 ? x : y) / 16);
    }
  }
  for (const qkern::YuvFormat format : {qkern::YuvFormat::NV12, qkern::YuvFormat::NV21}) {
    cv::Mat expected;
    cv::cvtColor(frame, expected, format == qkern::YuvFormat::NV12 ? cv::COLOR_YUV2RGB_NV12 : cv::COLOR_YUV2RGB_NV21);
    require_within(0, expected,
                   [&](auto out, auto context) { return qkern::yuv_to_rgb(view_of(frame), out, {format}, context); });
  }
}

TEST_CASE("letterbox is OpenCV's resize and border") {
  const cv::Mat in = noise({1920, 1080}, 3);
  cv::Mat picture;
  cv::Mat expected;
  cv::resize(in, picture, {608, 342});
  cv::copyMakeBorder(picture, expected, 133, 133, 0, 0, cv::BORDER_CONSTANT, cv::Scalar::all(114));
  require_within(1, expected,
                 [&](auto out, auto context) { return qkern::letterbox(view_of(in), out, {608, 608}, context); });
}
