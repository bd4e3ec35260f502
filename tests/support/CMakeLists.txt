penstock_library(test_support STATIC
  SOURCES loopback_port.cpp process.cpp real_redis.cpp temp_folder.cpp test_daemon.cpp test_project.cpp
  PUBLIC penstock_io Boost::json
  PRIVATE penstock_scheduler)
set_source_files_properties(test_project.cpp PROPERTIES
  COMPILE_DEFINITIONS PENSTOCK_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/penstock")
target_compile_options(penstock_test_support PRIVATE -O0)

add_executable(servers servers.cpp)
target_link_libraries(servers PRIVATE penstock_test_support)
