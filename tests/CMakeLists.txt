add_subdirectory(../examples/bugs bugs)
