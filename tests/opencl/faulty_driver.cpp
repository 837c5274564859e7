// The program's own definitions of OpenCL's functions take the place of the loader's, and pass each call on to them.
#include "faulty_driver.hpp"

#include <qkern/opencl/bindings.hpp>

#include <dlfcn.h>

namespace {

qkern::test::Faults current_faults;

template <class Function>
Function* loaders(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

qkern::test::FaultyDriver::FaultyDriver(const Faults& faults) { current_faults = faults; }
qkern::test::FaultyDriver::~FaultyDriver() { current_faults = {}; }

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name): OpenCL names these.
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts, const size_t* lengths,
                                     cl_int* error) {
  static const auto next = loaders<decltype(clCreateProgramWithSource)>(__func__);
  if (current_faults.correct_code.empty()) return next(context, count, texts, lengths, error);
  std::string source(texts[0], lengths[0]);  // The bindings pass one text.
  const std::size_t place = source.find(current_faults.correct_code);
  if (place != std::string::npos && source.find(current_faults.only_beside) != std::string::npos) {
    source.replace(place, current_faults.correct_code.size(), current_faults.wrong_code);
  }
  const char* text = source.c_str();
  return next(context, 1, &text, nullptr, error);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t size,
                                void* value, size_t* written) {
  static const auto next = loaders<decltype(clGetKernelWorkGroupInfo)>(__func__);
  const cl_int error = next(kernel, device, name, size, value, written);
  if (name == CL_KERNEL_WORK_GROUP_SIZE && value != nullptr && current_faults.kernel_work_items != 0) {
    *static_cast<size_t*>(value) = current_faults.kernel_work_items;
  }
  return error;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waits, const cl_event* events,
                              cl_event* event) {
  static const auto next = loaders<decltype(clEnqueueNDRangeKernel)>(__func__);
  const std::size_t limit = current_faults.kernel_work_items;
  if (limit != 0 && local != nullptr && local[0] > limit) return CL_INVALID_WORK_GROUP_SIZE;
  return next(queue, kernel, rank, offset, global, local, waits, events, event);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* written) {
  static const auto next = loaders<decltype(clGetDeviceInfo)>(__func__);
  const cl_int error = next(device, name, size, value, written);
  if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && value != nullptr && current_faults.largest_allocation != 0) {
    *static_cast<cl_ulong*>(value) = current_faults.largest_allocation;
  }
  return error;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* contents, cl_int* error) {
  static const auto next = loaders<decltype(clCreateBuffer)>(__func__);
  const bool is_too_large = current_faults.largest_allocation != 0 && size > current_faults.largest_allocation;
  if (!is_too_large && (!current_faults.is_out_of_memory || contents != nullptr)) {
    return next(context, flags, size, contents, error);
  }
  if (error != nullptr) *error = is_too_large ? CL_INVALID_BUFFER_SIZE : CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return nullptr;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
