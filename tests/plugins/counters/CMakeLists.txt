# The trial is also run on HBase, among the cluster tests.
add_library(penstock_test_counters STATIC counted_project.cpp crash_trial.cpp)
target_link_libraries(penstock_test_counters PUBLIC penstock_test_support GTest::gmock)
target_compile_options(penstock_test_counters PRIVATE -O0)
add_dependencies(penstock_test_counters penstock)

penstock_test(counters
  SOURCES archive_test.cpp events_test.cpp fuzz_test.cpp hosts_test.cpp http_test.cpp memory_store.cpp parts_test.cpp
    queries_test.cpp replay_test.cpp rotation_test.cpp stores_test.cpp
  PRIVATE penstock_test_counters penstock_counters penstock_parsing)
