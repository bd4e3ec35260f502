penstock_test(quality SOURCES baseline_test.cpp counters_test.cpp history_test.cpp rules_test.cpp PRIVATE penstock_quality)
add_dependencies(quality_test penstock)
