find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# penstock_test(NAME SOURCES … [PRIVATE …]): the test program `NAME_test`, each of whose tests ctest runs by itself.
function(penstock_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PRIVATE")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE penstock_test_support GTest::gmock_main rapidcheck ${arg_PRIVATE})
  target_compile_options(${name}_test PRIVATE -O0)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 120 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

add_subdirectory(support)
add_subdirectory(plugins/sources)
add_subdirectory(e2e)
add_subdirectory(core)
add_subdirectory(scheduler)
add_subdirectory(quality)
add_subdirectory(monitor)
add_subdirectory(plugins/conformance)
add_subdirectory(bench)
