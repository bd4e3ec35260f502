penstock_test(e2e SOURCES gate_test.cpp publish_test.cpp run_test.cpp warehouse_test.cpp)
add_dependencies(e2e_test penstock)
