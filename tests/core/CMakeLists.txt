penstock_test(core
  SOURCES model_test.cpp project_test.cpp schedule_test.cpp sqlite_test.cpp template_test.cpp
  PRIVATE penstock_project penstock_api)
add_dependencies(core_test penstock)
