file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gpu-benchmarks ${sources})
target_link_libraries(gpu-benchmarks PRIVATE jx_gpu benchmark::benchmark Threads::Threads)
