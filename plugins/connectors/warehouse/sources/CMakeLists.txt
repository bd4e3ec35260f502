penstock_library(warehouse_sources STATIC
  SOURCES
    drop_folder.cpp file_column.cpp folder_values.cpp parquet_scan.cpp source.cpp source_files.cpp source_format.cpp
    source_settings.cpp text_scan.cpp
    cache/file_profile.cpp cache/part_writer.cpp cache/source_cache.cpp cache/text_converter.cpp
    hive/file_converter.cpp hive/file_filters.cpp hive/hive_library.cpp hive/hive_scan.cpp hive/int96_files.cpp
    hive/pending_files.cpp
    reading/byte_input.cpp reading/csv_layout.cpp reading/csv_reader.cpp
    reading/hive_fields.cpp reading/hive_text_reader.cpp reading/jsonl_reader.cpp reading/text_input.cpp
    reading/unpacking.cpp
    remote/fetching.cpp remote/parquet_converter.cpp remote/remote_files.cpp
    values/column_profile.cpp values/declared_value.cpp
    values/plain_function.cpp values/type_inference.cpp values/value_shape.cpp
  PUBLIC penstock_parsing penstock_warehouse_duck
  PRIVATE penstock_warehouse_tables Boost::json PkgConfig::re2 Qt6::Core simdjson::simdjson
    BZip2::BZip2 PkgConfig::codecs ZLIB::ZLIB)
add_dependencies(penstock_warehouse_sources penstock_hive_files)
