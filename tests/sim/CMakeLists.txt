# These run code objects from files, for the tests in Python.
foreach(name run_code_object gemm_from_file)
  add_executable(${name} ${name}.c)
  lanekit_compile_as_source(${name})
  target_link_libraries(${name} PRIVATE ${lanekit_static})
endforeach()
