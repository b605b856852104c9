# The programs that trace is tried on: as most people build, and with every other choice.
foreach(name planted planted-shared)
  add_executable(${name} planted.cu)
  target_include_directories(${name} PRIVATE ..)
  target_link_libraries(${name} PRIVATE jx_settings Threads::Threads)
  target_compile_options(${name} PRIVATE -g -Xcompiler=-fno-optimize-sibling-calls)
endforeach()
set_target_properties(planted-shared PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
target_compile_options(planted-shared PRIVATE --default-stream=per-thread)
