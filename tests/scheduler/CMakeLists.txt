penstock_library(test_world STATIC SOURCES fake_machine.cpp world.cpp PUBLIC penstock_scheduler penstock_test_support)
target_compile_options(penstock_test_world PRIVATE -O0)

penstock_test(scheduler
  SOURCES actions_test.cpp simulation_test.cpp slots_test.cpp status_file_test.cpp tasks_test.cpp
  PRIVATE penstock_test_world)
