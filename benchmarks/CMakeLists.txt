# The workloads, and qkern's calls for them.
add_library(qkern_workloads OBJECT implementations/qkern.cpp problem.cpp workloads.cpp)
target_include_directories(qkern_workloads PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(qkern_workloads PUBLIC qkern::qkern)
set_target_properties(qkern_workloads PROPERTIES EXCLUDE_FROM_ALL ON)

# What benchmarks/neon traces. It needs no other library, so it cross-compiles.
add_executable(qkern_probe EXCLUDE_FROM_ALL probe.cpp)
target_link_libraries(qkern_probe PRIVATE qkern_workloads)
if(QKERN_PROBE_ONLY)
  return()
endif()

find_package(benchmark CONFIG QUIET)
qkern_require(benchmark_FOUND "Google Benchmark")

set(harness chart.cpp main.cpp peers.cpp results.cpp sweep.cpp table.cpp timing.cpp variations.cpp)
add_executable(qkern_benchmarks ${harness} threads.cpp implementations/memcpy.cpp)
target_link_libraries(qkern_benchmarks PRIVATE qkern_workloads benchmark::benchmark)
# The harness is compiled as one file, which halves its cost.
set_target_properties(qkern_benchmarks PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${harness} PROPERTIES UNITY_GROUP harness)

find_package(OpenMP QUIET)
if(OpenMP_CXX_FOUND)
  target_link_libraries(qkern_benchmarks PRIVATE OpenMP::OpenMP_CXX)
endif()

set(QKERN_PEERS armnn eigen onednn opencv xnnpack CACHE STRING "The peers to benchmark against, if they are installed")

find_package(Eigen3 CONFIG QUIET)
if(Eigen3_FOUND AND eigen IN_LIST QKERN_PEERS)
  target_sources(qkern_benchmarks PRIVATE implementations/eigen.cpp)
  target_link_libraries(qkern_benchmarks PRIVATE Eigen3::Eigen)
  set_source_files_properties(threads.cpp PROPERTIES COMPILE_DEFINITIONS QKERN_HAS_EIGEN)
  # Eigen picks its instructions when it is compiled, and leaves casts to the vectorizer. qkern gets neither flag.
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-march=native QKERN_HAS_MARCH_NATIVE)
  set_source_files_properties(implementations/eigen.cpp PROPERTIES COMPILE_OPTIONS
                              "-O3;$<$<BOOL:${QKERN_HAS_MARCH_NATIVE}>:-march=native>")
else()
  message(STATUS "qkern: benchmarking without eigen")
endif()

# add_peer(NAME HEADER SYMBOL LIBRARY...) uses a peer if its libraries are there, and its header has SYMBOL, which marks
# the versions whose interface we call.
function(add_peer name header symbol)
  find_path(QKERN_${name}_INCLUDE_DIR ${header} PATH_SUFFIXES opencv4)
  if(QKERN_${name}_INCLUDE_DIR)
    file(STRINGS ${QKERN_${name}_INCLUDE_DIR}/${header} declared REGEX ${symbol})
  endif()
  foreach(library IN LISTS ARGN)
    find_library(QKERN_${library}_LIBRARY ${library})
    list(APPEND libraries ${QKERN_${library}_LIBRARY})
  endforeach()
  if(name IN_LIST QKERN_PEERS AND declared AND NOT libraries MATCHES "NOTFOUND")
    target_sources(qkern_benchmarks PRIVATE implementations/${name}.cpp)
    target_include_directories(qkern_benchmarks SYSTEM PRIVATE ${QKERN_${name}_INCLUDE_DIR})
    target_link_libraries(qkern_benchmarks PRIVATE ${libraries})
  else()
    message(STATUS "qkern: benchmarking without ${name}")
  endif()
endfunction()
add_peer(armnn armnn/Version.hpp "ARMNN_MAJOR_VERSION 22" armnn)
add_peer(onednn oneapi/dnnl/dnnl.hpp set_output_scales dnnl)
add_peer(opencv opencv2/imgproc.hpp INTER_LINEAR opencv_imgproc opencv_core)
add_peer(xnnpack xnnpack.h XNN_NO_CVT_OPERATORS XNNPACK)
