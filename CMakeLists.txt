cmake_minimum_required(VERSION 3.21...3.31)

file(STRINGS include/qkern/version.hpp qkern_version REGEX "^#define QKERN_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM qkern_version REPLACE "[^0-9]" "")
list(JOIN qkern_version . qkern_version)
project(qkern VERSION ${qkern_version} DESCRIPTION "Quantized tensor kernels" LANGUAGES CXX)

option(QKERN_NO_SIMD "Use the scalar reference alone, and need no xsimd" OFF)
option(QKERN_INSTALL "Add qkern's install rules" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)

add_library(qkern INTERFACE)
add_library(qkern::qkern ALIAS qkern)
target_compile_features(qkern INTERFACE cxx_std_20)
target_include_directories(qkern INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
if(QKERN_NO_SIMD)
  target_compile_definitions(qkern INTERFACE QKERN_NO_SIMD)
else()
  include(cmake/qkernXsimd.cmake)
  target_link_libraries(qkern INTERFACE qkern::xsimd)
endif()

include(cmake/opencl.cmake)

if(QKERN_INSTALL)
  include(cmake/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests, examples and benchmarks" ON)
  if(BUILD_TESTING)
    enable_testing()
    include(cmake/development.cmake)
    qkern_add_part(tests)
    qkern_add_part(tests/conformance)
    qkern_add_part(tests/fuzz)
    qkern_add_part(examples)
    qkern_add_part(examples/litert)
    qkern_add_part(benchmarks)
  endif()
endif()
