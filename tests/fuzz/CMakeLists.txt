add_library(fuzzed-readers STATIC readers.cpp mutation.cpp)
target_include_directories(fuzzed-readers PUBLIC ..)
target_compile_definitions(fuzzed-readers PRIVATE JX_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_compile_options(fuzzed-readers PRIVATE -O0)
target_link_libraries(fuzzed-readers PUBLIC jx_compare jx_doctor jx_render jx_scenario)

target_sources(unit-tests PRIVATE short_run_test.cpp)
target_link_libraries(unit-tests PRIVATE fuzzed-readers)

# scripts/fuzz builds it, with clang and with all of the code instrumented.
add_executable(fuzzer EXCLUDE_FROM_ALL libfuzzer.cpp)
target_link_libraries(fuzzer PRIVATE fuzzed-readers)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
