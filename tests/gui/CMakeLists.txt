find_package(Qt6 REQUIRED COMPONENTS Test)

penstock_library(test_desktop STATIC SOURCES desktop.cpp PUBLIC penstock_dashboard penstock_test_support Qt6::Test)
target_compile_options(penstock_test_desktop PRIVATE -O0)

penstock_test(gui SOURCES counters_page_test.cpp graph_layout_test.cpp serving_page_test.cpp window_test.cpp PRIVATE penstock_test_desktop)
# The window looks for `penstock` beside its own program.
set_target_properties(gui_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(gui_test penstock-gui)
