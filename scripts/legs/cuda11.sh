# shellcheck shell=bash
# JetPack 5: all host code that faces CUDA compiles with CUDA 11's runtime and CUPTI headers.

install_leg() {
  only_on_x86
  compiler=$(gcc7_compiler)
  headers=$(cuda11_headers)
}

run_leg() {
  compile_cuda_facing "${matrix:?}/cuda11" '\.(cpp|cu)$' "$compiler" -fsyntax-only \
    -Wall -Wextra -Werror -Wno-unknown-pragmas -isystem "$headers"
}
