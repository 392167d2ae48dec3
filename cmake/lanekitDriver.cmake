# Finds a lanekit-compile that runs on the machine that does the building.

# Takes the installed one if it runs here. Otherwise it compiles one from the folder of sources.
function(_lanekit_find_driver installed sources include_directory)
  execute_process(COMMAND "${installed}" --help RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(status EQUAL 0)
    set_property(GLOBAL PROPERTY _lanekit_driver ${installed})
    return()
  endif()
  set(driver ${CMAKE_BINARY_DIR}/CMakeFiles/lanekit-compile)
  set_property(GLOBAL PROPERTY _lanekit_driver ${driver})
  file(GLOB inputs ${sources}/compile/*.[ch] ${sources}/driver/*.[ch] ${sources}/runtime/error.[ch]
       ${sources}/runtime/grow.h ${include_directory}/lanekit/target/targets.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  set(version "")
  foreach(input IN LISTS inputs)
    file(SHA1 ${input} hash)
    string(SHA1 version "${version}${hash}")
  endforeach()
  if(EXISTS ${driver} AND version STREQUAL _lanekit_driver_version)
    return()
  endif()
  find_program(compiler NAMES cc gcc clang ${CMAKE_C_COMPILER} NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)
  list(FILTER inputs INCLUDE REGEX "\\.c$")
  execute_process(COMMAND ${compiler} -std=c11 -D_GNU_SOURCE -pthread -I${sources} -I${include_directory}
                          ${inputs} -o ${driver} COMMAND_ERROR_IS_FATAL ANY)
  set(_lanekit_driver_version ${version} CACHE INTERNAL "")
endfunction()
