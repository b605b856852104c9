# A layer may include only the layers above it here. tests/project/test_layers.py checks that.
jx_layer(base fmt json)
jx_layer(base/stats)
jx_layer(base/os base Threads::Threads)
target_link_libraries(jx_os PUBLIC ${CMAKE_DL_LIBS})
jx_layer(core/model base)
jx_layer(core/workload os stb_code)
jx_layer(core/platform os)
jx_layer(core/graph model)
jx_layer(guest/guard Threads::Threads)
target_link_libraries(jx_guard PUBLIC ${CMAKE_DL_LIBS})
jx_layer(guest/watch guard graph)
set_target_properties(jx_graph jx_guard jx_watch PROPERTIES POSITION_INDEPENDENT_CODE ON)
jx_layer(core/analysis graph stats)
jx_layer(core/changes analysis)
jx_layer(output/report changes platform workload)
jx_layer(output/comparison report)
jx_layer(output/render comparison)
jx_layer(commands/compare comparison)
jx_layer(commands/bench report)
jx_layer(commands/sweep bench)
jx_layer(commands/scenario report)
jx_layer(commands/trace report libdw zlib)
jx_layer(commands/check trace)
jx_layer(commands/doctor check bench)
jx_layer(commands/live compare trace)
if(JX_HAS_CUDA)
  jx_layer(gpu/cuda platform model CUDA::cudart_static)
  jx_layer(gpu/kernels CUDA::cudart_static)
  jx_layer(gpu/strategies cuda)
  jx_layer(gpu kernels sweep scenario strategies)
  find_path(JX_egl_DIR EGL/egl.h)
  if(JX_egl_DIR)
    target_include_directories(jx_gpu SYSTEM PRIVATE ${JX_egl_DIR})
  endif()
else()
  jx_layer(gpu/absent sweep scenario)
endif()
jx_layer(cli cli11 doctor gpu live render)

# These layers go into the library of `bench --model` too.
foreach(layer base stats os model stb_code workload platform analysis changes report bench sweep
    scenario cuda kernels strategies gpu)
  if(TARGET jx_${layer})
    set_target_properties(jx_${layer} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(jx_${layer} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
  endif()
endforeach()

set(build_info ${PROJECT_BINARY_DIR}/generated/build_info.hpp)
add_custom_target(jx_build_info BYPRODUCTS ${build_info}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
    -DOUTPUT=${build_info} -P ${PROJECT_SOURCE_DIR}/cmake/build_info.cmake)
add_dependencies(jx_report jx_build_info)
target_include_directories(jx_report PRIVATE ${PROJECT_BINARY_DIR}/generated)

include(${PROJECT_SOURCE_DIR}/cmake/embed_scenarios.cmake)
jx_embed_scenarios(${PROJECT_BINARY_DIR}/generated/scenarios.inc)
target_include_directories(jx_scenario PRIVATE ${PROJECT_BINARY_DIR}/generated)

set(adapter ${CMAKE_CURRENT_SOURCE_DIR}/commands/bench/tensorrt_adapter.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${adapter})
file(READ ${adapter} adapter_text)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/tensorrt_adapter.inc
  CONTENT "R\"python(@adapter_text@)python\"\n" @ONLY)
target_include_directories(jx_bench PRIVATE ${PROJECT_BINARY_DIR}/generated)

set(inject_folder ${CMAKE_INSTALL_LIBDIR}/jetson-xfer)
file(RELATIVE_PATH inject_folder_from_bin ${CMAKE_INSTALL_FULL_BINDIR}
  ${CMAKE_INSTALL_FULL_LIBDIR}/jetson-xfer)
get_filename_component(toolkit_folder "${CUDAToolkit_BIN_DIR}" DIRECTORY)
if(JX_HAS_CUDA AND JX_CUPTI)
  find_path(JX_cupti_DIR cupti_activity.h
    HINTS ${CUDAToolkit_INCLUDE_DIRS} ${toolkit_folder}/extras/CUPTI/include)
endif()
if(JX_HAS_CUDA AND JX_CUPTI AND JX_cupti_DIR)
  set(JX_HAS_CUPTI ON)
  set(JX_HAS_CUPTI ON PARENT_SCOPE)
elseif(JX_HAS_CUDA)
  message(STATUS "Building without CUPTI's headers: trace and check will use the proxy")
endif()
configure_file(${PROJECT_SOURCE_DIR}/cmake/trace_paths.hpp.in
  ${PROJECT_BINARY_DIR}/generated/trace_paths.hpp)
target_include_directories(jx_trace PRIVATE ${PROJECT_BINARY_DIR}/generated)

add_executable(jetson-xfer cli/main.cpp)
target_link_libraries(jetson-xfer PRIVATE jx_cli)
add_custom_target(program DEPENDS jetson-xfer) # all that a user needs

add_custom_target(findings-page
  COMMAND jetson-xfer --write-findings ${PROJECT_SOURCE_DIR}/docs/findings.md)

add_subdirectory(guest/shim)
add_subdirectory(guest/inject)
add_subdirectory(cli/model)
