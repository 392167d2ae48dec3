cmake_minimum_required(VERSION 3.21)
project(tutorial C)

if(NOT TARGET lanekit::lanekit)
  find_package(lanekit REQUIRED)
endif()

add_executable(tutorial main.c)
target_link_libraries(tutorial PRIVATE lanekit::lanekit)
lanekit_add_kernels(tutorial copy.c row_sums.c transpose.c matmul.c pipelined.c own_gemm.c)
