# Linked ahead of the C library, the shim stands in front of it as it does when preloaded.
jx_test_program(guard-tests FOLDERS ${CMAKE_CURRENT_SOURCE_DIR}
  LINK -Wl,--no-as-needed jetson-xfer-shim jx_watch GTest::gtest_main)
# Unoptimised frames all have frame pointers, and overwrite the old words that could mislead.
set_source_files_properties(known_stacks_test.cpp PROPERTIES COMPILE_OPTIONS -O2)
gtest_discover_tests(guard-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900)

if(JX_HAS_CUDA)
  list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
  string(REGEX MATCH "^[0-9]+" architecture "${architecture}")
  list(TRANSFORM architecture PREPEND -arch=sm_ REGEX .)
  set(cubin ${CMAKE_CURRENT_BINARY_DIR}/parameters.cubin)
  set(source ${PROJECT_SOURCE_DIR}/tests/programs/parameters.cu)
  add_custom_command(OUTPUT ${cubin} DEPENDS ${source}
    COMMAND ${CMAKE_CUDA_COMPILER} -cubin ${architecture} -o ${cubin} ${source})
  target_sources(guard-tests PRIVATE ${cubin})
  set_source_files_properties(cubin_test.cpp PROPERTIES COMPILE_DEFINITIONS JX_CUBIN="${cubin}")

  # One of each way of encoding instructions that this nvcc has.
  set(encodings 72)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    set(encodings 75 87 90 110)
  elseif(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 11.4)
    set(encodings 72 87)
  endif()
  list(TRANSFORM encodings REPLACE "(.+)" "-gencode=arch=compute_\\1,code=sm_\\1")
  set(fat_binary ${CMAKE_CURRENT_BINARY_DIR}/instructions.fatbin)
  set(source ${PROJECT_SOURCE_DIR}/tests/programs/instructions.cu)
  add_custom_command(OUTPUT ${fat_binary} DEPENDS ${source}
    COMMAND ${CMAKE_CUDA_COMPILER} -fatbin ${encodings} -o ${fat_binary} ${source})
  target_sources(guard-tests PRIVATE ${fat_binary})
  set_source_files_properties(kernel_code_test.cpp PROPERTIES
    COMPILE_DEFINITIONS JX_FAT_BINARY="${fat_binary}")
endif()
