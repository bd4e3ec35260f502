penstock_test(sources
  SOURCES
    cache_test.cpp csv_test.cpp drop_folder_test.cpp files_test.cpp hive_text_test.cpp jsonl_test.cpp
    parquet_test.cpp round_trip_test.cpp source_fixture.cpp types_test.cpp
  PRIVATE penstock_warehouse_sources penstock_project BZip2::BZip2 PkgConfig::codecs ZLIB::ZLIB)

# Apart, since Arrow exports a simdjson of its own, which would take the place of ours in a program that links both.
penstock_test(hive_binary
  SOURCES hive_binary_test.cpp source_fixture.cpp
  PRIVATE Arrow::arrow_shared Parquet::parquet_shared penstock_warehouse_sources penstock_project ZLIB::ZLIB)

penstock_test(source_queries SOURCES queries_test.cpp)
add_dependencies(source_queries_test penstock)
