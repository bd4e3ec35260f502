add_executable(penstock
  main.cpp connections.cpp url_connection.cpp
  command_line/command_line.cpp command_line/syntax.cpp command_line/action_commands.cpp command_line/alert_commands.cpp
  command_line/counter_commands.cpp command_line/data_commands.cpp command_line/project_commands.cpp
  command_line/quality_commands.cpp command_line/report_commands.cpp
  commands/counters/questions.cpp commands/counters/status.cpp commands/counters/upkeep.cpp
  api/counter_routes.cpp counters/open_counter.cpp counters/supervised_tailer.cpp
  api/call.cpp api/control_api.cpp api/journal_routes.cpp api/pipeline_routes.cpp api/run_routes.cpp
  api/alert_routes.cpp api/channel_routes.cpp api/metrics_route.cpp api/probe_routes.cpp
  api/chart_routes.cpp api/load_routes.cpp api/task_routes.cpp
  api/quality_routes.cpp api/status_routes.cpp api/token_routes.cpp
  client/client.cpp client/daemon_client.cpp client/direct_client.cpp
  commands/run_arguments.cpp
  commands/actions/backfill.cpp commands/actions/cancel.cpp commands/actions/follow.cpp commands/actions/pause.cpp
  commands/actions/run.cpp commands/actions/steps.cpp
  commands/alerts/alerts.cpp commands/alerts/channels.cpp commands/alerts/probes.cpp commands/alerts/silences.cpp
  commands/data/advise.cpp commands/data/table_size.cpp
  commands/data/get.cpp commands/data/query.cpp commands/data/transfer.cpp
  commands/project/backup.cpp commands/project/init.cpp commands/project/tokens.cpp commands/project/validate.cpp
  commands/project/schemas.cpp command_line/completion.cpp command_line/manual_page.cpp
  commands/project/doctor/doctor.cpp commands/project/doctor/permissions.cpp commands/project/doctor/surroundings.cpp
  commands/quality/check.cpp commands/quality/history.cpp commands/quality/profile.cpp
  commands/reports/audit.cpp commands/reports/find_run.cpp commands/reports/logs.cpp commands/reports/slots.cpp
  commands/reports/status.cpp
  api/serving_routes.cpp commands/data/vouch.cpp worker/served_tables.cpp
  api/cluster_routes.cpp commands/actions/switch.cpp served_tables.cpp
  daemon/counter_desk.cpp daemon/daemon.cpp daemon/look_ups.cpp daemon/serving_desk.cpp daemon/supervisor.cpp
  serving/doorkeeper.cpp serving/home_link.cpp serving/orders.cpp serving/project_setup.cpp serving/serving_process.cpp
  output/console.cpp output/rows.cpp output/rule_text.cpp output/run_progress.cpp output/run_text.cpp output/text_table.cpp
  output/progress_bar.cpp
  worker/probe.cpp worker/sql_task.cpp worker/task_host.cpp worker/wait_task.cpp worker/worker.cpp)
target_link_libraries(penstock PRIVATE
  penstock_api penstock_monitor penstock_net penstock_quality penstock_resources penstock_scheduler CLI11::CLI11 Qt6::Core)
set_source_files_properties(command_line/command_line.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(command_line/command_line.cpp api/status_routes.cpp PROPERTIES
  COMPILE_DEFINITIONS PENSTOCK_VERSION="${PROJECT_VERSION}")
penstock_install(penstock bin)
add_dependencies(penstock penstock-courier penstock-shim embedded_plugin redis_plugin transfer_plugin warehouse_plugin)
add_dependencies(penstock hbase_plugin)
add_dependencies(penstock hdfs_plugin hive_plugin mysql_plugin postgres_plugin)
add_dependencies(penstock counters_plugin memcached_plugin serving_plugin)
