cmake_minimum_required(VERSION 3.21)
project(quickstart C)

find_package(lanekit REQUIRED)

add_executable(quickstart main.c)
target_link_libraries(quickstart PRIVATE lanekit::lanekit)
lanekit_add_kernels(quickstart reverse.c)
