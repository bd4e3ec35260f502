penstock_plugin(redis SOURCES client.cpp redis_store.cpp PRIVATE Boost::headers PkgConfig::hiredis)
