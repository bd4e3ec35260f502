penstock_library(io SHARED
  SOURCES file.cpp file_lock.cpp fingerprint.cpp path_pattern.cpp scratch_folder.cpp sqlite.cpp stop_signals.cpp
  PUBLIC penstock_model
  PRIVATE SQLite3::SQLite3 PkgConfig::xxhash)
