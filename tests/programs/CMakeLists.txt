# The programs that trace and check are tried on. tests/fake_cuda links their code a second time.
function(jx_users_program name)
  cmake_parse_arguments(arg "" "RUNTIME" "OPTIONS" ${ARGN})
  add_library(${name}-code OBJECT ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(${name}-code PRIVATE ..)
  target_link_libraries(${name}-code PRIVATE jx_settings)
  target_compile_options(${name}-code PRIVATE ${arg_OPTIONS})
  add_executable(${name} $<TARGET_OBJECTS:${name}-code>)
  target_link_libraries(${name} PRIVATE Threads::Threads)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CUDA CUDA_RUNTIME_LIBRARY ${arg_RUNTIME})
  set_property(GLOBAL APPEND PROPERTY JX_USERS_PROGRAMS ${name})
endfunction()

# Each says for itself whether it has lines, and nvcc's -g would overrule that.
foreach(type DEBUG RELWITHDEBINFO)
  string(REGEX REPLACE "(^| )-g( |$)" " " CMAKE_CUDA_FLAGS_${type} "${CMAKE_CUDA_FLAGS_${type}}")
endforeach()

# As most people build. A call that ends a function must keep its line.
set(lines -g -Xcompiler=-fno-optimize-sibling-calls)
jx_users_program(planted planted.cu RUNTIME Static OPTIONS ${lines})
jx_users_program(loops frames/loops.cu RUNTIME Static OPTIONS ${lines})
jx_users_program(clip live/clip.cu RUNTIME Static OPTIONS ${lines})
jx_users_program(racy racy/racy.cu RUNTIME Static OPTIONS ${lines})
jx_users_program(streams streams/streams.cu RUNTIME Shared OPTIONS ${lines})
jx_users_program(blocking blocking/blocking.cu blocking/late.cu RUNTIME Static OPTIONS ${lines})

# With every other choice.
jx_users_program(planted-shared planted.cu RUNTIME Shared OPTIONS ${lines} --default-stream=per-thread)
jx_users_program(correct correct/correct.cu RUNTIME Shared OPTIONS ${lines} --default-stream=per-thread)

# nvcc's stubs for a launch are on the stack, inlined or gone, by these options.
jx_users_program(launches-debug launches/launches.cu RUNTIME Static OPTIONS -g -Xcompiler=-O0)
jx_users_program(launches-fast launches/launches.cu RUNTIME Shared OPTIONS -g -Xcompiler=-O2)
jx_users_program(launches-bare launches/launches.cu RUNTIME Static OPTIONS -Xcompiler=-O2,-g0)
