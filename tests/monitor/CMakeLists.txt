penstock_test(monitor
  SOURCES channels_test.cpp deadlines_test.cpp delivery_test.cpp dispatch_test.cpp probes_test.cpp
  PRIVATE penstock_channels penstock_monitor penstock_test_world)
add_dependencies(monitor_test penstock)
