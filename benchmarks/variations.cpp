#include "variations.hpp"

#include "table.hpp"

#include <algorithm>
#include <utility>

namespace qkern::bench {
namespace {

using enum DataType;

/// Most things are varied near this many elements, where neither the call nor main memory hides the kernel's speed.
constexpr Index varied_elements = 1 << 17;

Variation with_shape(const Workload& workload, const Shape& shape) {
  std::string label;
  for (const Index extent : shape) label += (label.empty() ? "" : "x") + std::to_string(extent);
  return {label, reshaped(workload, shape)};
}

/// The outermost axis, other than `kept`, that is too long to be the channels.
int long_axis(const Shape& shape, int kept = -1) {
  int axis = 0;
  while (axis < shape.rank() - 1 && (axis == kept || shape[axis] <= 4)) ++axis;
  return axis;
}

Series sizes(const Workload& workload, Index most_elements) {
  Series series;
  const auto add = [&](const Shape& shape) {
    Variation next = with_shape(workload, shape);
    const bool is_new = series.empty() || series.back().label != next.label;
    if (is_new && next.workload.out.element_count() <= most_elements) series.push_back(std::move(next));
  };
  for (Index most = 16; most < workload.out.element_count(); most *= 2) add(shrunk(workload, most).in.shape);
  for (const Index times : {1, 2, 4, 10}) {
    Shape shape = workload.in.shape;
    shape[long_axis(shape)] *= times;
    add(shape);
  }
  return series;
}

/// One less, as it is, and one more, along each even axis.
Series odd_extents(const Workload& base) {
  Series series;
  for (const Index step : {-1, 0, 1}) {
    Shape shape = base.in.shape;
    for (int axis = 0; axis < shape.rank(); ++axis) shape[axis] += shape[axis] > 4 && shape[axis] % 2 == 0 ? step : 0;
    series.push_back(with_shape(base, shape));
  }
  return series;
}

Series misaligned(const Workload& base) {
  Series series(2, with_shape(base, base.in.shape));
  series[1].label += ", misaligned";
  series[1].workload.misalignment = 1;
  return series;
}

/// The axis that a normalization takes for channels, or else the first of extent 3, or else the last.
int channel_axis(const Workload& workload) {
  const Shape& shape = workload.in.shape;
  int axis = static_cast<int>(std::find(shape.begin(), shape.end() - 1, 3) - shape.begin());
  if (const auto* norm = std::get_if<LocalResponseNorm>(&workload.operation)) axis = norm->axis;
  if (const auto* norm = std::get_if<InstanceNorm>(&workload.operation)) axis = norm->axis;
  return axis < 0 ? axis + shape.rank() : axis;
}

/// Other numbers of channels, or lengths of row, with about the same number of elements.
Series channels(const Workload& base) {
  Series series;
  if (base.in.shape.rank() < 2 || takes_frame(base.operation)) return series;
  const int axis = channel_axis(base);
  for (const Index count : {1, 2, 3, 4, 5, 8, 16, 32, 64, 128, 256}) {
    if (count > 4 && takes_picture(base.operation)) break;
    Shape shape = base.in.shape;
    Index& other = shape[long_axis(shape, axis)];
    if (!takes_picture(base.operation)) other = std::max<Index>(other * shape[axis] / count, 4);
    shape[axis] = count;
    series.push_back(with_shape(base, shape));
  }
  return series;
}

/// Turns u8 into s8 and back, and returns whether the type was either.
bool flip_sign(TensorInfo& info) {
  if (info.type != QAsymmU8 && info.type != QAsymmS8 && info.type != QSymmS8) return false;
  info.quantization.zero_point += info.type == QAsymmU8 ? -128 : 128;
  info.type = info.type == QAsymmU8 ? QAsymmS8 : QAsymmU8;
  return true;
}

/// Changes that each have the unchanged workload as their one neighbour.
Series single_changes(const Workload& base) {
  Series changes;
  const auto change = [&](const std::string& label) -> Workload& {
    changes.push_back({label, base});
    return changes.back().workload;
  };

  Workload flipped = base;
  const bool flips_in = !is_one_of<CameraJob>(base.operation) && flip_sign(flipped.in);
  const bool flips_out = flip_sign(flipped.out);
  if (is_one_of<DynamicQuantize>(base.operation)) flipped.out.quantization = {};
  if ((flips_in || flips_out) && !takes_frame(base.operation)) change("u8 and s8 swapped") = flipped;

  if (is_one_of<Convert>(base.operation) && base.out.type == QAsymmS8) {
    change("tflite_reference").operation = Convert{rounding::tflite_reference};
    change("xnnpack's rule").operation = Convert{rounding::xnnpack};
  }
  if (is_one_of<Pad>(base.operation)) {
    std::get<Pad>(change("edge").operation).mode = PadMode::Edge;
    std::get<Pad>(change("symmetric").operation).mode = PadMode::Symmetric;
    std::get<Pad>(change("wrap").operation).mode = PadMode::Wrap;
  }
  if (is_one_of<LocalResponseNorm>(base.operation)) {
    for (const Index size : {3, 4, 7, 9}) {
      std::get<LocalResponseNorm>(change("size " + std::to_string(size)).operation).size = size;
    }
    for (const float beta : {0.5f, 0.6f, 1.0f}) {
      std::get<LocalResponseNorm>(change("beta " + fixed(beta, 1)).operation).beta = beta;
    }
  }
  if (is_one_of<InstanceNorm>(base.operation)) {
    Workload& last = change("channels last");
    std::get<InstanceNorm>(last.operation).axis = -1;
    last = reshaped(last, {base.in.shape[0], base.in.shape[2], base.in.shape[3], base.in.shape[1]});
  }
  if (normalizes(base.operation)) {
    const float out_scale = is_one_of<Softmax, L2Norm>(base.operation) ? 1.0f / 256 : 0.03f;
    for (const DataType type : {QAsymmU8, QAsymmS8}) {
      Workload& quantized = change(type == QAsymmU8 ? "u8" : "s8");
      const std::int32_t zero_point = type == QAsymmU8 ? 125 : -3;
      quantized.in = {type, base.in.shape, {0.03f, zero_point}};
      quantized.out = {type, base.in.shape, {out_scale, zero_point}};
    }
  }
  return changes;
}

}  // namespace

std::vector<Series> variations_of(const Workload& workload, Index most_elements) {
  const Variation base = with_shape(workload, shrunk(workload, varied_elements).in.shape);
  std::vector<Series> all = {sizes(workload, most_elements), channels(base.workload), odd_extents(base.workload),
                             misaligned(base.workload)};
  if (base.workload.in.shape != workload.in.shape) {  // Strides and alignment matter in other ways beyond the cache.
    all.insert(all.end(), {odd_extents(workload), misaligned(workload)});
  }
  for (Variation& change : single_changes(base.workload)) all.push_back({base, std::move(change)});
  return all;
}

}  // namespace qkern::bench
