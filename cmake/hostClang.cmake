# Sets `host_clang` to a command that builds the shipped kernels for the emulator, or to nothing.
# clang takes a sixth of gcc's time over them, and its objects link with gcc's.

set(host_clang "")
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
    set(host_clang ${LANEKIT_CLANG} --target=${triple})
  endif()
endif()
