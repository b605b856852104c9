# Header libraries come from the system where it has a new enough one, and otherwise from a pinned
# release. Shared libraries always come from the system.
include(CheckCXXSourceCompiles)
include(${CMAKE_CURRENT_LIST_DIR}/fetch.cmake)

# Defines the target jx_<name> for a library that is used through its headers alone.
#   HEADER: the file to look for. NEW_ENOUGH: a preprocessor condition on its version macros.
#   INCLUDE: the headers' folder in the repository.
function(jx_header_library name)
  cmake_parse_arguments(arg "" "HEADER;NEW_ENOUGH;GIT;TAG;INCLUDE" "" ${ARGN})
  find_path(JX_${name}_DIR ${arg_HEADER} PATH_SUFFIXES ${name})
  if(JX_${name}_DIR)
    set(CMAKE_REQUIRED_INCLUDES ${JX_${name}_DIR})
    check_cxx_source_compiles(
      "#include <${arg_HEADER}>\n#if !(${arg_NEW_ENOUGH})\n#error too old\n#endif\nint main() {}"
      JX_${name}_IS_NEW_ENOUGH)
  endif()
  if(JX_${name}_IS_NEW_ENOUGH)
    set(folder ${JX_${name}_DIR})
  else()
    # A SOURCE_SUBDIR that does not exist keeps the library's own build out of ours.
    jx_fetch(${name} ${arg_GIT} ${arg_TAG} SOURCE_SUBDIR none)
    set(folder ${${name}_SOURCE_DIR}/${arg_INCLUDE})
  endif()
  add_library(jx_${name} INTERFACE)
  target_include_directories(jx_${name} SYSTEM INTERFACE ${folder})
endfunction()

jx_header_library(fmt HEADER fmt/core.h NEW_ENOUGH "FMT_VERSION >= 80000"
  GIT https://github.com/fmtlib/fmt.git INCLUDE include
  TAG a33701196adfad74917046096bf5a2aa0ab0bb50) # 9.1.0
jx_header_library(cli11 HEADER CLI/Version.hpp
  NEW_ENOUGH "CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 201"
  GIT https://github.com/CLIUtils/CLI11.git INCLUDE include
  TAG 70f8072f9dd2292fd0b9f9e5f58e279f60483ed3) # 2.1.2
jx_header_library(json HEADER nlohmann/json.hpp
  NEW_ENOUGH "NLOHMANN_JSON_VERSION_MAJOR * 100 + NLOHMANN_JSON_VERSION_MINOR >= 310"
  GIT https://github.com/nlohmann/json.git INCLUDE include
  TAG bc889afb4c5bf1c0d8ee29ef35eaaf4c8bef8a5d) # 3.11.2
jx_header_library(stb HEADER stb_image.h NEW_ENOUGH "STBI_VERSION >= 1"
  GIT https://github.com/nothings/stb.git INCLUDE .
  TAG 013ac3beddff3dbffafd5177e7972067cd2b5083) # stb_image 2.30

add_library(jx_stb_code STATIC ${CMAKE_CURRENT_LIST_DIR}/stb.cpp)
target_link_libraries(jx_stb_code PUBLIC jx_stb)
target_compile_options(jx_stb_code PRIVATE -fwrapv) # it shifts negative numbers

# Defines the target jx_<name> for a shared library, which the Debian package `package` provides.
# The library is found by its soname. Where a -dev package is only unpacked, its libNAME.so is a
# dangling link, and the plain name would find the static library beside that.
function(jx_system_library name header soname package)
  find_path(JX_${name}_DIR ${header})
  find_library(JX_${name}_LIBRARY ${soname})
  if(NOT JX_${name}_DIR OR NOT JX_${name}_LIBRARY)
    message(FATAL_ERROR "jetson-xfer needs ${header} and ${soname}. Install the package ${package}, "
      "or build with scripts/run, which installs it.")
  endif()
  add_library(jx_${name} INTERFACE)
  target_include_directories(jx_${name} SYSTEM INTERFACE ${JX_${name}_DIR})
  target_link_libraries(jx_${name} INTERFACE ${JX_${name}_LIBRARY})
endfunction()

jx_system_library(zlib zlib.h libz.so.1 zlib1g-dev)
jx_system_library(libelf libelf.h libelf.so.1 libelf-dev)
jx_system_library(libdw elfutils/libdwfl.h libdw.so.1 libdw-dev)
target_link_libraries(jx_libdw INTERFACE jx_libelf)
# A program's RUNPATH serves only the libraries that it names, and libelf may be under .deps/.
target_link_options(jx_libdw INTERFACE LINKER:--no-as-needed)

if(JX_TESTS)
  find_package(GTest 1.11 CONFIG QUIET)
  if(NOT GTest_FOUND)
    set(BUILD_GMOCK OFF CACHE BOOL "")
    set(INSTALL_GTEST OFF CACHE BOOL "")
    jx_fetch(googletest https://github.com/google/googletest.git
      58d77fa8070e8cec2dc1ed015d66b454c8d78850) # 1.12.1
  endif()
endif()

if(JX_BENCHMARKS)
  find_package(benchmark 1.6 CONFIG QUIET)
  if(NOT benchmark_FOUND)
    set(BENCHMARK_ENABLE_TESTING OFF CACHE BOOL "")
    set(BENCHMARK_ENABLE_INSTALL OFF CACHE BOOL "")
    jx_fetch(benchmark https://github.com/google/benchmark.git
      d572f4777349d43653b21d6c2fc63020ab326db2) # 1.7.1
  endif()
endif()
