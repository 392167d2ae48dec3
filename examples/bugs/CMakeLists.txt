cmake_minimum_required(VERSION 3.21)
project(bugs C)

if(NOT TARGET lanekit::lanekit)
  find_package(lanekit REQUIRED)
endif()

add_executable(bugs main.c)
target_link_libraries(bugs PRIVATE lanekit::lanekit)
lanekit_add_kernels(bugs races.c memory.c divergence.c limits.c tensors.c clusters.c)
