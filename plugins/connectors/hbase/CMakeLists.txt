penstock_thrift(hbase Gateway)
penstock_plugin(hbase
  SOURCES call_order.cpp change_marker.cpp cluster.cpp hbase_store.cpp hbase_table.cpp health.cpp layout.cpp
    link.cpp partial_copy.cpp region_tally.cpp row_reader.cpp row_writer.cpp table_setup.cpp
  PRIVATE penstock_hbase_thrift PkgConfig::re2 simdjson::simdjson)
