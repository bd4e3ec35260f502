penstock_library(warehouse_tables STATIC
  SOURCES partitions.cpp
  PUBLIC penstock_warehouse_duck
  PRIVATE Qt6::Core Boost::json)
