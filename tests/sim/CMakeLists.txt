# Runs code objects that lanekit did not build, for the tests in Python.
add_executable(run_code_object run_code_object.c)
lanekit_compile_as_source(run_code_object)
target_link_libraries(run_code_object PRIVATE lanekit)
