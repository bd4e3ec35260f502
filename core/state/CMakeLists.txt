penstock_library(state STATIC SOURCES state.cpp PUBLIC penstock_io PRIVATE penstock_resources Boost::json)
