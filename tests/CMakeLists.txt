include(GoogleTest)
find_program(JX_PYTHON python3 REQUIRED) # the one on PATH, for which scripts/test installs

function(jx_test_program name)
  cmake_parse_arguments(arg "" "" "FOLDERS;LINK" ${ARGN})
  list(TRANSFORM arg_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${arg_LINK} Threads::Threads)
  target_compile_options(${name} PRIVATE -O0 -g1) # several times quicker to build, and no slower to run
  jx_join_by_folder(${name})
endfunction()

jx_test_program(unit-tests
  FOLDERS support base base/* core/* output/* commands/* gpu/kernels/host guest/inject/proxy
    guest/inject/sampling
  LINK jx_live jx_sweep jx_scenario jx_doctor jx_render GTest::gtest_main)
target_sources(unit-tests PRIVATE ../src/guest/inject/sampling/memory_operands.cpp)
target_compile_definitions(unit-tests PRIVATE JX_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
if(JX_UNITY)
  target_precompile_headers(unit-tests PRIVATE <gtest/gtest.h>)
endif()
gtest_discover_tests(unit-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900)

# A test that needs a GPU exits 77 without one, unless JX_REQUIRE_GPU is set.
function(jx_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1800)
  if(name MATCHES "^gpu")
    set_tests_properties(${name} PROPERTIES LABELS gpu RUN_SERIAL ON)
  endif()
endfunction()

if(JX_HAS_CUDA)
  jx_test_program(gpu-tests FOLDERS gpu/kernels gpu/strategies gpu LINK jx_gpu GTest::gtest)
  jx_add_test(gpu.kernels_strategies_and_pipeline gpu-tests)
  add_subdirectory(programs)
  if(JX_HAS_CUPTI AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.4)
    add_subdirectory(fake_cuda)
  endif()
endif()

add_subdirectory(fake_tensorrt)
add_subdirectory(fuzz)
add_subdirectory(guest/guard)

add_library(python-frames-probe MODULE guest/inject/probe.cpp ../src/guest/inject/python_frames.cpp)
target_link_libraries(python-frames-probe PRIVATE jx_settings ${CMAKE_DL_LIBS})
set_target_properties(python-frames-probe PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "^(.*/)?([a-z]+)/test_(.*)\\.py" "\\2.\\3" name ${script})
  set(command ${JX_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py $<TARGET_FILE:jetson-xfer> ${script})
  jx_add_test(${name} ${command})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT JX_CMAKE=${CMAKE_COMMAND})
  file(STRINGS ${script} has_two_ways REGEX "^ +use_way\\(\\)")
  if(has_two_ways)
    jx_add_test(${name}.proxy ${command})
    set_tests_properties(${name}.proxy PROPERTIES ENVIRONMENT JX_WAY=proxy)
  endif()
endforeach()
