if(JX_HAS_CUDA)
  # It goes into other people's programs, so it has its own C++ library and exports little.
  file(GLOB sources CONFIGURE_DEPENDS *.cpp check/*.cpp proxy/*.cpp sampling/*.cpp)
  if(JX_HAS_CUPTI)
    file(GLOB cupti_sources CONFIGURE_DEPENDS cupti/*.cpp)
  endif()
  add_library(jetson-xfer-inject MODULE ${sources} ${cupti_sources})
  jx_join_by_folder(jetson-xfer-inject)
  # Its functions are inlined across files, for the reason in launch_path.hpp.
  target_compile_options(jetson-xfer-inject PRIVATE -fno-semantic-interposition -fno-plt
    $<$<CXX_COMPILER_ID:GNU>:-flto>)
  target_link_options(jetson-xfer-inject PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-flto;-flto-partition=one>")
  target_compile_definitions(jetson-xfer-inject PRIVATE JX_HAS_CUPTI=$<BOOL:${JX_HAS_CUPTI}>)
  target_include_directories(jetson-xfer-inject SYSTEM PRIVATE
    $<$<BOOL:${JX_HAS_CUPTI}>:${JX_cupti_DIR}> ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(jetson-xfer-inject PRIVATE jx_watch)
  target_link_options(jetson-xfer-inject PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    LINKER:-z,nodelete,-z,now,--no-undefined,--gc-sections)
  set_target_properties(jetson-xfer-inject PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(jetson-xfer jetson-xfer-inject)
  install(TARGETS jetson-xfer-inject LIBRARY DESTINATION ${inject_folder})
endif()
