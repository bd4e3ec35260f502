penstock_library(warehouse_duck STATIC
  SOURCES database.cpp exact_types.cpp nested_unions.cpp type_parts.cpp
  PUBLIC penstock_api duckdb
  PRIVATE Boost::json)
