#include "implementation.hpp"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <array>
#include <cmath>
#include <vector>

namespace qkern::bench::opencv_peer {
namespace {

cv::Size size_of(Index width, Index height) { return {static_cast<int>(width), static_cast<int>(height)}; }

cv::Mat image_of(const TensorInfo& info, void* data) {
  return {size_of(info.shape[1], info.shape[0]), CV_8UC(static_cast<int>(info.shape[2])), data};
}

/// Standardizing and quantizing one channel, as one multiply-add.
struct Ramp {
  Ramp(const Quantization& q, std::size_t channel)
      : slope(1.0 / CameraJob::stddev[channel] / q.scale), intercept(q.zero_point - CameraJob::mean[channel] * slope) {}

  double slope;
  double intercept;
};

/// One scaled conversion per plane, straight into place. That does less work than adding the border first, and
/// convertTo is vectorized where LUT is not.
class PlaneWriter {
 public:
  /// The picture goes at `place`, and `border` is a level, or else negative for real zero.
  PlaneWriter(const Problem& p, const cv::Rect& place, int border, bool swaps_channels)
      : problem_(&p), place_(place), border_(border), swaps_channels_(swaps_channels) {}

  void write(const cv::Mat& picture) {
    cv::split(picture, planes_);
    const cv::Size out = size_of(problem_->out().shape[2], problem_->out().shape[1]);
    for (std::size_t c = 0; c < 3; ++c) {
      const Quantization& q = problem_->out().quantization;
      const Ramp ramp(q, c);
      const cv::Mat plane(out, CV_8S, problem_->out_data<std::int8_t>() + c * static_cast<std::size_t>(out.area()));
      planes_[swaps_channels_ ? 2 - c : c].convertTo(plane(place_), CV_8S, ramp.slope, ramp.intercept);
      const cv::Point end = place_.br();
      for (const cv::Rect& side :
           {cv::Rect(0, 0, out.width, place_.y), cv::Rect(0, end.y, out.width, out.height - end.y),
            cv::Rect(0, 0, place_.x, out.height), cv::Rect(end.x, 0, out.width - end.x, out.height)}) {
        if (!side.empty()) plane(side) = border_ < 0 ? q.zero_point : std::round(border_ * ramp.slope + ramp.intercept);
      }
    }
  }

 private:
  const Problem* problem_;
  cv::Rect place_;
  int border_;
  bool swaps_channels_;
  std::vector<cv::Mat> planes_;
};

cv::Rect letterboxed(const cv::Size& frame, Index side) {
  const double ratio = static_cast<double>(side) / std::max(frame.width, frame.height);
  const cv::Size picture(cvRound(frame.width * ratio), cvRound(frame.height * ratio));
  return {{(static_cast<int>(side) - picture.width) / 2, (static_cast<int>(side) - picture.height) / 2}, picture};
}

Run prepare_camera(const Problem& p, const cv::Mat& frame) {
  if (!p.as<CameraJob>()->letterboxes) {
    return [frame, writer = PlaneWriter(p, {{}, frame.size()}, -1, false)]() mutable { writer.write(frame); };
  }
  const cv::Rect place = letterboxed(frame.size(), p.out().shape[1]);
  return [frame, place, resized = cv::Mat(), writer = PlaneWriter(p, place, 114, true)]() mutable {
    cv::resize(frame, resized, place.size());
    writer.write(resized);
  };
}

/// It turns the whole frame, since turning the resized picture would give other bytes.
Run prepare_phone(const Problem& p, const cv::Mat& frame) {
  const cv::Rect place = letterboxed({frame.rows / 3 * 2, frame.cols}, p.out().shape[1]);
  return [frame, place, steps = std::array<cv::Mat, 3>(), writer = PlaneWriter(p, place, 114, false)]() mutable {
    cv::cvtColor(frame, steps[0], cv::COLOR_YUV2RGB_I420);
    cv::rotate(steps[0], steps[1], cv::ROTATE_90_CLOCKWISE);
    cv::resize(steps[1], steps[2], place.size());
    writer.write(steps[2]);
  };
}

/// It converts only the boxes, and then each plane of the whole batch at once.
Run prepare_regions(const Problem& p, const cv::Mat& frame) {
  const int height = frame.rows / 3 * 2;
  const cv::Mat chroma = frame.rowRange(height, frame.rows).reshape(2);
  const cv::Size size = size_of(p.out().shape[2], p.out().shape[1]);
  cv::Mat out(size.height * int{RegionsJob::count}, size.width, CV_8SC3, p.out_data<void>());
  return [=, &p, runs = 0, room = cv::Mat(frame.size(), CV_8UC3), batch = cv::Mat(out.size(), CV_8UC3),
          planes = std::vector<cv::Mat>(), codes = std::vector<cv::Mat>(3)]() mutable {
    int row = 0;
    for (const ImageBox& box : RegionsJob::boxes(p.in().shape, runs++)) {
      const cv::Rect cut(cv::Point(cvRound(box.left), cvRound(box.top)),
                         cv::Point(cvRound(box.right), cvRound(box.bottom)));
      const cv::Mat rgb(cut.size(), CV_8UC3, room.data);
      cv::cvtColorTwoPlane(frame(cut), chroma(cv::Rect(cut.tl() / 2, cut.size() / 2)), rgb, cv::COLOR_YUV2RGB_NV12);
      cv::resize(rgb, batch.rowRange(row, row + size.height), size);
      row += size.height;
    }
    cv::split(batch, planes);
    for (std::size_t c = 0; c < 3; ++c) {
      const Ramp ramp(p.out().quantization, c);
      planes[c].convertTo(codes[c], CV_8S, ramp.slope, ramp.intercept);
    }
    cv::merge(codes, out);
  };
}

Run prepare(const Problem& p) {
  cv::setNumThreads(1);
  const cv::Mat in = image_of(p.in(), p.in_data<void>());
  if (p.as<CameraJob>() != nullptr) return prepare_camera(p, in);
  if (p.as<PhoneJob>() != nullptr) return prepare_phone(p, in);
  if (p.as<RegionsJob>() != nullptr) return prepare_regions(p, in);
  const cv::Mat out = image_of(p.out(), p.out_data<void>());
  if (const auto* job = p.as<ResizeJob>()) {
    const int filter = job->interpolation == Interpolation::Area ? cv::INTER_AREA : cv::INTER_LINEAR;
    return [=] { cv::resize(in, out, out.size(), 0, 0, filter); };
  }
  if (const auto* job = p.as<ConvertFrame>()) {
    const int code = job->format == YuvFormat::NV12   ? cv::COLOR_YUV2RGB_NV12
                     : job->format == YuvFormat::I420 ? cv::COLOR_YUV2RGB_I420
                                                      : cv::COLOR_YUV2RGB_YUYV;
    return [=] { cv::cvtColor(in, out, code); };
  }
  if (p.as<TurnJob>() != nullptr) return [=] { cv::rotate(in, out, cv::ROTATE_90_CLOCKWISE); };
  const PointMap m =
      PointMap{1, 0, 0.5, 0, 1, 0.5}.then(WarpJob::map(p.in().shape, out.rows)).then({1, 0, -0.5, 0, 1, -0.5});
  const cv::Matx23d matrix(m.xx, m.xy, m.x0, m.yx, m.yy, m.y0);
  return [=] { cv::warpAffine(in, out, matrix, out.size(), cv::INTER_LINEAR | cv::WARP_INVERSE_MAP); };
}

bool supports(const Operation& operation, const TensorInfo& /*in*/, const TensorInfo& /*out*/) {
  const auto* job = std::get_if<ResizeJob>(&operation);
  return job != nullptr ? job->resampling.arithmetic == ResizeArithmetic::OpenCv : takes_picture(operation);
}

const Implementation opencv("opencv", Check::WithinOneCode, supports, prepare, "OpenCV " + cv::getVersionString());

}  // namespace
}  // namespace qkern::bench::opencv_peer
