# What find_package(Penstock) finds. The libraries and their headers are installed by penstock_library.
include(CMakePackageConfigHelpers)

set(folder lib/cmake/Penstock)
write_basic_package_version_file(PenstockConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT PenstockTargets NAMESPACE Penstock:: DESTINATION ${folder} COMPONENT sdk)
install(FILES PenstockConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/PenstockConfigVersion.cmake
  DESTINATION ${folder} COMPONENT sdk)
install(DIRECTORY example/ DESTINATION share/doc/penstock/examples/folder_store COMPONENT sdk)

# The RowStore suite goes as source, so that it fits the user's GoogleTest.
set(tests ${PROJECT_SOURCE_DIR}/tests)
foreach(name row_store_test.cpp row_store_test.h row_stores.h)
  install(FILES ${tests}/plugins/conformance/${name} DESTINATION share/penstock/tests/plugins/conformance COMPONENT sdk)
endforeach()
foreach(name loopback_port.cpp loopback_port.h process.cpp process.h results.h row_table_calls.h temp_folder.cpp temp_folder.h)
  install(FILES ${tests}/support/${name} DESTINATION share/penstock/tests/support COMPONENT sdk)
endforeach()
