# shellcheck shell=bash
# Every Jetson's CPU, with JetPack 7's CUDA: everything builds, the tests that need no GPU pass under
# qemu-user, and so does a trace from the installed .deb.

install_leg() {
  only_on_x86
  install_for_arm64
}

run_leg() {
  local folder=${matrix:?}/aarch64
  set_up_for_arm64
  mkdir -p "$folder"
  "${cross:?}-g++" -c -O1 -o "$folder/exec.o" "${root:?}/cmake/exec_under_emulator.cpp"
  # Under emulation, the optimiser saves more time than it takes.
  build "$folder" all "${quick[@]:?}" "${for_arm64[@]:?}" -DCMAKE_CXX_FLAGS_DEBUG=-O1 \
    -DCMAKE_CUDA_FLAGS_DEBUG= -DCMAKE_CUDA_ARCHITECTURES=87-real \
    -DCMAKE_EXE_LINKER_FLAGS="$folder/exec.o -lstdc++ $LDFLAGS"
  require_everything "$folder" 87
  # Some tests are not about the CPU, and others need a Python or a shell that is built for it.
  local left_out='^project\.(build|clone|layers|readme|validate)|browser|python_frames|inject\.library'
  run_tests "$folder" --label-exclude gpu --exclude-regex "$left_out|${long_tests:?}"
}
