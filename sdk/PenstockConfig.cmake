include(CMakeFindDependencyMacro)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  set(Penstock_FOUND FALSE)
  set(Penstock_NOT_FOUND_MESSAGE "Plugins need GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}.")
  return()
endif()

find_dependency(Boost 1.81 CONFIG COMPONENTS json)
find_dependency(fmt)
find_dependency(Qt6 6.4 COMPONENTS Core)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/PenstockTargets.cmake)
set_property(TARGET Penstock::model APPEND PROPERTY INTERFACE_COMPILE_FEATURES cxx_std_23)

# penstock_add_plugin(NAME SOURCE…): the plugin NAME.so, in the folder `plugins` of the build.
function(penstock_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE Penstock::api Qt6::Core)
  target_compile_definitions(${name} PRIVATE QT_NO_KEYWORDS)
  target_link_options(${name} PRIVATE LINKER:--no-undefined)
  set_target_properties(${name} PROPERTIES
    AUTOMOC ON
    CXX_SCAN_FOR_MODULES OFF
    PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins)
endfunction()

# penstock_add_row_store_test(NAME PLUGIN SOURCE…): the program and test NAME, which holds PLUGIN to the contract of
# RowStore. The sources define rowStoresUnderTest(), and may use PLUGIN_FOLDER.
function(penstock_add_row_store_test name plugin)
  find_package(GTest CONFIG REQUIRED)
  cmake_path(SET kit NORMALIZE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../share/penstock)
  file(GLOB_RECURSE suite ${kit}/tests/*.cpp)
  add_executable(${name} ${suite} ${ARGN})
  target_include_directories(${name} PRIVATE ${kit})
  target_compile_definitions(${name} PRIVATE PLUGIN_FOLDER="$<TARGET_FILE_DIR:${plugin}>")
  target_link_libraries(${name} PRIVATE Penstock::api Boost::json GTest::gmock_main)
  set_target_properties(${name} PROPERTIES CXX_SCAN_FOR_MODULES OFF)
  add_dependencies(${name} ${plugin})
  add_test(NAME ${name} COMMAND ${name})
endfunction()
