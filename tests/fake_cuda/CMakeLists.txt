# A fake driver, runtime and CUPTI, so that trace and check run end to end with no GPU. They prove
# nothing about a GPU. They go in build/fake-cuda, with the test programs linked against them.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake-cuda)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

function(jx_fake_code name)
  target_include_directories(${name} PRIVATE ..)
  target_include_directories(${name} SYSTEM PRIVATE ${JX_cupti_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(${name} PRIVATE jx_settings Threads::Threads)
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  jx_join_by_folder(${name})
endfunction()

function(jx_fake_library name file)
  add_library(${name} SHARED ${ARGN})
  jx_fake_code(${name})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${file} SOVERSION 1)
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic-functions)
endfunction()

add_library(fake-driver-code OBJECT driver.cpp driver_graphs.cpp engine.cpp kernels.cpp)
jx_fake_code(fake-driver-code)
jx_fake_library(fake-driver cuda tegra.cpp)
# As on JetPack 4: the file has another name, the older hash table, and none of the later functions.
jx_fake_library(fake-old-driver cuda tegra.cpp)
set_target_properties(fake-old-driver PROPERTIES VERSION 1.1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/old)
target_link_options(fake-old-driver PRIVATE LINKER:--hash-style=sysv,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/old_driver.map)
target_link_libraries(fake-driver PRIVATE fake-driver-code)
target_link_libraries(fake-old-driver PRIVATE fake-driver-code)
jx_fake_library(fake-runtime cudart runtime.cpp)
jx_fake_library(fake-cupti cupti cupti.cpp)
target_link_libraries(fake-runtime PRIVATE fake-driver)
# Its links are all made as it is loaded, before the proxy hears of the driver.
target_link_options(fake-runtime PRIVATE LINKER:-z,now,-z,relro)
target_link_libraries(fake-cupti PRIVATE fake-driver)

get_property(programs GLOBAL PROPERTY JX_USERS_PROGRAMS)
foreach(name IN LISTS programs)
  add_executable(fake-${name} $<TARGET_OBJECTS:${name}-code>)
  target_link_libraries(fake-${name} PRIVATE fake-runtime Threads::Threads)
  set_target_properties(fake-${name} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE CXX
    CUDA_RUNTIME_LIBRARY None)
endforeach()

# The sampler unwinds by frame pointers in the first, and mostly without them in the second.
foreach(build debug fast)
  add_executable(sampled-${build} ../programs/sampled/sampled.cpp)
  jx_fake_code(sampled-${build})
  target_link_libraries(sampled-${build} PRIVATE fake-driver ${CMAKE_DL_LIBS})
endforeach()
target_compile_options(sampled-debug PRIVATE -g1 -fstack-protector-strong)
target_compile_options(sampled-fast PRIVATE -g1 -O2 -fno-optimize-sibling-calls)
