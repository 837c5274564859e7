#pragma once

#include <qkern/core/rounding.hpp>
#include <qkern/core/tensor_info.hpp>
#include <qkern/core/yuv_frame.hpp>
#include <qkern/kernels/calibrate/descriptor.hpp>
#include <qkern/kernels/lrn/descriptor.hpp>
#include <qkern/kernels/norm/descriptor.hpp>
#include <qkern/kernels/pad/descriptor.hpp>
#include <qkern/kernels/permute/descriptor.hpp>
#include <qkern/kernels/resize/descriptor.hpp>
#include <qkern/kernels/softmax/descriptor.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace qkern::bench {

/// Quantize, dequantize, requantize or cast, as the types say.
struct Convert {
  Rounding rounding{};
};

struct DynamicQuantize {
  Calibration calibration{};
  Index block_size = 0;  ///< Along the last axis. 0 means one scale for the tensor.
};

/// A plan that standardizes along the last axis, pads, converts and permutes. All but the conversion may be left out.
struct TensorJob {
  bool standardizes = false;
  Pad pad{};
  Dims order{};
};

/// An HWC frame becomes a CHW model input: standardized and padded at the bottom, or, from BGR, letterboxed.
struct CameraJob {
  static constexpr std::array mean = {123.675f, 116.28f, 103.53f, 127.5f};
  static constexpr std::array stddev = {58.395f, 57.12f, 57.375f, 58.0f};
  bool letterboxes = false;
};

/// A resize, and perhaps a square crop at its centre.
struct ResizeJob {
  Interpolation interpolation;
  Resampling resampling;
  double width;  ///< As a share of the input's, so that a smaller input gives the same work for each pixel.
  double height;
  double crop = 0;  ///< The side, as a share of the resized height.

  [[nodiscard]] Resize resize(const Shape& in) const;
};

/// To RGB, in OpenCV's shapes.
struct ConvertFrame {
  YuvFormat format;
};

/// A quarter turn clockwise.
struct TurnJob {};

/// A square from the centre, at an angle of 30 degrees.
struct WarpJob {
  [[nodiscard]] static PointMap map(const Shape& in, Index side);
};

/// An I420 frame is turned, letterboxed and standardized into a CHW model input.
struct PhoneJob {};

/// Boxes of an NV12 frame are resized as OpenCV does, and standardized into a batch.
struct RegionsJob {
  static constexpr Index count = 16;

  /// They move with the `run`, and repeat after eight. Their edges are even, as OpenCV's conversion needs.
  [[nodiscard]] static std::array<ImageBox, count> boxes(const Shape& in, int run);
};

using Operation =
    std::variant<Convert, DynamicQuantize, Permute, Pad, LocalResponseNorm, LayerNorm, RmsNorm, L2Norm, InstanceNorm,
                 Softmax, CameraJob, TensorJob, ResizeJob, ConvertFrame, TurnJob, WarpJob, PhoneJob, RegionsJob>;

/// Whether an operation is one of some kinds.
template <class... Kinds>
bool is_one_of(const Operation& operation) {
  return (std::holds_alternative<Kinds>(operation) || ...);
}

inline bool normalizes(const Operation& operation) {
  return is_one_of<LocalResponseNorm, LayerNorm, RmsNorm, L2Norm, InstanceNorm, Softmax>(operation);
}

/// Whether the input is a picture, whose proportions and channels matter.
inline bool takes_picture(const Operation& operation) {
  return is_one_of<CameraJob, ResizeJob, ConvertFrame, TurnJob, WarpJob, PhoneJob, RegionsJob>(operation);
}

/// Whether the input is YUV, whose extents must suit its chroma.
inline bool takes_frame(const Operation& operation) { return is_one_of<ConvertFrame, PhoneJob, RegionsJob>(operation); }

/// qkern's speed should be `ratio` times the peer's.
struct Goal {
  double ratio;
  std::string peer;
};

/// What the input holds. Only f32 takes NaNs.
enum class Input : std::uint8_t { Random, Zeros, NanInEachRow };

/// An operation and its tensors, without their data.
// NOLINTNEXTLINE(bugprone-exception-escape): it sees a throw in the std::get that follows a variant's own emplace.
struct Workload {
  std::string name;
  Goal goal;
  Operation operation;
  TensorInfo in;
  TensorInfo out;
  Index misalignment = 0;  ///< Both buffers start this many elements past a page boundary.
  Input input = Input::Random;
};

/// A tensor without a shape. Where there is an axis, the scales lie near `quantization.scale`.
struct Elements {
  DataType type;
  Quantization quantization{};
};

/// A workload with no name and no goal, on an input of this shape.
Workload work_on(const Shape& shape, const Elements& from, const Elements& to, const Operation& how = Convert{});

const std::vector<Workload>& workloads();

/// The same work on an input of another shape. The output's shape, the scales, gamma and beta are made to fit.
Workload reshaped(Workload workload, const Shape& shape);

/// Halves the longest axes until the output has at most `most` elements. Rows stay long, and up to 4 channels stay.
Workload shrunk(const Workload& workload, Index most);

}  // namespace qkern::bench
