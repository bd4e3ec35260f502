penstock_library(monitor STATIC
  SOURCES
    errands.cpp monitor.cpp
    delivery/courier_order.cpp delivery/dispatcher.cpp delivery/outbox.cpp delivery/routes.cpp
    probes/findings.cpp probes/log_scan.cpp probes/look.cpp probes/probe_spec.cpp probes/prober.cpp
    raising/alert_book.cpp raising/deadlines.cpp raising/forecast.cpp raising/impact.cpp raising/serving_watch.cpp raising/task_alerts.cpp
    raising/counter_watch.cpp raising/standing_alerts.cpp raising/watcher.cpp
  PUBLIC penstock_scheduler
  PRIVATE PkgConfig::re2)

add_subdirectory(channels)
