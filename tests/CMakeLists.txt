find_package(doctest CONFIG QUIET)
find_package(Eigen3 CONFIG QUIET) # With no version, since Eigen's package rejects any other major one.
qkern_require(doctest_FOUND doctest)
qkern_require(Eigen3_FOUND Eigen)

# NAME_test.cpp holds the doctest suite NAME.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM sources REPLACE _test.cpp "" OUTPUT_VARIABLE suites)
set(QKERN_SUITES "" CACHE STRING "The test suites to build, such as pad. Empty means all")
if(QKERN_SUITES)
  set(suites ${QKERN_SUITES})
  list(TRANSFORM suites APPEND _test.cpp OUTPUT_VARIABLE sources)
endif()

add_executable(qkern_tests ${sources} support/main.cpp support/eigen_oracle.cpp)
target_include_directories(qkern_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(qkern_tests PRIVATE qkern::qkern doctest::doctest Eigen3::Eigen)
target_compile_definitions(qkern_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# Each suite runs every type on every target, so they share one translation unit, and compile those rows once.
set_target_properties(qkern_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(support/main.cpp support/eigen_oracle.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

foreach(suite IN LISTS suites)
  add_test(NAME ${suite} COMMAND qkern_tests --test-suite=${suite})
  set_tests_properties(${suite} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()
if(large IN_LIST suites)
  set_tests_properties(large PROPERTIES LABELS long)
endif()
