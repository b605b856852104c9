# Enables CUDA where there is a toolkit, and sets JX_HAS_CUDA.
include(${CMAKE_CURRENT_LIST_DIR}/architectures.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/find_nvcc.cmake)

set(JX_HAS_CUDA OFF)
if(NOT JX_CUDA)
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  jx_find_nvcc(nvcc /usr/local)
  if(NOT nvcc)
    string(JOIN " " advice
      "There is no nvcc in CUDACXX, on PATH or under /usr/local/cuda*, as in a runtime-only image."
      "A build without it has report, compare, doctor, and scenario list, show and explain."
      "For bench, sweep, trace and check, install the toolkit (on a Jetson, 'sudo apt install"
      "nvidia-jetpack'), or build a wheel or a package where there is one and install that here.")
    if(NOT JX_CUDA STREQUAL "AUTO")
      message(FATAL_ERROR "${advice} To build without it, give CMake -DJX_CUDA=OFF, or pip "
        "--config-settings=cmake.define.JX_CUDA=OFF.")
    endif()
    message(NOTICE "jetson-xfer: ${advice}")
    return()
  endif()
  set(CMAKE_CUDA_COMPILER "${nvcc}" CACHE FILEPATH "CUDA compiler" FORCE)
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES AND "$ENV{CUDAARCHS}" STREQUAL "")
  set(gpus "")
  if(NOT JX_PORTABLE)
    jx_gpus_at_hand(gpus)
  endif()
  jx_choose_architectures(architectures "${CMAKE_CUDA_COMPILER}" "${gpus}")
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures")
  message(STATUS "Building for the CUDA architectures ${architectures}")
endif()

set(CMAKE_CUDA_STANDARD 14) # JetPack 4's nvcc stops there
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_CUDA_EXTENSIONS OFF)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static) # so that the program starts with no driver or toolkit
enable_language(CUDA)
find_package(CUDAToolkit 10.2 REQUIRED)
set(JX_HAS_CUDA ON)
