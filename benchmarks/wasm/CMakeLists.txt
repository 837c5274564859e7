add_executable(qkern_speedups EXCLUDE_FROM_ALL main.cpp ../timing.cpp)
target_link_libraries(qkern_speedups PRIVATE qkern_workloads)
