penstock_library(io SHARED
  SOURCES file.cpp file_lock.cpp fingerprint.cpp host_name.cpp path_pattern.cpp scratch_folder.cpp sqlite.cpp stop_signals.cpp
    turn.cpp
  PUBLIC penstock_model
  PRIVATE SQLite3::SQLite3 PkgConfig::xxhash)
