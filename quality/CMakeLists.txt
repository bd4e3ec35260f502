penstock_library(quality STATIC
  SOURCES
    check.cpp profile.cpp replay.cpp rule.cpp
    judging/baseline.cpp judging/exact_change.cpp judging/judgement.cpp judging/verdict.cpp
    measuring/checked_rows.cpp measuring/conditions.cpp measuring/gauge.cpp measuring/scan.cpp
    measuring/schema_differences.cpp measuring/survey.cpp
  PUBLIC penstock_api
  PRIVATE Boost::json)
