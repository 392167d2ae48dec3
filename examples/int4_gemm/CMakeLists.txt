cmake_minimum_required(VERSION 3.21)
project(int4_gemm C)

if(NOT TARGET lanekit::lanekit) # as it is after FetchContent or add_subdirectory
  find_package(lanekit REQUIRED)
endif()

add_executable(int4_gemm main.c)
target_link_libraries(int4_gemm PRIVATE lanekit::lanekit)
lanekit_add_kernels(int4_gemm int4_gemm.c)
