find_package(benchmark CONFIG QUIET)
find_package(Eigen3 CONFIG QUIET)
qkern_require(benchmark_FOUND "Google Benchmark")
qkern_require(Eigen3_FOUND Eigen)

add_executable(qkern_benchmarks main.cpp problem.cpp ratio_table.cpp workloads.cpp
                                implementations/eigen.cpp implementations/memcpy.cpp implementations/qkern.cpp)
target_include_directories(qkern_benchmarks PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(qkern_benchmarks PRIVATE qkern::qkern benchmark::benchmark Eigen3::Eigen)

# Eigen picks its instructions when it is compiled, and leaves casts to the vectorizer. qkern gets neither flag.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native QKERN_HAS_MARCH_NATIVE)
if(QKERN_HAS_MARCH_NATIVE)
  set_source_files_properties(implementations/eigen.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
endif()

# A peer is used if its library is there and has the interface that we call.
function(add_peer name library header symbol)
  find_library(QKERN_${name}_LIBRARY ${library})
  find_file(QKERN_${name}_HEADER ${header})
  if(QKERN_${name}_LIBRARY AND QKERN_${name}_HEADER)
    file(STRINGS ${QKERN_${name}_HEADER} declared REGEX ${symbol})
  endif()
  if(declared)
    target_sources(qkern_benchmarks PRIVATE implementations/${name}.cpp)
    target_link_libraries(qkern_benchmarks PRIVATE ${QKERN_${name}_LIBRARY})
  else()
    message(STATUS "qkern: benchmarking without ${name}")
  endif()
endfunction()
add_peer(xnnpack XNNPACK xnnpack.h "XNN_NO_CVT_OPERATORS")
add_peer(onednn dnnl oneapi/dnnl/dnnl.hpp "set_output_scales")
