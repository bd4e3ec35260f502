penstock_library(scheduler STATIC
  SOURCES
    definitions.cpp retention.cpp roster.cpp runner.cpp scheduler.cpp scheduler_actions.cpp scheduler_questions.cpp
    waits.cpp
    planning/backfill.cpp planning/plan.cpp planning/run_edits.cpp planning/run_queue.cpp
    process/attempt_ending.cpp process/attempt_files.cpp process/command.cpp process/launcher.cpp
    process/ownership.cpp process/shim_starter.cpp process/work_order.cpp
    shim/process_tree.cpp shim/protocol.cpp shim/status_file.cpp
  PUBLIC penstock_project penstock_state
  PRIVATE Qt6::Core)

# One runs for every attempt, so it loads no library at all.
add_executable(penstock-shim
  shim/attempt_log.cpp shim/main.cpp shim/process_tree.cpp shim/protocol.cpp shim/status_file.cpp
  ../core/model/secret_mask.cpp)
target_include_directories(penstock-shim PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(penstock-shim PRIVATE -fno-sanitize=all)
target_link_options(penstock-shim PRIVATE -static -fno-sanitize=all LINKER:--gc-sections)
penstock_install(penstock-shim bin)
set_target_properties(penstock-shim PROPERTIES INSTALL_RPATH "")
