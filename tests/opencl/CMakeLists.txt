find_package(doctest CONFIG QUIET)
find_package(Eigen3 CONFIG QUIET)
find_package(Threads)
if(TARGET qkern::opencl)
  set(has_opencl TRUE)
endif()
qkern_require(has_opencl "OpenCL and its C++ bindings")
qkern_require(doctest_FOUND doctest)
qkern_require(Eigen3_FOUND Eigen)

# The suites of the kernels that the device has, which compare with exact arithmetic and with Eigen.
set(kernel_suites convert/convert requantize/requantize standardize/standardize pad/pad permute/permute edge_cases
                  norm/layer_norm norm/normalizations lrn/local_response_norm)
list(TRANSFORM kernel_suites REPLACE "(.+)" "../kernels/\\1_test.cpp" OUTPUT_VARIABLE kernel_sources)

add_executable(qkern_opencl_tests main.cpp device_test.cpp plan_test.cpp known_answer_test.cpp limits_test.cpp
                                  faulty_driver.cpp ${kernel_sources} doctest.cpp ../support/eigen_oracle.cpp)
target_include_directories(qkern_opencl_tests PRIVATE ..)
target_link_libraries(qkern_opencl_tests PRIVATE qkern::opencl doctest::doctest Eigen3::Eigen Threads::Threads
                                                 ${CMAKE_DL_LIBS})

# The device's compiler makes the code under test, so the host's need not work hard.
target_compile_definitions(qkern_opencl_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS QKERN_NO_SIMD)
target_compile_options(qkern_opencl_tests PRIVATE -O0)
set_target_properties(qkern_opencl_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(doctest.cpp ../support/eigen_oracle.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
