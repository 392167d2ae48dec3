cmake_minimum_required(VERSION 3.21)
project(gpt2 C)

if(NOT TARGET lanekit::lanekit)
  find_package(lanekit REQUIRED)
endif()

add_executable(gpt2 main.c model.c array.c)
target_link_libraries(gpt2 PRIVATE lanekit::lanekit)
lanekit_add_kernels(gpt2 embed.c)
