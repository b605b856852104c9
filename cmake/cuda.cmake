# Enables CUDA where there is a toolkit, and sets JX_HAS_CUDA.
include(${CMAKE_CURRENT_LIST_DIR}/find_nvcc.cmake)

set(JX_HAS_CUDA OFF)
if(NOT JX_CUDA)
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  jx_find_nvcc(nvcc /usr/local)
  if(NOT nvcc)
    if(NOT JX_CUDA STREQUAL "AUTO")
      message(FATAL_ERROR "No nvcc in CUDACXX, on PATH or under /usr/local/cuda*")
    endif()
    message(STATUS "No nvcc found: building without CUDA, so GPU commands will exit 3")
    return()
  endif()
  set(CMAKE_CUDA_COMPILER "${nvcc}" CACHE FILEPATH "CUDA compiler" FORCE)
endif()

# Every Jetson that this toolkit can build for, and PTX from which the driver serves other GPUs.
if(NOT CMAKE_CUDA_ARCHITECTURES AND "$ENV{CUDAARCHS}" STREQUAL "")
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --version OUTPUT_VARIABLE banner)
  string(REGEX MATCH "release ([0-9]+\\.[0-9]+)" ignored "${banner}")
  if(CMAKE_MATCH_1 VERSION_GREATER_EQUAL 13.0)
    set(architectures 75 87-real 90-real 110-real)
  elseif(CMAKE_MATCH_1 VERSION_GREATER_EQUAL 11.8)
    set(architectures 53 62-real 72-real 87-real 90-real)
  elseif(CMAKE_MATCH_1 VERSION_GREATER_EQUAL 11.4)
    set(architectures 53 62-real 72-real 87-real)
  else()
    set(architectures 53 62-real 72-real)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures")
endif()

set(CMAKE_CUDA_STANDARD 14) # JetPack 4's nvcc stops there
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_CUDA_EXTENSIONS OFF)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static) # so that the program starts with no driver or toolkit
enable_language(CUDA)
find_package(CUDAToolkit 10.2 REQUIRED)
set(JX_HAS_CUDA ON)
