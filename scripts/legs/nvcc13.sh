# shellcheck shell=bash
# JetPack 7 and desktops: nvcc 13 builds everything, as a release.

install_leg() {
  nvcc=$(PATH=$PATH:/usr/local/cuda/bin command -v "${CUDACXX:-nvcc}") || nvcc=false
  [[ $("$nvcc" --version) != *"release 13."* ]] || return 0
  only_on_x86
  nvcc=$(nvcc_toolchain 13.0)/bin/nvcc
}

run_leg() {
  local option folder=${root:?}/build
  local options=(CMAKE_CUDA_COMPILER="$nvcc" 'CMAKE_CUDA_ARCHITECTURES=87;90;110'
    CMAKE_BUILD_TYPE=Release JX_TESTS=ON JX_BENCHMARKS=ON JX_WERROR=ON)
  # In CI, scripts/test has just made this very build.
  for option in "${options[@]}"; do
    grep -qsx "${option%%=*}:[A-Z]*=${option#*=}" "$folder/CMakeCache.txt" || folder=${matrix:?}/nvcc13
  done
  build "$folder" all "${options[@]/#/-D}"
  require_everything "$folder" 87 90 110
}
