penstock_plugin(mysql
  SOURCES mysql_dialect.cpp mysql_results.cpp mysql_session.cpp mysql_tables.cpp
  PRIVATE penstock_database PkgConfig::mariadb)
