# A user's project that wants the opt-in parts, from a folder or from the installed package.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(QKERN_FOLDER)
  add_subdirectory(${QKERN_FOLDER} qkern)
else()
  find_package(qkern REQUIRED)
  find_package(qkern REQUIRED COMPONENTS opencl advisor processor) # As when two dependencies each ask for qkern.
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE qkern::opencl qkern::advisor qkern::processor)
