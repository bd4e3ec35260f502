penstock_test(transfer
  SOURCES command_test.cpp incremental_test.cpp memcached_test.cpp model_test.cpp pacing_test.cpp redis_test.cpp
  PRIVATE penstock_data)
add_dependencies(transfer_test penstock)
