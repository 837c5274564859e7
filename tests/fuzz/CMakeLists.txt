include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -fsanitize=fuzzer,address,undefined)
check_cxx_source_compiles([[extern "C" int LLVMFuzzerTestOneInput(const char*, unsigned long) { return 0; }]]
                          QKERN_HAS_LIBFUZZER)
qkern_require(QKERN_HAS_LIBFUZZER "clang with libFuzzer")
qkern_require(nlohmann_json_FOUND nlohmann_json)

# The kernels are compiled once, for every type and target, and the fuzzers share them.
add_library(qkern_fuzz_common OBJECT arithmetic_calls.cpp calls.cpp image_calls.cpp movement_calls.cpp normalization_calls.cpp
                                     pack_calls.cpp tensor.cpp ${PROJECT_SOURCE_DIR}/include/qkern/compiled.cpp)
target_compile_definitions(qkern_fuzz_common PUBLIC QKERN_COMPILED)
set(sanitizers address,undefined,float-cast-overflow)
target_compile_options(qkern_fuzz_common PUBLIC -gline-tables-only -fsanitize=fuzzer-no-link,${sanitizers}
                                                -fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp
                                                -ftrivial-auto-var-init=pattern)
target_link_options(qkern_fuzz_common PUBLIC -fsanitize=fuzzer,${sanitizers})
target_include_directories(qkern_fuzz_common PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(qkern_fuzz_common PUBLIC qkern::qkern)

# NAME_fuzzer.cpp holds the fuzzer NAME.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzzer.cpp)
list(TRANSFORM sources REPLACE .cpp "" OUTPUT_VARIABLE fuzzers)
foreach(fuzzer IN LISTS fuzzers)
  add_executable(${fuzzer} ${fuzzer}.cpp)
  target_link_libraries(${fuzzer} PRIVATE qkern_fuzz_common)
endforeach()
target_link_libraries(config_fuzzer PRIVATE qkern::processor)
