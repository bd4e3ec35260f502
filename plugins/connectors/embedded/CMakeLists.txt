penstock_plugin(embedded SOURCES embedded_store.cpp row_file.cpp)
