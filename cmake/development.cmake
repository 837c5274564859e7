# Settings for qkern's own tests, examples and benchmarks. None of this reaches a consumer.
set(QKERN_PARTS "" CACHE STRING "The folders to build, such as tests or examples. Empty means all whose dependencies are found")
option(QKERN_WERROR "Treat warnings in qkern's own programs as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
  add_compile_options(-O2) # What most users build with, and what the speed figures are for.
endif()
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow $<$<BOOL:${QKERN_WERROR}>:-Werror>
                      $<$<CXX_COMPILER_ID:GNU>:-Wno-psabi>)
endif()

function(qkern_add_part part)
  if(NOT QKERN_PARTS OR part IN_LIST QKERN_PARTS)
    add_subdirectory(${part})
  endif()
endfunction()

# Leaves the calling part if a dependency is missing. That is an error if the part was asked for by name.
macro(qkern_require found what)
  if(NOT ${found})
    file(RELATIVE_PATH part "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
    if(QKERN_PARTS)
      message(FATAL_ERROR "qkern: ${part} need ${what}. ${part}/run installs it on Debian and Ubuntu.")
    endif()
    message(STATUS "qkern: leaving out ${part}, which need ${what}. ${part}/run installs it.")
    return()
  endif()
endmacro()

# Adds the program NAME, and NAME_opencl where it can. Only open_device() is compiled for each, so that NAME needs no OpenCL.
function(qkern_add_with_and_without_opencl name objects)
  set(source ${PROJECT_SOURCE_DIR}/examples/support/open_device.cpp)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${objects})
  target_compile_definitions(${name} PRIVATE QKERN_WITHOUT_OPENCL)
  if(TARGET qkern::opencl AND NOT CMAKE_CROSSCOMPILING)
    add_executable(${name}_opencl ${source})
    target_link_libraries(${name}_opencl PRIVATE ${objects} qkern::opencl)
  endif()
endfunction()
