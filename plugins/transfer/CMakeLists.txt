penstock_plugin(transfer
  SOURCES gate.cpp key_set.cpp key_splits.cpp key_survey.cpp load_ledger.cpp stale_keys.cpp store_writer.cpp
    transfer_task.cpp
  PRIVATE Boost::json PkgConfig::xxhash)
target_sources(penstock_transfer PRIVATE to_table/table_transfer.cpp)
