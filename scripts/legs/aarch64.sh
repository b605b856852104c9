# shellcheck shell=bash
# Every Jetson's CPU: the tests that need no GPU pass under qemu-user, and the rest compiles. There
# is no CUDA runtime for aarch64 here to link with.

cross=aarch64-linux-gnu

install_leg() {
  only_on_x86
  need_commands "$cross-g++:g++-$cross" qemu-aarch64:qemu-user
  cuda=$(nvcc_toolchain 12.6)
  libraries=$(arm64_libraries)
}

run_leg() {
  local folder=${matrix:?}/aarch64
  # An RPATH, unlike a RUNPATH, also serves the libraries that libdw loads.
  local search=-Wl,--disable-new-dtags,-rpath-link,$libraries/lib
  # The Nano's CPU, which has the fewest instructions of any Jetson's.
  export QEMU_CPU=cortex-a57 QEMU_LD_PREFIX=/usr/$cross JX_EMULATOR
  JX_EMULATOR=$(command -v qemu-aarch64)
  set_dependencies_apart
  mkdir -p "$folder"
  "$cross-g++" -c -O1 -o "$folder/exec.o" "${root:?}/cmake/exec_under_emulator.cpp"
  # Under emulation, the optimiser saves more time than it takes.
  build "$folder" all "${quick[@]:?}" "${apart[@]:?}" -DJX_CUDA=OFF \
    -DCMAKE_CXX_FLAGS_DEBUG=-O1 \
    -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER="$cross-gcc" -DCMAKE_CXX_COMPILER="$cross-g++" \
    -DCMAKE_CROSSCOMPILING_EMULATOR="$JX_EMULATOR" -DCMAKE_PREFIX_PATH="$libraries" \
    -DCMAKE_EXE_LINKER_FLAGS="$folder/exec.o -lstdc++ $search"
  # The tests of the build and of a browser are not about the CPU, and there is no Python for it.
  run_tests "$folder" --exclude-regex "^project|python_frames|browser|${long_tests:?}"

  compile_cuda_facing "$folder-cuda" '\.cpp$' "$cross-g++" -fsyntax-only -Wall -Wextra -Werror \
    -Wconversion -Wno-psabi -isystem "$cuda/include"
  cd "$folder-cuda" || return
  find "$root"/{src,tests,bench} -name '*.cu' -print0 | xargs -0 -n 1 -P "$(build_jobs)" \
    "$cuda/bin/nvcc" -ccbin "$cross-g++" -std=c++14 -arch=sm_87 -c -Xcompiler=-Wall,-Werror \
    --target-directory x86_64-linux -I"$root/src" -I"$root/tests"
}
