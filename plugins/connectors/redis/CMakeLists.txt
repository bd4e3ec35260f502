penstock_plugin(redis SOURCES client.cpp redis_store.cpp server_figures.cpp PRIVATE Boost::headers PkgConfig::hiredis)
