# A layer may include only the layers above it here. tests/project/test_layers.py checks that.
jx_layer(base fmt json)
jx_layer(stats)
jx_layer(os base Threads::Threads)
target_link_libraries(jx_os PUBLIC ${CMAKE_DL_LIBS})
jx_layer(timeline base)
jx_layer(workload os stb_code)
jx_layer(platform os)
jx_layer(ordering timeline)
jx_layer(guard Threads::Threads)
jx_layer(analysis ordering stats)
jx_layer(report analysis platform workload)
jx_layer(compare report)
jx_layer(render compare)
jx_layer(measure report)
jx_layer(scenario report)
jx_layer(trace report)
jx_layer(check trace)
jx_layer(doctor check)
if(JX_HAS_CUDA)
  jx_layer(cuda platform timeline CUDA::cudart_static)
  jx_layer(kernels CUDA::cudart_static)
  jx_layer(strategies cuda)
  jx_layer(gpu kernels measure scenario strategies)
  find_path(JX_egl_DIR EGL/egl.h)
  if(JX_egl_DIR)
    target_include_directories(jx_gpu SYSTEM PRIVATE ${JX_egl_DIR})
  endif()
else()
  jx_layer(gpu/absent measure scenario)
endif()
jx_layer(cli cli11 doctor gpu render)

set(build_info ${PROJECT_BINARY_DIR}/generated/build_info.hpp)
add_custom_target(jx_build_info BYPRODUCTS ${build_info}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
    -DOUTPUT=${build_info} -P ${PROJECT_SOURCE_DIR}/cmake/build_info.cmake)
add_dependencies(jx_report jx_build_info)
target_include_directories(jx_report PRIVATE ${PROJECT_BINARY_DIR}/generated)

include(${PROJECT_SOURCE_DIR}/cmake/embed_scenarios.cmake)
jx_embed_scenarios(${PROJECT_BINARY_DIR}/generated/scenarios.inc)
target_include_directories(jx_scenario PRIVATE ${PROJECT_BINARY_DIR}/generated)

set(inject_folder ${CMAKE_INSTALL_LIBDIR}/jetson-xfer)
file(RELATIVE_PATH inject_folder_from_bin ${CMAKE_INSTALL_FULL_BINDIR}
  ${CMAKE_INSTALL_FULL_LIBDIR}/jetson-xfer)
get_filename_component(toolkit_folder "${CUDAToolkit_BIN_DIR}" DIRECTORY)
configure_file(${PROJECT_SOURCE_DIR}/cmake/trace_paths.hpp.in
  ${PROJECT_BINARY_DIR}/generated/trace_paths.hpp)
target_include_directories(jx_trace PRIVATE ${PROJECT_BINARY_DIR}/generated)

add_executable(jetson-xfer main.cpp)
target_link_libraries(jetson-xfer PRIVATE jx_cli)
add_custom_target(program DEPENDS jetson-xfer) # all that a user needs

add_subdirectory(inject)
