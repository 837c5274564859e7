// Copies between host tensors and dense ones on the device. Only elements travel, never the gaps between them.
#pragma once

#include <qkern/engine/element.hpp>
#include <qkern/formats/names.hpp>
#include <qkern/opencl/runtime.hpp>

#include <cstddef>
#include <cstring>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::ocl {

inline TensorInfo dense(const TensorInfo& info) { return {info.type, info.shape, info.quantization}; }

/// Whether the strides, if any were given, make a difference.
inline bool is_dense(const TensorInfo& info) { return strides_of(info) == strides_of(dense(info)); }

/// Between tensors of one type and shape, which has at least one axis and one element.
inline void copy_elements(const AnyConstView& from, const AnyView& to) {
  const Shape& shape = from.info().shape;
  const int last = shape.rank() - 1;
  const Index size = facts_for(from.info().type).bytes;
  const Index from_stride = size * strides_of(from.info())[last];
  const Index first = first_offset(from.info());
  const Index to_stride = size * strides_of(to.info())[last];
  reference::for_each_along(shape, 0, last, reference::coordinates_of(shape, 0), [&](const Dims& at) {
    const std::byte* source = from.buffer().data() + size * (first + reference::offset_of(from.info(), at));
    std::byte* target = to.buffer().data() + size * reference::offset_of(to.info(), at);
    if (from_stride == size && to_stride == size) {
      std::memcpy(target, source, to_size(size * shape[last]));
    } else {
      for (Index i = 0; i < shape[last]; ++i) copy_element(target + i * to_stride, source + i * from_stride, size);
    }
  });
}

/// Returns when `from` has been read.
inline Status upload(Runtime& runtime, const AnyConstView& from, const cl::Buffer& to) {
  const std::size_t bytes = storage_bytes(dense(from.info()));
  if (bytes == 0) return {};
  std::vector<std::byte> gathered(is_dense(from.info()) ? 0 : bytes);
  if (!gathered.empty()) copy_elements(from, view(gathered, dense(from.info())));
  const std::byte* data = gathered.empty() ? from.buffer().data() : gathered.data();
  runtime.count(&opencl::Counters::uploads);
  return outcome_of("copying to the device", runtime.queue().enqueueWriteBuffer(to, CL_TRUE, 0, bytes, data));
}

/// Returns when `to` has been written.
inline Status download(Runtime& runtime, const cl::Buffer& from, const AnyView& to) {
  const std::size_t bytes = storage_bytes(dense(to.info()));
  if (bytes == 0) return {};
  std::vector<std::byte> gathered(is_dense(to.info()) ? 0 : bytes);
  std::byte* data = gathered.empty() ? to.buffer().data() : gathered.data();
  runtime.count(&opencl::Counters::downloads);
  const cl_int error = runtime.queue().enqueueReadBuffer(from, CL_TRUE, 0, bytes, data);
  if (error == CL_SUCCESS && !gathered.empty()) copy_elements(view(gathered, dense(to.info())), to);
  return outcome_of("copying from the device", error);
}

}  // namespace qkern::inline QKERN_ISA::detail::ocl
