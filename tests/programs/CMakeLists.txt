# The programs that trace and check are tried on.
function(jx_users_program name source)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ..)
  target_link_libraries(${name} PRIVATE jx_settings Threads::Threads)
  target_compile_options(${name} PRIVATE -g -Xcompiler=-fno-optimize-sibling-calls)
endfunction()

# As most people build.
jx_users_program(planted planted.cu)
jx_users_program(racy racy/racy.cu)

# With every other choice.
jx_users_program(planted-shared planted.cu)
jx_users_program(correct correct/correct.cu)
foreach(name planted-shared correct)
  set_target_properties(${name} PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
  target_compile_options(${name} PRIVATE --default-stream=per-thread)
endforeach()
