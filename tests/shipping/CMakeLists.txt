# What users get: the installed tree, the SDK, the schemas and the manual. Debian's Python has the modules that these need.
foreach(name docs_sessions docs_yaml install schemas)
  add_test(NAME shipping.${name} COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(shipping.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR}")
endforeach()
set_property(TEST shipping.install APPEND PROPERTY ENVIRONMENT
  CMAKE=${CMAKE_COMMAND} CXX=${CMAKE_CXX_COMPILER} CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
  "CXXFLAGS=${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE} -O0 -Wall -Wextra -Werror" "LDFLAGS=${CMAKE_EXE_LINKER_FLAGS}")

penstock_test(doctor SOURCES doctor_test.cpp)
add_dependencies(doctor_test penstock)
