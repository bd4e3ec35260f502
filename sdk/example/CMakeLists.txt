cmake_minimum_required(VERSION 4.4)
project(FolderStore LANGUAGES CXX)

find_package(Penstock 0.1 REQUIRED)

penstock_add_plugin(folder_store plugin.cpp folder_table.cpp)

enable_testing()
penstock_add_row_store_test(conformance folder_store conformance.cpp)
