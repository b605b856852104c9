# A fake driver, runtime and CUPTI, so that trace and check run end to end with no GPU. They prove
# nothing about a GPU. They go in build/fake-cuda, with the test programs linked against them.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake-cuda)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

function(jx_fake_library name file)
  add_library(${name} SHARED ${ARGN})
  target_include_directories(${name} PRIVATE ..)
  target_include_directories(${name} SYSTEM PRIVATE ${JX_cupti_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(${name} PRIVATE jx_settings Threads::Threads)
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${file} SOVERSION 1)
  jx_join_by_folder(${name})
endfunction()

jx_fake_library(fake-driver cuda driver.cpp driver_graphs.cpp engine.cpp kernels.cpp)
jx_fake_library(fake-runtime cudart runtime.cpp)
jx_fake_library(fake-cupti cupti cupti.cpp)
target_link_libraries(fake-runtime PRIVATE fake-driver)
target_link_libraries(fake-cupti PRIVATE fake-driver)

get_property(programs GLOBAL PROPERTY JX_USERS_PROGRAMS)
foreach(name IN LISTS programs)
  add_executable(fake-${name} $<TARGET_OBJECTS:${name}-code>)
  target_link_libraries(fake-${name} PRIVATE fake-runtime Threads::Threads)
  set_target_properties(fake-${name} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE CXX
    CUDA_RUNTIME_LIBRARY None)
endforeach()
