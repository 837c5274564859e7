// Khronos' C++ bindings, and their errors as a `Status`.
#pragma once

#include <qkern/core/message.hpp>

// A program that wants a later version defines these, or includes the bindings first. qkern calls only 1.2.
#if !defined(CL_HPP_TARGET_OPENCL_VERSION)
#define CL_HPP_TARGET_OPENCL_VERSION 120
#endif
#if !defined(CL_HPP_MINIMUM_OPENCL_VERSION) && CL_HPP_TARGET_OPENCL_VERSION == 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#endif
#include <CL/opencl.hpp>

#include <exception>
#include <initializer_list>

namespace qkern::inline QKERN_ISA::detail::ocl {

inline Status failure(const std::initializer_list<Phrase>& why) {
  return Message().append({"opencl: "}).append(why).status(StatusCode::Unavailable);
}

/// The errors that a correct program can meet.
constexpr const char* error_name(cl_int error) {
  switch (error) {
    case CL_DEVICE_NOT_AVAILABLE: return "CL_DEVICE_NOT_AVAILABLE";
    case CL_COMPILER_NOT_AVAILABLE: return "CL_COMPILER_NOT_AVAILABLE";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "CL_MEM_OBJECT_ALLOCATION_FAILURE";
    case CL_OUT_OF_RESOURCES: return "CL_OUT_OF_RESOURCES";
    case CL_OUT_OF_HOST_MEMORY: return "CL_OUT_OF_HOST_MEMORY";
    case CL_BUILD_PROGRAM_FAILURE: return "CL_BUILD_PROGRAM_FAILURE";
    case CL_MAP_FAILURE: return "CL_MAP_FAILURE";
    case CL_INVALID_BUILD_OPTIONS: return "CL_INVALID_BUILD_OPTIONS";
    case CL_INVALID_WORK_GROUP_SIZE: return "CL_INVALID_WORK_GROUP_SIZE";
    case CL_INVALID_BUFFER_SIZE: return "CL_INVALID_BUFFER_SIZE";
    default: return "an error";
  }
}

/// The outcome of a call, whose purpose reads as in "making a queue".
inline Status outcome_of(const char* purpose, cl_int error) {
  return error == CL_SUCCESS ? Status() : failure({purpose, " failed with ", error_name(error), " (", error, ")"});
}

/// `call()`, or a `Status` for what it throws: the host's allocations may, and so may the bindings if so configured.
template <class Call>
auto without_exceptions(const Call& call) noexcept -> decltype(call()) {
#if defined(__cpp_exceptions)
  try {
    return call();
  } catch (const std::exception& error) {
    return failure({"a call failed with the exception ", error.what()});
  }
#else
  return call();
#endif
}

}  // namespace qkern::inline QKERN_ISA::detail::ocl
