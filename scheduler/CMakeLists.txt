penstock_library(scheduler STATIC
  SOURCES
    pipeline_lock.cpp plan.cpp runner.cpp
    process/attempt_files.cpp process/command.cpp process/launcher.cpp process/work_order.cpp
  PUBLIC penstock_project penstock_state
  PRIVATE Boost::json Qt6::Core)

# One runs for every attempt, so it loads nothing but libc.
add_executable(penstock-shim shim/main.cpp shim/process_tree.cpp ../core/model/secret_mask.cpp)
target_include_directories(penstock-shim PRIVATE ${PROJECT_SOURCE_DIR})
target_link_options(penstock-shim PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
