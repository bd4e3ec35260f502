# The tests on servers that need Java, each a `penstock_test(NAME CLUSTER …)`.

penstock_test(hbase CLUSTER
  SOURCES
    hbase_conformance.cpp hbase_load_test.cpp hbase_serving_test.cpp hbase_table_test.cpp hbase_switch_test.cpp
    ../plugins/conformance/row_store_test.cpp
  PRIVATE penstock_api)
target_sources(hbase_test PRIVATE hbase_counters_test.cpp)
target_link_libraries(hbase_test PRIVATE penstock_test_counters)
add_dependencies(hbase_test penstock)

penstock_test(hadoop CLUSTER
  SOURCES
    hadoop_servers.cpp hdfs_test.cpp hive_conformance.cpp hive_login_test.cpp hive_queries_test.cpp
    hive_tables_test.cpp morning_test.cpp ../plugins/conformance/sql_engine_test.cpp
  PRIVATE penstock_api penstock_test_hadoop)
add_dependencies(hadoop_test penstock)
set_source_files_properties(hdfs_test.cpp PROPERTIES
  COMPILE_DEFINITIONS BREAKING_PROXY="${CMAKE_CURRENT_SOURCE_DIR}/breaking_proxy.py")
