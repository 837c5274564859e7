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

set(harness chart.cpp guards.cpp limits.cpp main.cpp peers.cpp results.cpp setup.cpp sweep.cpp table.cpp timing.cpp variations.cpp)
add_executable(qkern_benchmarks ${harness} threads.cpp implementations/bare_loop.cpp implementations/memcpy.cpp)
target_link_libraries(qkern_benchmarks PRIVATE qkern_workloads benchmark::benchmark)
# The harness is compiled as one file, which halves its cost.
set_target_properties(qkern_benchmarks PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${harness} PROPERTIES UNITY_GROUP harness)

# Eigen and the bare loops get their instructions when they are compiled, from the vectorizer. qkern gets neither flag.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native QKERN_HAS_MARCH_NATIVE)
set_property(SOURCE implementations/bare_loop.cpp implementations/eigen.cpp PROPERTY COMPILE_OPTIONS -O3
             $<$<BOOL:${QKERN_HAS_MARCH_NATIVE}>:-march=native>)

find_package(OpenMP QUIET)
if(OpenMP_CXX_FOUND)
  target_link_libraries(qkern_benchmarks PRIVATE OpenMP::OpenMP_CXX)
endif()

set(QKERN_PEERS armnn eigen onednn opencv xnnpack CACHE STRING "The peers to benchmark against, if they are installed")
set(QKERN_PEER_PREFIX "" CACHE PATH "A conda prefix, which is searched for peers before the system")
set(QKERN_PEER_PACKAGES "" CACHE PATH "A folder of Python packages that holds ExecuTorch, for its XNNPACK")
set(QKERN_PEER_PYTHON "" CACHE FILEPATH "A Python that has Pillow and torchvision")

find_package(Eigen3 CONFIG QUIET)
if(Eigen3_FOUND AND eigen IN_LIST QKERN_PEERS)
  target_sources(qkern_benchmarks PRIVATE implementations/eigen.cpp)
  target_link_libraries(qkern_benchmarks PRIVATE Eigen3::Eigen)
  set_source_files_properties(threads.cpp PROPERTIES COMPILE_DEFINITIONS QKERN_HAS_EIGEN)
  # g++ 12 warns of the undefined vectors in its own AVX-512 intrinsics.
  set_property(SOURCE implementations/eigen.cpp APPEND PROPERTY COMPILE_OPTIONS
               "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized;-Wno-maybe-uninitialized>")
else()
  message(STATUS "qkern: benchmarking without eigen")
endif()

# add_peer(NAME HEADER SYMBOL LIBRARY...) uses a peer if its libraries are there, and its header has SYMBOL, which marks
# the versions whose interface we call.
function(add_peer name header symbol)
  set(CMAKE_PREFIX_PATH ${QKERN_PEER_PREFIX} ${CMAKE_PREFIX_PATH})
  find_path(headers ${header} PATH_SUFFIXES opencv5 opencv4 NO_CACHE)
  if(headers)
    file(STRINGS ${headers}/${header} declared REGEX ${symbol})
  endif()
  foreach(library IN LISTS ARGN)
    find_library(${library}_file ${library} NO_CACHE)
    list(APPEND libraries ${${library}_file})
  endforeach()
  if(name IN_LIST QKERN_PEERS AND declared AND NOT libraries MATCHES "NOTFOUND")
    target_sources(qkern_benchmarks PRIVATE implementations/${name}.cpp)
    target_include_directories(qkern_benchmarks SYSTEM PRIVATE ${headers})
    target_link_libraries(qkern_benchmarks PRIVATE ${libraries})
  else()
    message(STATUS "qkern: benchmarking without ${name}")
  endif()
endfunction()
add_peer(armnn armnn/Version.hpp "ARMNN_MAJOR_VERSION 22" armnn)
add_peer(onednn oneapi/dnnl/dnnl.hpp set_scales_mask dnnl)
add_peer(opencv opencv2/imgproc.hpp INTER_LINEAR opencv_imgproc opencv_core)
if(QKERN_PEER_PREFIX AND EXISTS ${QKERN_PEER_PREFIX}/lib/libstdc++.so.6) # Its libraries may need more than the system's.
  target_link_libraries(qkern_benchmarks PRIVATE ${QKERN_PEER_PREFIX}/lib/libstdc++.so.6)
endif()

# XNNPACK has no version of its own, so it goes by the wheel's.
file(GLOB wheel "${QKERN_PEER_PACKAGES}/executorch-*.dist-info")
if(xnnpack IN_LIST QKERN_PEERS AND wheel MATCHES "executorch-([^/]+)\\.dist-info$")
  target_sources(qkern_benchmarks PRIVATE implementations/xnnpack.cpp)
  set_source_files_properties(implementations/xnnpack.cpp PROPERTIES COMPILE_DEFINITIONS
                              QKERN_EXECUTORCH_VERSION="${CMAKE_MATCH_1}")
  target_link_libraries(qkern_benchmarks PRIVATE ${QKERN_PEER_PACKAGES}/executorch/lib/libexecutorch_backend_xnnpack.so)
else()
  message(STATUS "qkern: benchmarking without xnnpack")
endif()

if(QKERN_PEER_PYTHON)
  set(definitions QKERN_PEER_PYTHON="${QKERN_PEER_PYTHON}" QKERN_PEER_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/implementations/python_peers.py")
  foreach(package IN ITEMS PILLOW TORCHVISION)
    execute_process(COMMAND ${QKERN_PEER_PYTHON} -c "import importlib.metadata as m; print(m.version('${package}'), end='')"
                    OUTPUT_VARIABLE version COMMAND_ERROR_IS_FATAL ANY)
    list(APPEND definitions QKERN_${package}_VERSION="${version}")
  endforeach()
  target_sources(qkern_benchmarks PRIVATE implementations/python_peers.cpp)
  set_property(SOURCE implementations/python_peers.cpp PROPERTY COMPILE_DEFINITIONS ${definitions})
else()
  message(STATUS "qkern: benchmarking without Pillow and torchvision")
endif()
