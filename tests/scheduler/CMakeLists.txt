penstock_test(scheduler
  SOURCES actions_test.cpp fake_machine.cpp simulation_test.cpp slots_test.cpp status_file_test.cpp
    tasks_test.cpp world.cpp
  PRIVATE penstock_scheduler)
