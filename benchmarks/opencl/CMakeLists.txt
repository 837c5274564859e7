if(TARGET qkern::opencl)
  set(has_opencl TRUE)
endif()
qkern_require(has_opencl "OpenCL and its C++ bindings")

add_executable(qkern_opencl_benchmarks main.cpp)
target_link_libraries(qkern_opencl_benchmarks PRIVATE qkern::opencl)

# The device's own clock times everything, so the host's code does not matter.
target_compile_definitions(qkern_opencl_benchmarks PRIVATE QKERN_NO_SIMD)
target_compile_options(qkern_opencl_benchmarks PRIVATE -O0)
