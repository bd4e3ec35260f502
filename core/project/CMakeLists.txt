penstock_library(project STATIC
  SOURCES
    pipeline.cpp project.cpp project_settings.cpp secret.cpp template.cpp
    reading/formats.cpp reading/pipeline_reader.cpp reading/problems.cpp reading/schema.cpp
    reading/settings_reader.cpp reading/yaml.cpp
  PUBLIC penstock_model penstock_io penstock_data
  PRIVATE penstock_resources Boost::json Qt6::Core yaml-cpp)
