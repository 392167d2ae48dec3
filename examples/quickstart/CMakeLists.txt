cmake_minimum_required(VERSION 3.21)
project(quickstart C)

if(NOT TARGET lanekit::lanekit) # as it is after FetchContent or add_subdirectory
  find_package(lanekit REQUIRED)
endif()

add_executable(quickstart main.c)
target_link_libraries(quickstart PRIVATE lanekit::lanekit)
lanekit_add_kernels(quickstart reverse.c)
