# Not a plugin of its own: the warehouse loads it for the files that need Arrow.
add_library(penstock_hive_files MODULE hive_files.cpp int96_times.cpp orc_encodings.cpp orc_far_times.cpp
  orc_files.cpp)
target_link_libraries(penstock_hive_files
  PRIVATE penstock_io penstock_model Arrow::arrow_shared Parquet::parquet_shared PkgConfig::codecs ZLIB::ZLIB)
target_link_options(penstock_hive_files PRIVATE LINKER:--no-undefined)
penstock_install(penstock_hive_files lib/penstock)
