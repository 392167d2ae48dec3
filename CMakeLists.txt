cmake_minimum_required(VERSION 3.21)
project(lanekit VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Building blocks for AMD GPU kernels in plain C, with a CPU emulator")

include(GNUInstallDirs)
option(LANEKIT_TESTS "Build the tests and benchmarks" OFF)
option(LANEKIT_GPU_CHECKS "Build the programs that scripts/gpu-check runs" OFF)
option(LANEKIT_WERROR "Treat warnings in lanekit's own code as errors" OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The build type" FORCE)
endif()

set(lanekit_warnings -Wall -Wextra)
if(LANEKIT_WERROR)
  list(APPEND lanekit_warnings -Werror)
endif()

include(cmake/lanekitKernels.cmake)
_lanekit_set_up(${PROJECT_SOURCE_DIR}/include)
find_package(Threads REQUIRED)

function(lanekit_compile_as_source target)
  target_include_directories(${target} PRIVATE ${lanekit_SOURCE_DIR}/src ${lanekit_SOURCE_DIR}/include)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE ${lanekit_warnings})
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden
                                             POSITION_INDEPENDENT_CODE ON)
endfunction()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/runtime/*.c src/emu/*.c src/ops/*.c)
add_library(lanekit ${library_sources})
add_library(lanekit::lanekit ALIAS lanekit)
lanekit_compile_as_source(lanekit)
target_include_directories(lanekit
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE device)
target_link_libraries(lanekit PUBLIC m PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(lanekit PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# The products of matrix instructions are exact, so fusing them changes no result.
set_source_files_properties(src/emu/models/matrix.c PROPERTIES COMPILE_OPTIONS "-O2;-ffp-contract=fast")
include(cmake/backends.cmake)
include(cmake/hostClang.cmake)

file(GLOB instances CONFIGURE_DEPENDS device/instances/*.c)
lanekit_add_kernels(lanekit ${instances} OPTIONS ${lanekit_warnings} _PREFIX lki_kernel_ _CLANG ${host_clang})

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(lanekit_command ${command_sources})
lanekit_compile_as_source(lanekit_command)
target_include_directories(lanekit_command PRIVATE device)
file(GLOB demonstrations CONFIGURE_DEPENDS device/demonstrations/*.c)
lanekit_add_kernels(lanekit_command ${demonstrations} OPTIONS ${lanekit_warnings} _CLANG ${host_clang})
get_property(built_targets GLOBAL PROPERTY _lanekit_targets)
list(JOIN built_targets " " built_targets_text)
set_source_files_properties(src/cli/devices.c PROPERTIES COMPILE_DEFINITIONS "BUILT_TARGETS=\"${built_targets_text}\"")
set_target_properties(lanekit_command PROPERTIES OUTPUT_NAME lanekit INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")

include(cmake/bench.cmake)
include(cmake/install.cmake)

if(LANEKIT_TESTS OR LANEKIT_GPU_CHECKS)
  add_executable(quickstart examples/quickstart/main.c)
  lanekit_add_kernels(quickstart examples/quickstart/reverse.c OPTIONS ${lanekit_warnings} _APART)
  if(NOT BUILD_SHARED_LIBS) # it reaches past the verifier, to the driver
    add_executable(tensor_map_check tests/gpu/tensor_map_check.c)
    lanekit_compile_as_source(tensor_map_check)
    lanekit_add_kernels(tensor_map_check tests/device/boxes_kernels.c OPTIONS ${lanekit_warnings} _APART)
  endif()
endif()
if(LANEKIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(perf)
endif()
