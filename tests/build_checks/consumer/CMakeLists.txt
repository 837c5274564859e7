# A user's project. It gets qkern in whichever way its variables say.
cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES CXX)
include(CTest) # Turns BUILD_TESTING on, which must not bring in qkern's own programs.

if(QKERN_FOLDER)
  add_subdirectory(${QKERN_FOLDER} qkern)
elseif(QKERN_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(qkern GIT_REPOSITORY ${QKERN_GIT_URL} GIT_TAG ${QKERN_GIT_TAG})
  FetchContent_MakeAvailable(qkern)
else()
  find_package(qkern 0.1 REQUIRED)
endif()

set(LIBRARY qkern::qkern CACHE STRING "The target to link")
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE ${LIBRARY})
