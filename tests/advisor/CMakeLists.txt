# The command's tests are in Python: see run. These two programs test what the command does not reach.
find_package(doctest CONFIG QUIET)
if(TARGET qkern::advisor AND doctest_FOUND)
  set(has_libraries TRUE)
endif()
qkern_require(has_libraries "FlatBuffers, nlohmann_json and doctest")

add_executable(qkern_advisor_tests pipeline_test.cpp)
target_link_libraries(qkern_advisor_tests PRIVATE qkern::advisor doctest::doctest)
target_compile_definitions(qkern_advisor_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
if(TARGET qkern::opencl)
  target_link_libraries(qkern_advisor_tests PRIVATE qkern::opencl)
  target_compile_definitions(qkern_advisor_tests PRIVATE QKERN_TEST_OPENCL)
endif()

include(CheckCXXSourceCompiles)
set(sanitizers -fsanitize=fuzzer,address,undefined,float-cast-overflow)
set(CMAKE_REQUIRED_FLAGS ${sanitizers})
check_cxx_source_compiles([[extern "C" int LLVMFuzzerTestOneInput(const char*, unsigned long) { return 0; }]]
                          QKERN_HAS_LIBFUZZER)
if(QKERN_HAS_LIBFUZZER)
  add_executable(model_fuzzer model_fuzzer.cpp)
  target_link_libraries(model_fuzzer PRIVATE qkern::advisor)
  # The loops have fuzzers of their own. The assertions catch an index that leaves a span but stays within the file.
  target_compile_definitions(model_fuzzer PRIVATE QKERN_NO_SIMD _GLIBCXX_ASSERTIONS)
  target_compile_options(model_fuzzer PRIVATE ${sanitizers} -fno-sanitize-recover=all -gline-tables-only
                                              -fno-sanitize-coverage=trace-cmp,stack-depth)
  target_link_options(model_fuzzer PRIVATE ${sanitizers})
endif()
