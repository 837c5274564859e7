# qkern::opencl, where the OpenCL loader and Khronos' C++ bindings are installed.
find_package(OpenCL QUIET)
find_path(QKERN_OPENCL_HPP_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
if(OpenCL_FOUND AND QKERN_OPENCL_HPP_DIR)
  add_library(qkern_opencl INTERFACE ${qkern_imported}) # The installed package uses this file too.
  add_library(qkern::opencl ALIAS qkern_opencl)
  target_include_directories(qkern_opencl SYSTEM INTERFACE $<BUILD_INTERFACE:${QKERN_OPENCL_HPP_DIR}>)
  target_link_libraries(qkern_opencl INTERFACE qkern::qkern OpenCL::OpenCL)
endif()
