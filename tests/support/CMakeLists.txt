penstock_library(test_support STATIC
  SOURCES temp_folder.cpp
  PUBLIC penstock_io GTest::gmock)
