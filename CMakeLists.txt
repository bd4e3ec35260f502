cmake_minimum_required(VERSION 3.25)
project(Penstock VERSION 0.1.0 LANGUAGES CXX)

option(PENSTOCK_TESTS "Build the tests and benchmarks" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/penstock)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_compile_options(-Wall -Wextra -fno-semantic-interposition)
add_compile_definitions(QT_NO_KEYWORDS)
add_link_options(LINKER:--as-needed)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(resources)
add_subdirectory(core)
add_subdirectory(plugins)
add_subdirectory(scheduler)
add_subdirectory(quality)
add_subdirectory(app)

if(PENSTOCK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
