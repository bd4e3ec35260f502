add_executable(bench
  alerts.cpp commands.cpp counters.cpp databases.cpp gui.cpp large_project.cpp main.cpp measure.cpp quality.cpp redis_reader.cpp
  scheduler.cpp serving.cpp transfer.cpp)
target_link_libraries(bench PRIVATE penstock_test_support penstock_state penstock_test_counters penstock_test_desktop)
target_compile_options(bench PRIVATE -O0)
target_sources(bench PRIVATE hbase.cpp)
target_link_libraries(bench PRIVATE penstock_hbase penstock_hbase_thrift)
