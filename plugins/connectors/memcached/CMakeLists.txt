penstock_plugin(memcached SOURCES memcached_store.cpp server_link.cpp PRIVATE Qt6::Core)
