// Which operations the device does, and which of them can share a kernel.
#pragma once

#include <qkern/engine/backend.hpp>
#include <qkern/kernels/convert/descriptor.hpp>
#include <qkern/kernels/crop/descriptor.hpp>
#include <qkern/kernels/lrn/descriptor.hpp>
#include <qkern/kernels/norm/descriptor.hpp>
#include <qkern/kernels/pad/descriptor.hpp>
#include <qkern/kernels/permute/descriptor.hpp>
#include <qkern/kernels/requantize/reference.hpp>
#include <qkern/kernels/select_channels/descriptor.hpp>
#include <qkern/kernels/standardize/descriptor.hpp>
#include <qkern/opencl/layout.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

namespace qkern::inline QKERN_ISA::detail::ocl {

template <class... Descriptors>
bool is_one_of(const Operation& operation) {
  return ((std::string_view(operation.kernel) == Descriptors::kernel) || ...);
}

/// The descriptor, or null if it is of another type.
template <class Descriptor>
const Descriptor* descriptor_of(const Operation& operation) {
  return is_one_of<Descriptor>(operation) ? static_cast<const Descriptor*>(operation.descriptor) : nullptr;
}

inline bool moves(const Operation& operation) { return is_one_of<Pad, Crop, Permute, SelectChannels>(operation); }

inline bool normalizes(const Operation& operation) {
  return is_one_of<LocalResponseNorm, LayerNorm, KeptLayerNorm, RmsNorm, L2Norm>(operation);
}

/// What `rescaled_axis` gives when there is more than one, as with blocks.
inline constexpr int several_axes = -2;

/// The axis that the parameters of a fixed-point requantize follow, or -1.
inline int rescaled_axis(const Operation& operation) {
  if (is_blocked(operation.in->quantization) || is_blocked(operation.out->quantization)) return several_axes;
  const auto* how = descriptor_of<Requantize>(operation);
  int found = how != nullptr ? array_axis(*how, operation.in->shape.rank()) : -1;
  for (const int axis : {quantized_axis(*operation.in), quantized_axis(*operation.out)}) {
    if (axis >= 0 && found >= 0 && axis != found) return several_axes;
    found = std::max(found, axis);
  }
  return found;
}

/// Why the device cannot take this tensor, or null.
inline const char* obstacle_of(const TensorInfo& info) {
  const TypeFacts& type = facts_for(info.type);
  if (type.bytes == 0) return "it has no code for a codec of your own";
  if (type.is_packed()) return "it has no 4-bit or 2-bit types";
  const auto is_too_many = [](Index count) { return count > most_elements; };
  if (is_too_many(info.element_count()) || std::any_of(info.shape.begin(), info.shape.end(), is_too_many)) {
    return "its tensors have under 2^30 elements";
  }
  return nullptr;
}

/// Why the device cannot do this, or null.
inline const char* obstacle_of(const Operation& operation) {
  if (!moves(operation) && !normalizes(operation) && !is_one_of<Convert, Requantize, Standardize>(operation))
    return "it does not have this kernel";
  for (const TensorInfo* info : {operation.in, operation.out}) {
    if (const char* obstacle = obstacle_of(*info)) return obstacle;
  }
  if (is_one_of<Requantize>(operation) && rescaled_axis(operation) == several_axes) {
    return "its fixed-point parameters follow one axis at most";
  }
  return nullptr;
}

/// The most transforms that an operation becomes.
inline int most_transforms_of(const Operation& operation) {
  if (is_one_of<Permute>(operation)) return 0;
  return 3 + (is_one_of<Pad, Crop>(operation) ? operation.in->shape.rank() : 0);
}

/// How many of the first operations one kernel does. A normalization takes elementwise work on both sides, but nothing
/// that moves elements. An empty result ends a kernel, which then never runs.
inline std::size_t fusible_count(std::span<const Operation> operations) {
  bool has_moved = false;
  bool has_normalized = false;
  int transforms = 0;
  std::size_t count = 0;
  for (const Operation& operation : operations) {
    transforms += most_transforms_of(operation);
    const bool clashes = normalizes(operation) ? has_moved || has_normalized : has_normalized && moves(operation);
    if (clashes || transforms > MostTransforms) break;
    has_moved = has_moved || moves(operation);
    has_normalized = has_normalized || normalizes(operation);
    ++count;
    if (operation.out->element_count() == 0) break;
  }
  return count;
}

}  // namespace qkern::inline QKERN_ISA::detail::ocl
