add_library(fake-model-library MODULE model_library.cpp)
target_link_libraries(fake-model-library PRIVATE jx_bench)
target_link_options(fake-model-library PRIVATE LINKER:--gc-sections)
set_target_properties(fake-model-library PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
