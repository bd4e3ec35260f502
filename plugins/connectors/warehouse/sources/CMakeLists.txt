penstock_library(warehouse_sources STATIC
  SOURCES
    folder_values.cpp parquet_scan.cpp source.cpp source_files.cpp source_settings.cpp text_scan.cpp
    cache/file_profile.cpp cache/part_writer.cpp cache/text_cache.cpp cache/text_converter.cpp
    reading/byte_input.cpp reading/csv_layout.cpp reading/csv_reader.cpp reading/csv_tokenizer.cpp
    reading/jsonl_reader.cpp reading/text_input.cpp
    values/column_profile.cpp values/declared_value.cpp values/json_syntax.cpp values/number_text.cpp
    values/plain_function.cpp values/time_text.cpp values/type_inference.cpp values/value_shape.cpp
  PUBLIC penstock_warehouse_duck
  PRIVATE penstock_warehouse_tables Boost::json simdjson::simdjson ZLIB::ZLIB)
