find_package(doctest CONFIG QUIET)
find_package(Eigen3 CONFIG QUIET) # With no version, since Eigen's package rejects any other major one.
qkern_require(doctest_FOUND doctest)
qkern_require(Eigen3_FOUND Eigen)
qkern_require(nlohmann_json_FOUND nlohmann_json)

find_package(Threads REQUIRED)

option(QKERN_TEST_HEADER_ONLY "Test the header-only mode, and not the compiled one" OFF)
set(QKERN_SUITES "" CACHE STRING "The test suites to build, such as pad. Empty means all")

# NAME_test.cpp holds the doctest suite NAME, in the folder that matches the headers that it tests.
foreach(folder IN ITEMS core simd formats engine kernels pipeline processor debug testing)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  foreach(source IN LISTS found)
    string(REGEX REPLACE ".*/(.*)_test.cpp" "\\1" suite ${source})
    if(NOT QKERN_SUITES OR suite IN_LIST QKERN_SUITES)
      list(APPEND suites ${suite})
      list(APPEND sources ${source})
    endif()
  endforeach()
endforeach()

add_executable(qkern_tests ${sources} support/main.cpp support/eigen_oracle.cpp)
target_include_directories(qkern_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(qkern_tests PRIVATE $<IF:$<BOOL:${QKERN_TEST_HEADER_ONLY}>,qkern::qkern,qkern::compiled>
                                          qkern::processor doctest::doctest Eigen3::Eigen Threads::Threads)
target_compile_definitions(qkern_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
if(NOT QKERN_TEST_HEADER_ONLY AND NOT CMAKE_CXX_FLAGS MATCHES "-O[03]" AND CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(qkern_tests PRIVATE -Og) # The kernels are in the library, and the tests build much sooner so.
endif()

# The suites share one translation unit, so that they compile their support once. The library builds beside it.
set_target_properties(qkern_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(processor/processor_test.cpp support/main.cpp support/eigen_oracle.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

foreach(suite IN LISTS suites)
  add_test(NAME ${suite} COMMAND qkern_tests --test-suite=${suite})
  set_tests_properties(${suite} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()
if(large IN_LIST suites)
  set_tests_properties(large PROPERTIES LABELS long)
endif()
