# A layer may include only the layers above it here. tests/project/test_layers.py checks that.
jx_layer(base fmt json)
jx_layer(stats)
jx_layer(os base)
jx_layer(timeline base)
jx_layer(workload os stb_code)
jx_layer(platform os)
jx_layer(analysis stats timeline)
jx_layer(report analysis platform workload)
jx_layer(render report)
jx_layer(measure report)
if(JX_HAS_CUDA)
  jx_layer(cuda platform timeline CUDA::cudart_static)
  jx_layer(kernels CUDA::cudart_static)
  jx_layer(strategies cuda)
  jx_layer(gpu kernels measure strategies)
else()
  jx_layer(gpu/absent measure)
endif()
jx_layer(cli cli11 gpu render)

set(build_info ${PROJECT_BINARY_DIR}/generated/build_info.hpp)
add_custom_target(jx_build_info BYPRODUCTS ${build_info}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
    -DOUTPUT=${build_info} -P ${PROJECT_SOURCE_DIR}/cmake/build_info.cmake)
add_dependencies(jx_report jx_build_info)
target_include_directories(jx_report PRIVATE ${PROJECT_BINARY_DIR}/generated)

add_executable(jetson-xfer main.cpp)
target_link_libraries(jetson-xfer PRIVATE jx_cli Threads::Threads)
add_custom_target(program DEPENDS jetson-xfer) # all that a user needs
