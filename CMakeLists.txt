cmake_minimum_required(VERSION 4.4)
project(Penstock VERSION 0.1.0 LANGUAGES CXX)

option(PENSTOCK_TESTS "Build the tests and benchmarks" OFF)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Penstock needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/penstock)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_compile_options(-Wall -Wextra -fno-semantic-interposition)
add_compile_definitions(QT_NO_KEYWORDS)
add_link_options(LINKER:--as-needed)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

# All that is installed.
add_custom_target(product)

add_subdirectory(resources)
add_subdirectory(core)
add_subdirectory(plugins)
add_subdirectory(scheduler)
add_subdirectory(quality)
add_subdirectory(monitor)
add_subdirectory(app)
add_subdirectory(gui)
add_subdirectory(sdk)
add_subdirectory(packaging)

if(PENSTOCK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
