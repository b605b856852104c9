# shellcheck shell=bash
# JetPack 4's host tools: gcc 7.5, CMake 3.18 and Python 3.6 build all host code and pass its tests.

install_leg() {
  install_for_jetpack
}

run_leg() {
  build_for_jetpack
  run_tests "${matrix:?}/jetpack" --exclude-regex "browser|${long_tests:?}"
}
