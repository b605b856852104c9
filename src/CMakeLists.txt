# A layer may include only the layers above it here. tests/project/test_layers.py checks that.
jx_layer(base fmt json)
jx_layer(stats)
jx_layer(os base Threads::Threads)
target_link_libraries(jx_os PUBLIC ${CMAKE_DL_LIBS})
jx_layer(timeline base)
jx_layer(workload os stb_code)
jx_layer(platform os)
jx_layer(ordering timeline)
jx_layer(analysis ordering stats)
jx_layer(report analysis platform workload)
jx_layer(render report)
jx_layer(measure report)
jx_layer(scenario report)
jx_layer(trace report)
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
jx_layer(cli cli11 gpu render trace)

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

if(JX_HAS_CUDA)
  find_path(JX_cupti_DIR cupti_activity.h
    HINTS ${CUDAToolkit_INCLUDE_DIRS} ${toolkit_folder}/extras/CUPTI/include)
endif()
if(JX_HAS_CUDA AND JX_cupti_DIR)
  # It goes into other people's programs, so it has its own C++ library and exports one symbol.
  file(GLOB sources CONFIGURE_DEPENDS inject/*.cpp)
  add_library(jetson-xfer-inject MODULE ${sources})
  target_include_directories(jetson-xfer-inject SYSTEM PRIVATE
    ${JX_cupti_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(jetson-xfer-inject PRIVATE jx_settings Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(jetson-xfer-inject PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/inject/exports.map
    LINKER:-z,nodelete,--no-undefined,--gc-sections)
  set_target_properties(jetson-xfer-inject PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(jetson-xfer jetson-xfer-inject)
  install(TARGETS jetson-xfer-inject LIBRARY DESTINATION ${inject_folder})
elseif(JX_HAS_CUDA)
  message(STATUS "The toolkit has no CUPTI headers: building without the library that trace needs")
endif()
