add_executable(penstock
  main.cpp connections.cpp
  commands/get.cpp commands/history.cpp commands/init.cpp commands/logs.cpp commands/query.cpp commands/run.cpp
  commands/status.cpp commands/validate.cpp
  output/console.cpp output/rows.cpp output/run_progress.cpp output/run_text.cpp output/text_table.cpp
  worker/sql_task.cpp worker/worker.cpp)
target_link_libraries(penstock PRIVATE
  penstock_api penstock_quality penstock_resources penstock_scheduler Boost::json CLI11::CLI11 Qt6::Core)
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS PENSTOCK_VERSION="${PROJECT_VERSION}"
  COMPILE_OPTIONS -O1)
add_dependencies(penstock penstock-shim embedded_plugin redis_plugin transfer_plugin warehouse_plugin)
