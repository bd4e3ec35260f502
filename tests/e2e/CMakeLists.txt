penstock_test(e2e SOURCES gate_test.cpp publish_test.cpp run_test.cpp warehouse_test.cpp)
target_sources(e2e_test PRIVATE partition_types_test.cpp table_edits_test.cpp)
target_sources(e2e_test PRIVATE advise_test.cpp)
add_dependencies(e2e_test penstock)

penstock_test(daemon SOURCES api_test.cpp daemon_test.cpp PRIVATE penstock_net SQLite3::SQLite3)
add_dependencies(daemon_test penstock)

penstock_test(switch SOURCES switch_test.cpp)
add_dependencies(switch_test penstock)

penstock_test(counter_app SOURCES counter_commands_test.cpp counter_daemon_test.cpp)
add_dependencies(counter_app_test penstock)
