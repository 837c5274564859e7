find_package(CLI11 CONFIG QUIET)
if(TARGET qkern::advisor AND CLI11_FOUND)
  set(has_libraries TRUE)
endif()
qkern_require(has_libraries "FlatBuffers, nlohmann_json and CLI11")

add_executable(qkern-advise main.cpp arguments.cpp json_text.cpp weights.cpp)
target_link_libraries(qkern-advise PRIVATE qkern::advisor CLI11::CLI11)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT CMAKE_BUILD_TYPE)
  # The first run waits for this build, so only the file that loops over weights is optimized.
  set_source_files_properties(arguments.cpp json_text.cpp main.cpp PROPERTIES COMPILE_OPTIONS -O0)
  set_source_files_properties(weights.cpp PROPERTIES COMPILE_OPTIONS -O1)
endif()
install(TARGETS qkern-advise COMPONENT advise EXCLUDE_FROM_ALL)
