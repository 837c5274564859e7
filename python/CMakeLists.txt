# The extension module qkern._core. pip builds it, as pyproject.toml says.
cmake_minimum_required(VERSION 3.21...3.31)
project(qkern_python LANGUAGES CXX)

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden) # Another extension in the process may hold another version of qkern.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Here qkern has vector code of its own, and never includes xsimd. An empty target keeps it from being fetched.
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64|aarch64|arm64|ARM64)$")
  add_library(qkern::xsimd INTERFACE IMPORTED)
endif()
add_subdirectory(.. qkern EXCLUDE_FROM_ALL)
if(NOT MSVC)
  target_compile_options(qkern_compiled PRIVATE -O2) # What the tests and the speed figures are for.
endif()

execute_process(COMMAND "${Python_EXECUTABLE}" -c "import nlohmann_json; print(nlohmann_json.__path__[0], end='')"
                OUTPUT_VARIABLE json_package COMMAND_ERROR_IS_FATAL ANY)

file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${bindings})
target_include_directories(_core SYSTEM PRIVATE "${json_package}/include")
target_link_libraries(_core PRIVATE qkern::compiled Threads::Threads)
if(QKERN_WERROR)
  target_compile_options(_core PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
endif()
install(TARGETS _core LIBRARY DESTINATION qkern)
