penstock_library(warehouse_duck STATIC SOURCES database.cpp exact_types.cpp PUBLIC penstock_api duckdb)
