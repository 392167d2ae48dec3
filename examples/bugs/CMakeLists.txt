cmake_minimum_required(VERSION 3.21)
project(bugs C)

if(NOT TARGET lanekit::lanekit)
  find_package(lanekit REQUIRED)
endif()

add_executable(bugs main.c host.c)
# Reports name the host's lines from this.
target_compile_options(bugs PRIVATE -g -fno-optimize-sibling-calls)
target_link_libraries(bugs PRIVATE lanekit::lanekit)
lanekit_add_kernels(bugs races.c memory.c divergence.c limits.c undefined.c sizes.c tensors.c clusters.c)
