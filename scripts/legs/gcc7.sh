# shellcheck shell=bash
# JetPack 4's host tools: gcc 7.5, CMake 3.18 and Python 3.6 build all host code and pass its tests.

install_leg() {
  only_on_x86
  gcc7_toolchain >/dev/null
  nvcc_toolchain 12.6 >/dev/null
}

run_leg() {
  build_for_jetpack
  run_tests "${matrix:?}/jetpack" --exclude-regex browser
}
