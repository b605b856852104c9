# shellcheck shell=bash
# A laptop or a CI runner: no CUDA, and the tests pass under the address and undefined-behaviour
# sanitizers.

install_leg() { :; }

run_leg() {
  # Checking every pointer makes the build 40% longer. A null one crashes anyway, and scripts/fuzz
  # checks the alignment of what our readers load.
  local checks='-fsanitize=address,undefined -fno-sanitize=null,alignment'
  build "${matrix:?}/sanitizers" all "${quick[@]:?}" -DJX_CUDA=OFF \
    -DCMAKE_CXX_FLAGS="-g1 $checks -fno-sanitize-recover=all"
  export JX_SANITIZED=1
  run_tests "$matrix/sanitizers" --exclude-regex '^project|python_frames|browser'
  # This one loads our code into Python, which is not instrumented and never frees all its memory.
  LD_PRELOAD=$("${CXX:-c++}" -print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0 python3 -B \
    "${root:?}/tests/run.py" "$matrix/sanitizers/jetson-xfer" guest/inject/test_python_frames.py
}
