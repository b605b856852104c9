# shellcheck shell=bash
# JetPack 4's CUDA. Its nvcc and headers cannot be had, and its libraries can: NVRTC compiles the
# kernels, and cudart and CUPTI must have all that we call.

install_leg() {
  only_on_x86
  libraries=$(conda_toolchain cuda10.2 --no-deps cudatoolkit=10.2)/lib
  compiler=$(gcc7_compiler)
  headers=$(cuda11_headers)
}

run_leg() {
  # CUDA 11's headers under 10.2's version numbers, so that our own #ifs take the 10.2 path.
  local relabelled=${matrix:?}/cuda10-include
  mkdir -p "$matrix"
  rm -rf "$relabelled"
  cp -r "$headers" "$relabelled"
  sed -i -E 's/^(#define CUDA(RT)?_VERSION +)11070/\110020/; s/^(#define CUPTI_API_VERSION +)[0-9]+/\112/' \
    "$relabelled"/{cuda.h,cuda_runtime_api.h,cupti_version.h}
  # Its last argument has been optional only since 11.1.
  sed -i '/cudaStreamWaitEvent(/s/ __dv(0)//' "$relabelled/cuda_runtime_api.h"
  compile_cuda_facing "$matrix/cuda10" '\.(cpp|cu)$' "$compiler" -c -O0 -w -save-temps=obj \
    -isystem "$relabelled" -include "${root:?}/scripts/legs/as_cuda10.hpp"
  LD_LIBRARY_PATH=$libraries python3 -B "$root/scripts/legs/cuda10.py" "$libraries" "$matrix/cuda10"
}
