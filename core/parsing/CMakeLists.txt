penstock_library(parsing STATIC
  SOURCES csv_tokenizer.cpp json_syntax.cpp number_text.cpp time_text.cpp
  PUBLIC penstock_model simdjson::simdjson)
