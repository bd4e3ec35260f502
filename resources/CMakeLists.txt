penstock_library(resources STATIC SOURCES resources.cpp PRIVATE Qt6::Core)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  examples/* manual/* migrations/* openapi/* schemas/*)
qt_add_resources(penstock_resources files PREFIX / FILES ${files})
