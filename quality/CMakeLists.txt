penstock_library(quality STATIC SOURCES check.cpp rule.cpp PUBLIC penstock_api)
