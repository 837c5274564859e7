#pragma once

#include <qkern/core/tensor_info.hpp>
#include <qkern/opencl/bindings.hpp>

#include <cstddef>

namespace qkern::opencl {

/// A tensor in a device's memory. Nothing is checked until a plan runs on it.
struct BufferView {
  cl::Buffer buffer{};     ///< Of the device's context. `cl::Buffer(handle, true)` wraps a `cl_mem`.
  TensorInfo info{};       ///< The type, shape, quantization and strides.
  std::size_t offset = 0;  ///< Of the first element, in bytes. A multiple of an element's size.
};

}  // namespace qkern::opencl
