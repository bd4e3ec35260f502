penstock_library(warehouse_tables STATIC
  SOURCES
    append_marks.cpp footer_counts.cpp leaf_note.cpp leaf_writer.cpp merged_files.cpp partitions.cpp table_folders.cpp
    table_listing.cpp type_merge.cpp
  PUBLIC penstock_warehouse_duck
  PRIVATE Qt6::Core Boost::json)
