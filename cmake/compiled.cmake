# qkern::compiled, which builds the kernels once. It is built in the project that uses it, with that project's compiler
# and flags, and only if something links it. Both the source tree and the installed package use this file.
add_library(qkern_compiled STATIC EXCLUDE_FROM_ALL "${qkern_include_folder}/qkern/compiled.cpp")
add_library(qkern::compiled ALIAS qkern_compiled)
target_compile_definitions(qkern_compiled PUBLIC QKERN_COMPILED)
target_link_libraries(qkern_compiled PUBLIC qkern::qkern)
set_target_properties(qkern_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_SCAN_FOR_MODULES OFF)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC) # So that a linker can drop the kernels that nothing calls.
  target_compile_options(qkern_compiled PRIVATE -ffunction-sections -fdata-sections -fvisibility-inlines-hidden)
endif()
