penstock_library(quality STATIC
  SOURCES
    check.cpp profile.cpp replay.cpp rule.cpp
    judging/baseline.cpp judging/exact_change.cpp judging/judgement.cpp judging/verdict.cpp
    measuring/checked_rows.cpp measuring/conditions.cpp measuring/gauge.cpp measuring/scan.cpp
    measuring/schema_differences.cpp measuring/survey.cpp
    reconciling/comparable_text.cpp reconciling/copies.cpp reconciling/differences.cpp
    reconciling/counter_copy.cpp reconciling/served_copy.cpp reconciling/table_copy.cpp
  PUBLIC penstock_api
  PRIVATE Boost::json PkgConfig::xxhash)
# Or else it brings in Boost.Math, whose limits for __float128 clash with the standard library's.
target_compile_definitions(penstock_quality PRIVATE BOOST_MP_STANDALONE)
# GCC sees an overflow that cannot happen in the copy constructor of Boost's cpp_int.
set_source_files_properties(judging/exact_change.cpp PROPERTIES
  COMPILE_OPTIONS "-Wno-array-bounds;-Wno-stringop-overread;-Wno-stringop-overflow")
