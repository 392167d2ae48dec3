# Tests a device function and a kernel on the CPU. It needs gcc and CMake, and no GPU tools:
#   cmake -B build -DCMAKE_BUILD_TYPE=Debug && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.21)
project(unit_test C)

set(LANEKIT_TARGETS gfx942 gfx1201 CACHE STRING "Waves of 64 lanes, and of 32")
if(NOT TARGET lanekit::lanekit)
  find_package(lanekit REQUIRED)
endif()

add_executable(compact_test compact_test.c)
lanekit_add_kernels(compact_test compact.c rank_probe.c)

enable_testing()
foreach(arch gfx942 gfx1201)
  foreach(subject rank compact)
    add_test(NAME ${subject}.${arch} COMMAND compact_test ${subject})
    set_tests_properties(${subject}.${arch} PROPERTIES ENVIRONMENT "LANEKIT_DEVICE=emu:${arch};LANEKIT_CHECK=1")
  endforeach()
endforeach()
