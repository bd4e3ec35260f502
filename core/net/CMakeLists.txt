penstock_library(net SHARED
  SOURCES event_loop.cpp http.cpp http_client.cpp http_connection.cpp http_server.cpp metrics.cpp serving_metrics.cpp
    form_query.cpp token.cpp
  PUBLIC penstock_io
  PRIVATE Boost::json OpenSSL::SSL Qt6::Core)
