penstock_library(io SHARED
  SOURCES file.cpp file_lock.cpp fingerprint.cpp scratch_folder.cpp sqlite.cpp stop_signals.cpp
  PUBLIC penstock_model
  PRIVATE SQLite::SQLite3 PkgConfig::xxhash)
