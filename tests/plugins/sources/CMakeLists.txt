penstock_test(sources
  SOURCES
    cache_test.cpp csv_test.cpp files_test.cpp jsonl_test.cpp parquet_test.cpp round_trip_test.cpp
    source_fixture.cpp types_test.cpp
  PRIVATE penstock_warehouse_sources penstock_project ZLIB::ZLIB)
