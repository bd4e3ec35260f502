find_package(Qt6 6.4 REQUIRED COMPONENTS LinguistTools Network PrintSupport Svg Widgets)
find_package(QCustomPlotQt6 REQUIRED)
find_package(Qt6Keychain REQUIRED)

penstock_library(dashboard STATIC
  SOURCES
    actions/action_dialog.cpp actions/operator_actions.cpp
    connection/endpoint.cpp connection/local_daemon.cpp connection/pipeline_directory.cpp connection/remotes.cpp
    connection/session.cpp
    look/status.cpp look/theme.cpp look/wording.cpp
    pages/alert_fields.cpp pages/alerts_page.cpp pages/overview_page.cpp pages/page.cpp pages/quality_page.cpp
    pages/transfers_page.cpp
    pages/counters/counters_page.cpp pages/counters/counts_view.cpp pages/counters/recent_windows.cpp
    pages/pipelines/graph_layout.cpp pages/pipelines/graph_view.cpp pages/pipelines/log_view.cpp
    pages/pipelines/pipelines_page.cpp pages/pipelines/runs_view.cpp pages/pipelines/task_pane.cpp
    pages/pipelines/timeline_view.cpp
    pages/serving/row_look_up.cpp pages/serving/serving_page.cpp
    shell/alert_tray.cpp shell/connect_dialog.cpp shell/main_window.cpp shell/quick_open.cpp
    shell/welcome_screen.cpp shell/workspace.cpp
    widgets/chart.cpp widgets/parts.cpp widgets/record_list.cpp widgets/record_model.cpp widgets/rules_view.cpp
    widgets/choice_box.cpp widgets/status_grid.cpp
  PUBLIC penstock_io Qt6::Network Qt6::Widgets
  PRIVATE QCustomPlotQt6::QCustomPlotQt6 Qt6::Svg qt6keychain)
set_target_properties(penstock_dashboard PROPERTIES AUTOMOC ON)
# QCustomPlot's header uses Qt's keywords.
set_source_files_properties(widgets/chart.cpp PROPERTIES COMPILE_OPTIONS -UQT_NO_KEYWORDS)
# Its time is spent inside Qt, so more would only slow the build.
target_compile_options(penstock_dashboard PRIVATE -O1)

set(resources ${PROJECT_SOURCE_DIR}/resources)
qt_add_resources(penstock_dashboard look PREFIX / BASE ${resources}
  FILES ${resources}/gui/drawings.svg ${resources}/gui/style.qss)
qt_add_translations(penstock_dashboard TS_FILES ${resources}/gui/penstock_zh_CN.ts
  LUPDATE_OPTIONS -locations none -no-obsolete)

add_executable(penstock-gui main.cpp)
target_link_libraries(penstock-gui PRIVATE penstock_dashboard)
target_compile_definitions(penstock-gui PRIVATE PENSTOCK_VERSION="${PROJECT_VERSION}")
add_dependencies(penstock-gui penstock)
penstock_install(penstock-gui bin COMPONENT gui)
