// The image kernels as C functions, for bridge.py. Each returns the message of its refusal, or "".
#include <qkern/qkern.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace {

using namespace qkern;

/// These two are as bridge.py lays them out.
struct Array {
  std::byte* data;
  const char* type;
  Index rank;
  const Index* shape;
};

struct Settings {
  const char* target;
  const char* preset;
  Index interpolation, width, height, shortest_edge, longest_edge, has_alpha;
  Index coordinates, nearest, antialias, excludes_outside;  // Each is -1 if the preset's holds.
  double cubic_a, scale_x, scale_y;                         // The first is 1 if the preset's holds.
  ImageBox roi;
};

AnyView view_of(const Array& array) {
  const TensorInfo info{parse_data_type(array.type).value_or(DataType::User0),
                        std::span(array.shape, std::size_t(array.rank))};
  return {{array.data, storage_bytes(info)}, info};
}

Context context_for(const char* target) { return {parse_target(target).value_or(Target::OpenCl), false}; }

Resize resize_for(const Settings& given) {
  const std::string_view preset = given.preset;
  Resampling rules = preset == "pillow"        ? resampling::pillow
                     : preset == "torchvision" ? resampling::torchvision
                     : preset == "opencv"      ? resampling::opencv
                                               : resampling::plain;
  if (given.coordinates >= 0) rules.coordinates = static_cast<CoordinateMode>(given.coordinates);
  if (given.nearest >= 0) rules.nearest = static_cast<NearestRule>(given.nearest);
  if (given.antialias >= 0) rules.antialias = given.antialias != 0;
  if (given.excludes_outside >= 0) rules.excludes_outside = given.excludes_outside != 0;
  if (given.cubic_a <= 0) rules.cubic_a = static_cast<float>(given.cubic_a);
  return {given.width,
          given.height,
          static_cast<Interpolation>(given.interpolation),
          true,
          rules,
          given.shortest_edge,
          given.longest_edge,
          given.scale_x,
          given.scale_y,
          given.has_alpha != 0,
          given.roi};
}

const char* outcome(const Status& status) {
  static Status last;
  last = status;
  return last.message();
}

}  // namespace

extern "C" {

bool has_target(const char* target) { return is_available(context_for(target).target); }

const char* resized_shape(const Array* in, const Settings* settings, Index* shape) {
  const Result<TensorInfo> info = output_info(view_of(*in).info(), resize_for(*settings));
  for (int axis = 0; info.ok() && axis < info->shape.rank(); ++axis) shape[axis] = info->shape[axis];
  return outcome(info.status());
}

const char* call_resize(const Array* in, const Array* out, const Settings* settings) {
  return outcome(resize(view_of(*in), view_of(*out), resize_for(*settings), context_for(settings->target)));
}

const char* call_letterbox(const Array* in, const Array* out, const char* target) {
  return outcome(letterbox(view_of(*in), view_of(*out), {out->shape[1], out->shape[0]}, context_for(target)).status());
}

const char* call_center_crop(const Array* in, const Array* out, const char* target, int rounding) {
  const CenterCrop how{out->shape[1], out->shape[0], static_cast<CenterRounding>(rounding)};
  return outcome(center_crop(view_of(*in), view_of(*out), how, context_for(target)));
}

const char* call_orient(const Array* in, const Array* out, const char* target, int exif) {
  return outcome(orient(view_of(*in), view_of(*out), Orient::exif(exif), context_for(target)));
}

const char* call_yuv_to_rgb(const Array* in, const Array* out, const char* target, int format) {
  return outcome(yuv_to_rgb(view_of(*in), view_of(*out), {static_cast<YuvFormat>(format)}, context_for(target)));
}

const char* call_warp(const Array* in, const Array* out, const char* target, const PointMap* matrix) {
  const Warp how{out->shape[1], out->shape[0], PointMap::from_opencv(*matrix)};
  return outcome(warp(view_of(*in), view_of(*out), how, context_for(target)));
}

const char* call_regions(const Array* in, const Array* out, const char* target, const ImageBox* boxes) {
  const Regions how{out->shape[0], out->shape[2], out->shape[1]};
  return outcome(
      extract_regions(view_of(*in), std::span(boxes, std::size_t(how.count)), view_of(*out), how, context_for(target)));
}

}  // extern "C"
