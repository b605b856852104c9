if(JX_HAS_CUDA)
  find_path(JX_cupti_DIR cupti_activity.h
    HINTS ${CUDAToolkit_INCLUDE_DIRS} ${toolkit_folder}/extras/CUPTI/include)
endif()
if(JX_HAS_CUDA AND JX_cupti_DIR)
  # It goes into other people's programs, so it has its own C++ library and exports one symbol.
  file(GLOB sources CONFIGURE_DEPENDS *.cpp check/*.cpp cupti/*.cpp)
  add_library(jetson-xfer-inject MODULE ${sources})
  target_include_directories(jetson-xfer-inject SYSTEM PRIVATE
    ${JX_cupti_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(jetson-xfer-inject PRIVATE jx_watch)
  target_link_options(jetson-xfer-inject PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    LINKER:-z,nodelete,-z,now,--no-undefined,--gc-sections)
  set_target_properties(jetson-xfer-inject PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(jetson-xfer jetson-xfer-inject)
  install(TARGETS jetson-xfer-inject LIBRARY DESTINATION ${inject_folder})
elseif(JX_HAS_CUDA)
  message(STATUS "The toolkit has no CUPTI headers: building without the library that trace needs")
endif()
