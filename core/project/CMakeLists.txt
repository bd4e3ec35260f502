penstock_library(project STATIC
  SOURCES
    pipeline.cpp project.cpp project_settings.cpp secret.cpp task_graph.cpp template.cpp
    reading/formats.cpp reading/inputs.cpp reading/links.cpp reading/pipeline_checks.cpp reading/pipeline_reader.cpp
    reading/monitor_formats.cpp reading/transfer_formats.cpp
    reading/problems.cpp reading/rule_formats.cpp reading/schema.cpp reading/settings_reader.cpp reading/yaml.cpp
  PUBLIC penstock_model penstock_io penstock_data penstock_schedule
  PRIVATE penstock_resources Boost::json PkgConfig::re2 Qt6::Core yaml-cpp)
target_sources(penstock_project PRIVATE clusters.cpp editor_schemas.cpp counters.cpp)
