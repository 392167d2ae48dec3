# What `lanekit bench` needs beyond its sources: a stamp of the build, and its peers.

# The first line of `program --version` that has a version in it.
function(lanekit_version_of program result)
  set(text "")
  if(program)
    execute_process(COMMAND ${program} --version OUTPUT_VARIABLE text ERROR_QUIET)
  endif()
  string(REGEX MATCH "[^\n\"\\;]*[0-9]+\\.[0-9]+[^\n\"\\;]*" line "${text}")
  set(${result} "${line}" PARENT_SCOPE)
endfunction()

get_property(amd_compiler GLOBAL PROPERTY _lanekit_clang)
if(NOT amd_compiler)
  set(amd_compiler "${LANEKIT_HIPCC}")
endif()
lanekit_version_of("${amd_compiler}" hip_version)
lanekit_version_of("${LANEKIT_NVCC}" cuda_version)
set(emulator_compiler ${lanekit_host_clang} ${CMAKE_C_COMPILER})
list(GET emulator_compiler 0 emulator_compiler)
lanekit_version_of("${emulator_compiler}" emulator_version)

set(stamp ${PROJECT_BINARY_DIR}/stamp)
file(CONFIGURE OUTPUT ${stamp}/compilers.h @ONLY CONTENT [[
#define HIP_COMPILER "@hip_version@"
#define CUDA_COMPILER "@cuda_version@"
#define EMULATOR_COMPILER "@emulator_version@"
]])
add_custom_target(lanekit_stamp BYPRODUCTS ${stamp}/commit.h VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
          -DHEADER=${stamp}/commit.h -P ${CMAKE_CURRENT_LIST_DIR}/commit.cmake)
add_dependencies(lanekit_command lanekit_stamp)
target_include_directories(lanekit_command PRIVATE ${stamp})
target_link_libraries(lanekit_command PRIVATE ${CMAKE_DL_LIBS})

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(perf/peers peers EXCLUDE_FROM_ALL)
endif()
