# How lanekit's own host code and kernels are compiled.

set(LANEKIT_KERNELS_FROM "" CACHE PATH "A finished build of the same source and targets, whose kernels to reuse")

set(lanekit_warnings -Wall -Wextra)
if(LANEKIT_WERROR)
  list(APPEND lanekit_warnings -Werror)
endif()

function(lanekit_compile_as_source target)
  target_include_directories(${target} PRIVATE ${lanekit_SOURCE_DIR}/src ${lanekit_SOURCE_DIR}/include)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE ${lanekit_warnings})
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden
                                             POSITION_INDEPENDENT_CODE ON)
endfunction()

# clang builds a heavy kernel for the emulator in about half of gcc's time, and its objects link with gcc's.
set(lanekit_host_clang "")
if(LANEKIT_CLANG AND NOT CMAKE_C_COMPILER_ID MATCHES "Clang")
  execute_process(COMMAND ${CMAKE_C_COMPILER} -dumpmachine OUTPUT_VARIABLE triple OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(sysroot "")
  if(CMAKE_SYSROOT)
    set(sysroot --sysroot=${CMAKE_SYSROOT})
  endif()
  execute_process(COMMAND ${LANEKIT_CLANG} --target=${triple} ${sysroot} -fsanitize=thread -fsyntax-only -x c
                          -DLKI_EMULATE=gfx942 -I${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/lanekit/device.h
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(NOT failed)
    set(lanekit_host_clang ${LANEKIT_CLANG} --target=${triple})
  endif()
endif()

# lanekit_add_kernels with warnings. A kernel's objects do not depend on the host code's flags, so a
# build with other flags can take them from LANEKIT_KERNELS_FROM. Sets `kernel_objects`.
function(lanekit_add_own_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg SHIPPED "" "")
  string(REPLACE lanekit_static lanekit list kernel-objects/${target}.txt)
  if(LANEKIT_KERNELS_FROM)
    file(STRINGS ${LANEKIT_KERNELS_FROM}/${list} objects)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${LANEKIT_KERNELS_FROM}/${list})
    set_source_files_properties(${objects} PROPERTIES GENERATED ON)
    target_sources(${target} PRIVATE ${objects})
  else()
    set(shipped "")
    if(arg_SHIPPED)
      set(shipped _SHIPPED _CLANG ${lanekit_host_clang})
    endif()
    lanekit_add_kernels(${target} ${arg_UNPARSED_ARGUMENTS} ${shipped} OPTIONS ${lanekit_warnings})
    get_target_property(objects ${target} SOURCES)
    list(FILTER objects INCLUDE REGEX "\\.o$")
    list(JOIN objects "\n" text)
    file(CONFIGURE OUTPUT ${lanekit_BINARY_DIR}/${list} @ONLY CONTENT "@text@\n")
  endif()
  set(kernel_objects ${objects} PARENT_SCOPE)
endfunction()
