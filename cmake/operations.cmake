# Finds the operations by their folders. src/ops/NAME/ has the host code, and in command*.c what the
# command knows of it. device/NAME/ has the kernels, one instance in each .c file. An operation with
# no other host code is a demonstration, whose kernels go into the command alone.
#
# Sets `operation_sources` and `operation_commands`, and defines lanekit_add_operation_kernels.

set(LANEKIT_OPERATIONS all CACHE STRING "The operations to build the kernels of: all, none or a list")
set(LANEKIT_SKIP_KERNELS "" CACHE STRING "For tests: a regular expression of shipped kernels to build for no target")
set(LKI_SAMPLE_TARGETS "" CACHE STRING "For tests: further targets, to build each operation's first instance for")

file(GLOB_RECURSE operation_sources CONFIGURE_DEPENDS src/ops/*.c)
set(operation_commands ${operation_sources})
list(FILTER operation_sources EXCLUDE REGEX "/command[^/]*$")
list(FILTER operation_commands INCLUDE REGEX "/command[^/]*$")
file(GLOB known_operations RELATIVE ${PROJECT_SOURCE_DIR}/src/ops src/ops/*/command.c)
list(TRANSFORM known_operations REPLACE "/command.c" "")

string(TOLOWER "${LANEKIT_OPERATIONS}" operations)
string(REGEX MATCHALL "[^ \t,;]+" operations "${operations}")
foreach(name IN LISTS operations)
  if(NOT name IN_LIST known_operations AND NOT name MATCHES "^(all|none)$")
    list(JOIN known_operations ", " known)
    message(FATAL_ERROR "LANEKIT_OPERATIONS: unknown operation '${name}': lanekit has all, none, ${known}")
  endif()
endforeach()
list(REMOVE_ITEM operations none)
if("all" IN_LIST operations)
  set(operations ${known_operations})
elseif(operations)
  list(APPEND operations copy) # Others fall back on it.
endif()

set(rooms "")
set(library_kernels "")
set(command_kernels "")
set(samples "")
set(left_out "")
set(left_out_of_command "")
foreach(name IN LISTS known_operations)
  file(GLOB instances CONFIGURE_DEPENDS device/${name}/*.c)
  set(owner command)
  if(operation_sources MATCHES "/src/ops/${name}/")
    set(owner library)
  endif()
  if(name IN_LIST operations)
    string(APPEND rooms " X(${name})")
  else()
    list(FILTER operation_commands EXCLUDE REGEX "/src/ops/${name}/")
  endif()
  foreach(instance IN LISTS instances)
    get_filename_component(kernel ${instance} NAME_WE)
    if(name IN_LIST operations AND NOT (LANEKIT_SKIP_KERNELS AND kernel MATCHES "${LANEKIT_SKIP_KERNELS}"))
      list(APPEND ${owner}_kernels ${instance})
    elseif(owner STREQUAL "library")
      string(APPEND left_out "LEFT_OUT(lki_kernel_, ${kernel})\n")
    else()
      string(APPEND left_out_of_command "LEFT_OUT(lk_kernel_, ${kernel})\n")
    endif()
  endforeach()
  list(GET instances 0 first)
  list(APPEND samples ${first})
endforeach()
file(CONFIGURE OUTPUT stamp/each_room.h @ONLY CONTENT "#define EACH_ROOM(X)@rooms@\n")

# Sets `kernel_objects`. A kernel that is left out gets a handle with no builds, so that the library
# keeps all its functions, and they can say what is missing.
function(lanekit_add_operation_kernels target kernels missing)
  file(CONFIGURE OUTPUT ${target}-left-out.c @ONLY CONTENT [[
#include <lanekit/target/variant.h>
#define LEFT_OUT(prefix, name) const struct lk_kernel prefix##name = {#name, LKI_KERNEL_FORMAT, &(const lki_build){0}};
@missing@]])
  target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/${target}-left-out.c)
  set(builds "")
  if(LKI_SAMPLE_TARGETS)
    _lanekit_choose_builds(LKI_SAMPLE_TARGETS "${LKI_SAMPLE_TARGETS}")
  endif()
  lanekit_add_own_kernels(${target} ${kernels} SHIPPED _SAMPLES ${samples} _SAMPLE_BUILDS ${builds} ${ARGN})
  set(kernel_objects ${kernel_objects} PARENT_SCOPE)
endfunction()
