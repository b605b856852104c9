# shellcheck shell=bash
# Builds for JetPack 7 on x86-64. The caller has read packages.sh, build.sh and toolchains.sh.

cross=aarch64-linux-gnu

# This system's zlib and elfutils for arm64, and what they load. apt gets package lists of its own,
# so that the machine need not know the architecture.
arm64_libraries() {
  local file folder=${toolchains:?}/arm64
  local packages=(zlib1g{,-dev} libdw{1,-dev} libelf{1,-dev} liblzma5 libbz2-1.0 libzstd1)
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Acquire::Languages=none -o APT::Sandbox::User=root -o Dir::State::status=/dev/null
    -o Dir::State::Lists="$folder/apt/lists" -o Dir::Cache="$folder/apt")
  if [[ $(cat "$folder/installed" 2>/dev/null) != "${packages[*]}" ]]; then
    say "unpacking ${packages[*]} for arm64 in $folder"
    rm -rf "$folder"
    mkdir -p "$folder"/{lib,apt/lists/partial}
    "${apt[@]}" update >/dev/null 2>&1 || true # one broken source need not stop the rest
    (cd "$folder/apt" && "${apt[@]}" download "${packages[@]}" >&2) ||
      die "apt's sources do not have ${packages[*]} for arm64"
    for file in "$folder"/apt/*.deb; do dpkg -x "$file" "$folder/apt/unpacked"; done
    find "$folder/apt/unpacked" -name 'lib*.so.*' -exec cp -L -t "$folder/lib" {} +
    mv "$folder/apt/unpacked/usr/include" "$folder"
    rm -rf "$folder/apt"
    echo "${packages[*]}" >"$folder/installed"
  fi
  echo "$folder"
}

# NVIDIA's nvcc for this machine, round the runtime of an Arm server. From CUDA 13 that is a
# Jetson's runtime too. 13.0 is JetPack 7.0's, and runs on the later ones.
arm64_toolkit() {
  local folder=${toolchains:?}/cuda13.0-aarch64
  if [[ ! -d $folder ]]; then
    pip_install_to "$folder.wheels/host" --no-deps nvidia-cuda-{nvcc,crt}==13.0.88 \
      nvidia-nvvm==13.0.88 nvidia-cuda-cccl==13.0.85
    pip_install_to "$folder.wheels/board" --no-deps --only-binary=:all: \
      --platform={manylinux2014,manylinux_2_25}_aarch64 nvidia-cuda-runtime==13.0.96 \
      nvidia-cuda-cupti==13.0.85
    local gathered=$folder.wheels/host/nvidia/cu13
    cp -r "$folder.wheels"/board/nvidia/cu13/include "$gathered"
    mkdir "$gathered/lib64"
    cp "$folder.wheels"/board/nvidia/cu13/lib/libcuda* "$gathered/lib64"
    ln -s libcudart.so.13 "$gathered/lib64/libcudart.so"
    mv "$gathered" "$folder"
    rm -rf "$folder.wheels"
  fi
  echo "$folder"
}

install_for_arm64() {
  need_commands "$cross-g++:g++-$cross" qemu-aarch64:qemu-user
  arm64_toolkit >/dev/null
  arm64_libraries >/dev/null
}

# Sets $for_arm64 to CMake's options, and the environment in which what is built runs under qemu.
# The libraries are not in a program's own search path, since a board has its own.
set_up_for_arm64() {
  local libraries
  libraries=$(arm64_libraries)
  set_dependencies_apart
  # The Nano's CPU, which has the fewest instructions of any Jetson's.
  export QEMU_CPU=cortex-a57 QEMU_LD_PREFIX=/usr/$cross JX_EMULATOR
  JX_EMULATOR=$(command -v qemu-aarch64)
  export LD_LIBRARY_PATH=$libraries/lib LDFLAGS=-Wl,-rpath-link,$libraries/lib
  # shellcheck disable=SC2034 # for the caller
  for_arm64=("${apart[@]:?}" -DJX_CUDA=ON -DCMAKE_CUDA_COMPILER="$(arm64_toolkit)/bin/nvcc"
    -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER="$cross-gcc"
    -DCMAKE_{CXX,CUDA_HOST}_COMPILER="$cross-g++" -DCMAKE_CROSSCOMPILING_EMULATOR="$JX_EMULATOR"
    -DCMAKE_PREFIX_PATH="$libraries")
}
