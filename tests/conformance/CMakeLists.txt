find_package(nlohmann_json CONFIG QUIET)
qkern_require(nlohmann_json_FOUND nlohmann_json)

# Erased views compile every kernel for every type, so optimize lightly. The second flag is what makes g++ fuse
# multiplies with adds, which the bytes must survive.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
  add_compile_options(-O1 $<$<CXX_COMPILER_ID:GNU>:-fexpensive-optimizations>)
endif()

add_library(qkern_cases STATIC runner/operations.cpp runner/case.cpp runner/report.cpp runner/tensor.cpp)
target_include_directories(qkern_cases PUBLIC runner)
target_link_libraries(qkern_cases PUBLIC qkern::qkern)

add_library(qkern_runner OBJECT runner/main.cpp runner/case_file.cpp)
target_link_libraries(qkern_runner PUBLIC qkern_cases nlohmann_json::nlohmann_json)
qkern_add_with_and_without_opencl(qkern_conformance qkern_runner)
file(GLOB vectors CONFIGURE_DEPENDS vectors/*.json)
add_test(NAME conformance COMMAND qkern_conformance ${vectors})

find_library(ARMNN_LIBRARY armnn)
find_path(ARMNN_INCLUDE_DIR armnn/ArmNN.hpp)
if(ARMNN_LIBRARY AND ARMNN_INCLUDE_DIR AND NOT CMAKE_CROSSCOMPILING)
  add_executable(qkern_armnn_tests armnn/main.cpp armnn/cases.cpp armnn/choices.cpp armnn/runtime.cpp)
  target_include_directories(qkern_armnn_tests SYSTEM PRIVATE ${ARMNN_INCLUDE_DIR})
  target_link_libraries(qkern_armnn_tests PRIVATE qkern_cases ${ARMNN_LIBRARY})
  add_test(NAME armnn COMMAND qkern_armnn_tests)
endif()
