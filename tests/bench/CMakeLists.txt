add_executable(bench commands.cpp main.cpp measure.cpp transfer.cpp)
target_link_libraries(bench PRIVATE penstock_test_support)
target_compile_options(bench PRIVATE -O0)
