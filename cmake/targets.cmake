# penstock_install(TARGET FOLDER [ARGUMENT…]): makes TARGET a part of the product, in FOLDER below the prefix. The
# arguments are those of install(), and the component is `runtime` unless they name another.
# The prefix is laid out as the build folder is, and libraries are found by relative paths, so both can be moved.
function(penstock_install target folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "COMPONENT" "")
  if(NOT arg_COMPONENT)
    set(arg_COMPONENT runtime)
  endif()
  set(libraries lib/penstock)
  cmake_path(RELATIVE_PATH libraries BASE_DIRECTORY ${folder})
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH $ORIGIN/${libraries} INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS ${target} ${arg_UNPARSED_ARGUMENTS} DESTINATION ${folder} COMPONENT ${arg_COMPONENT})
  add_dependencies(product ${target})
endfunction()

# penstock_library(NAME STATIC|SHARED SOURCES … [PUBLIC …] [PRIVATE …]): one folder's library, `penstock_NAME`.
# What plugins link is SHARED, so that it exists once in a process. With its headers, that is also the SDK.
function(penstock_library name type)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(penstock_${name} ${type} ${arg_SOURCES})
  target_include_directories(penstock_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(penstock_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  set_target_properties(penstock_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(type STREQUAL SHARED)
    target_link_options(penstock_${name} PRIVATE LINKER:--no-undefined)
    set_target_properties(penstock_${name} PROPERTIES EXPORT_NAME ${name})
    penstock_install(penstock_${name} lib/penstock EXPORT PenstockTargets INCLUDES DESTINATION include/penstock LIBRARY)
    cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
    install(DIRECTORY ./ DESTINATION include/penstock/${folder} COMPONENT sdk FILES_MATCHING PATTERN *.h)
  endif()
endfunction()

# penstock_plugin(NAME SOURCES … [PRIVATE …]): a plugin, from SOURCES and the folder's plugin.cpp and plugin.json.
# Its code is also the static library `penstock_NAME`, which tests link.
function(penstock_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PRIVATE")
  penstock_library(${name} STATIC SOURCES ${arg_SOURCES} PUBLIC penstock_api PRIVATE ${arg_PRIVATE})
  add_library(${name}_plugin MODULE plugin.cpp)
  target_link_libraries(${name}_plugin PRIVATE penstock_${name} Qt6::Core)
  target_link_options(${name}_plugin PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
  set_target_properties(${name}_plugin PROPERTIES
    AUTOMOC ON
    PREFIX ""
    OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/plugins)
  penstock_install(${name}_plugin lib/penstock/plugins)
endfunction()

# penstock_thrift(NAME SERVICE): the static library `penstock_NAME_thrift`, generated from the folder's NAME.thrift,
# which declares SERVICE. Its users include <SERVICE.h>, which is a system header to them.
function(penstock_thrift name service)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/generated)
  set(sources ${folder}/${name}_types.cpp ${folder}/${service}.cpp)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${sources} ${folder}/${name}_types.h ${folder}/${service}.h
    COMMAND ${THRIFT_COMPILER} --gen cpp:moveable_types,no_default_operators,no_skeleton -out ${folder}
      ${CMAKE_CURRENT_SOURCE_DIR}/${name}.thrift
    DEPENDS ${name}.thrift)
  add_library(penstock_${name}_thrift STATIC ${sources})
  target_include_directories(penstock_${name}_thrift SYSTEM PUBLIC ${folder})
  target_link_libraries(penstock_${name}_thrift PUBLIC PkgConfig::thrift)
  target_compile_options(penstock_${name}_thrift PRIVATE -w)
  set_target_properties(penstock_${name}_thrift PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()
