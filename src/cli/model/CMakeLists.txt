if(JX_HAS_CUDA)
  # It shares a process with TensorRT, so it keeps its CUDA runtime and its C++ library to itself.
  add_library(jetson-xfer-model MODULE entry.cpp)
  target_link_libraries(jetson-xfer-model PRIVATE jx_gpu)
  target_link_options(jetson-xfer-model PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--gc-sections)
  set_target_properties(jetson-xfer-model PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(jetson-xfer jetson-xfer-model)
  install(TARGETS jetson-xfer-model LIBRARY DESTINATION ${inject_folder})
endif()
