#include "implementation.hpp"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <array>
#include <cmath>
#include <vector>

namespace qkern::bench::opencv_peer {
namespace {

/// Resize, split, and one scaled conversion per plane, straight into place. That does less work than adding the border
/// first, and convertTo is vectorized where LUT is not.
Run prepare(const Problem& p) {
  cv::setNumThreads(1);
  const bool letterboxes = p.as<CameraJob>()->letterboxes;
  const auto size_of = [](Index width, Index height) {
    return cv::Size(static_cast<int>(width), static_cast<int>(height));
  };
  const cv::Mat frame(size_of(p.in().shape[1], p.in().shape[0]), CV_8UC3, p.in_data<void>());
  const cv::Size out = size_of(p.out().shape[2], p.out().shape[1]);
  const int scaled_rows = cvRound(static_cast<double>(frame.rows) * out.width / frame.cols);
  const cv::Size picture = letterboxes ? cv::Size(out.width, scaled_rows) : frame.size();
  const int top = letterboxes ? (out.height - picture.height) / 2 : 0;

  return [=, &p, resized = cv::Mat(), planes = std::vector<cv::Mat>()]() mutable {
    if (letterboxes) cv::resize(frame, resized, picture, 0, 0, cv::INTER_LINEAR);
    cv::split(letterboxes ? resized : frame, planes);
    const Quantization& q = p.out().quantization;
    for (std::size_t c = 0; c < 3; ++c) {
      const double slope = 1.0 / CameraJob::stddev[c] / q.scale;
      const double intercept = q.zero_point - CameraJob::mean[c] * slope;
      const double border = letterboxes ? std::round(114 * slope + intercept) : q.zero_point;
      const cv::Mat plane(out, CV_8S, p.out_data<std::int8_t>() + c * static_cast<std::size_t>(out.area()));
      planes[letterboxes ? 2 - c : c].convertTo(plane.rowRange(top, top + picture.height), CV_8S, slope, intercept);
      if (top > 0) plane.rowRange(0, top) = border;
      plane.rowRange(top + picture.height, out.height) = border;
    }
  };
}

bool supports(const Operation& operation, const TensorInfo& /*in*/, const TensorInfo& /*out*/) {
  return is_one_of<CameraJob>(operation);
}

const Implementation opencv("opencv", Check::WithinOneCode, supports, prepare, "OpenCV " + cv::getVersionString());

}  // namespace
}  // namespace qkern::bench::opencv_peer
