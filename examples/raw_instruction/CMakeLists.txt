cmake_minimum_required(VERSION 3.21)
project(raw_instruction C)

if(NOT TARGET lanekit::lanekit)
  find_package(lanekit REQUIRED)
endif()

add_executable(raw_instruction main.c)
target_link_libraries(raw_instruction PRIVATE lanekit::lanekit)
lanekit_add_kernels(raw_instruction reverse_bits.c)
