# The settings that all our own code is built with.
add_library(jx_settings INTERFACE)
target_include_directories(jx_settings INTERFACE ${PROJECT_SOURCE_DIR}/src)
# gcc 7 has only <experimental/filesystem>, whose code is in this static library.
target_link_libraries(jx_settings INTERFACE stdc++fs)
# Without contraction the CPU reference gives the same mask on Arm as on x86-64.
set(cxx_flags -Wall -Wextra -Wshadow -Wconversion -ffp-contract=off)
set(cuda_flags -Xcompiler=-Wall)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND cxx_flags -Wno-psabi)
endif()
if(JX_WERROR)
  list(APPEND cxx_flags -Werror)
  list(APPEND cuda_flags -Xcompiler=-Werror -Xcudafe=--promote_warnings)
endif()
target_compile_options(jx_settings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")

# With JX_UNITY, compiles each of the target's folders as one file. Kernels stay apart, and so do the
# files with a large library in them, which keeps each compiler within a Nano's memory.
# JX_QUICK joins the unit tests of a whole layer, as scripts/tidy.py does.
function(jx_join_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${JX_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} large REGEX "^#include <(CLI/CLI.hpp|nlohmann/json.hpp|regex)>")
    get_filename_component(path ${source} ABSOLUTE)
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${path})
    if(path MATCHES "([^/]+)/[^/]+\\.cpp$" AND NOT large)
      set(group ${CMAKE_MATCH_1})
      if(JX_QUICK AND path MATCHES "^tests/(base|core|output|commands)/")
        set(group ${CMAKE_MATCH_1})
      endif()
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# Makes a library of the sources in src/<folder>, on top of the given targets. For core/graph it is
# jx_graph.
function(jx_layer folder)
  string(REGEX REPLACE "/absent$" "" name ${folder})
  get_filename_component(name ${name} NAME)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.cu)
  list(FILTER sources EXCLUDE REGEX /main.cpp$)
  add_library(jx_${name} STATIC ${sources})
  jx_join_by_folder(jx_${name})
  # These layers take the optimiser longest, and none of them runs in the user's process.
  if(JX_QUICK AND folder MATCHES "^(output|commands|cli)(/|$)")
    target_compile_options(jx_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  list(TRANSFORM ARGN PREPEND jx_ REGEX "^[a-z0-9_]+$")
  target_link_libraries(jx_${name} PUBLIC jx_settings ${ARGN})
endfunction()
