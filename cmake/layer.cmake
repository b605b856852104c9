# The settings that all our own code is built with.
add_library(jx_settings INTERFACE)
target_include_directories(jx_settings INTERFACE ${PROJECT_SOURCE_DIR}/src)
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

# Makes the library jx_<name> of the sources in src/<folder>, on top of the given targets.
function(jx_layer folder)
  string(REGEX REPLACE "/.*" "" name ${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.cu)
  add_library(jx_${name} STATIC ${sources})
  list(TRANSFORM ARGN PREPEND jx_ REGEX "^[a-z0-9_]+$")
  target_link_libraries(jx_${name} PUBLIC jx_settings ${ARGN})
endfunction()
