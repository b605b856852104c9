# shellcheck shell=bash
# Nano to Orin: nvcc 12.6 builds everything as C++14. It shares its build with the leg gcc7.

install_leg() {
  install_for_jetpack
}

run_leg() {
  build_for_jetpack
  require_everything "${matrix:?}/jetpack" 53 62 72 87
}
