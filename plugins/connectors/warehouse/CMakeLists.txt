add_subdirectory(duck)
add_subdirectory(tables)
add_subdirectory(sources)
