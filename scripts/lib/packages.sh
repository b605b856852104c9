# shellcheck shell=bash
# Installs what a build needs and this machine lacks, and says so. The caller sets $root.
#
# Root installs packages. Any other user gets libraries unpacked under .deps/, and is asked for a
# password only for a compiler or a tool. CUDA is never installed: Ubuntu's own package would break
# a Jetson.

deps=${root:?}/.deps
toolchains=${JX_TOOLCHAINS:-$deps}

use_own_packages() {
  export PATH=$deps/python/cmake/data/bin:$PATH
  export PYTHONPATH=$deps/python:$deps/usr/lib/python3/dist-packages${PYTHONPATH:+:$PYTHONPATH}
  export CMAKE_PREFIX_PATH=$deps/usr${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
}

say() { echo "jetson-xfer: $*" >&2; }

die() {
  say "$*"
  exit 3
}

has_command() { command -v "$1" >/dev/null; }

# For a subshell. Scripts that run side by side, as in CI, use apt one at a time.
take_turn() {
  [[ -z ${has_turn:-} ]] || return 0
  has_turn=yes
  exec 9<"$root/scripts/lib/packages.sh"
  flock 9
}

install_packages() {
  local as_root=()
  has_command apt-get || die "please install the equivalent of these Debian packages: $*"
  say "installing $*"
  if ((EUID != 0)); then
    has_command sudo || die "that needs root. Ask for: apt-get install $*"
    as_root=(sudo)
  fi
  (
    take_turn
    "${as_root[@]}" apt-get update -qq >&2 || true # one broken source need not stop the rest
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 \
      install -y -qq --no-install-recommends "$@" >/dev/null
  ) || die "could not install $*"
}

# need_commands COMMAND[:PACKAGE]...
need_commands() {
  local item missing=()
  for item; do has_command "${item%:*}" || missing+=("${item#*:}"); done
  ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
}

# apt with package lists of our own, which needs no root.
own_apt() {
  "$1" -qq -o Dir::State::Lists="$deps/apt/lists" -o Dir::Cache="$deps/apt" "${@:2}"
}

unpack_packages() {
  local file
  say "unpacking $* under $deps"
  own_apt apt-get -o Debug::NoLocking=1 install -y --download-only --no-install-recommends "$@" >&2 ||
    die "could not download $*"
  for file in "$deps"/apt/archives/*.deb; do
    dpkg -x "$file" "$deps"
    rm "$file"
  done
}

has_library() { [[ -e /usr/${1%:*} || -e $deps/usr/${1%:*} ]]; }

# need_libraries FILE:PACKAGE..., where FILE is under /usr. CMake fetches a header library that
# apt cannot give, or gives too old to have that file.
need_libraries() (
  local item missing=() offered=()
  for item; do
    has_library "$item" || [[ -e $deps/absent/${item#*:} ]] || missing+=("${item#*:}")
  done
  ((${#missing[@]} > 0)) && has_command apt-get || return 0
  take_turn
  mkdir -p "$deps"/{absent,apt/lists/partial,apt/archives/partial}
  own_apt apt-get update >/dev/null 2>&1 || true
  own_apt apt-cache show make >/dev/null 2>&1 || die "apt cannot reach its sources for ${missing[*]}"
  for item in "${missing[@]}"; do
    if own_apt apt-cache show "$item" >/dev/null 2>&1; then offered+=("$item"); fi
  done
  if ((${#offered[@]} > 0 && EUID == 0)); then
    install_packages "${offered[@]}"
  elif ((${#offered[@]} > 0)); then
    unpack_packages "${offered[@]}"
  fi
  for item; do has_library "$item" || touch "$deps/absent/${item#*:}"; done
)

pip_install() { pip_install_to "$deps/python" "$@"; }

# pip_install_to FOLDER PACKAGE...
pip_install_to() {
  local folder=$1
  shift
  need_commands python3
  python3 -m pip --version >/dev/null 2>&1 || install_packages python3-pip
  say "installing $* in $folder"
  local pip=(python3 -m pip install -q --disable-pip-version-check --upgrade --target "$folder")
  # JetPack 4's pip is too old to know today's wheels.
  if [[ $(python3 -m pip --version) =~ ^pip\ 1?[0-9]\. ]]; then
    # Debian's pip 9 installs for the user unless it is told not to, and no other pip has --system.
    "${pip[@]}" --system pip >/dev/null 2>&1 || "${pip[@]}" pip >&2
  fi
  "${pip[@]}" "$@" >&2 || die "could not install $*"
}

is_new_cmake() { dpkg --compare-versions "${1:-0}" ge 3.18; }

need_cmake() {
  if has_command cmake; then
    has_command dpkg || return 0
    ! is_new_cmake "$(cmake --version | awk 'NR == 1 {print $3}')" || return 0
  elif ((EUID == 0)) || ! python3 -m pip --version >/dev/null 2>&1; then
    install_packages cmake
    need_cmake
    return
  fi
  pip_install 'cmake>=3.18,<3.29'
  hash -r
}

need_build_tools() {
  need_commands "${CXX:-c++}:g++" make
  need_cmake
  need_libraries include/CLI/CLI.hpp:libcli11-dev include/fmt/core.h:libfmt-dev \
    include/nlohmann/json.hpp:nlohmann-json3-dev include/stb/stb_image.h:libstb-dev \
    include/EGL/egl.h:libegl-dev include/zlib.h:zlib1g-dev include/elfutils/libdwfl.h:libdw-dev
  # Before Ubuntu 22.04 some libraries are too old, and CMake fetches them.
  if has_command dpkg && dpkg --compare-versions "$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)" lt 2.35; then
    need_commands git
  fi
}

# conda_toolchain NAME PACKAGE... prints the folder that has them, from conda-forge.
conda_toolchain() {
  local folder=$toolchains/$1
  if [[ $(cat "$folder/installed" 2>/dev/null) != "${*:2}" ]]; then
    has_command micromamba || die "this needs micromamba on PATH, to install ${*:2}"
    say "installing ${*:2} in $folder"
    rm -rf "$folder"
    micromamba create -y -q -p "$folder" -c conda-forge "${@:2}" >&2 || die "could not install ${*:2}"
    echo "${*:2}" >"$folder/installed"
  fi
  echo "$folder"
}

has_jsonschema() { python3 -c 'from jsonschema import Draft7Validator' 2>/dev/null; }

need_test_tools() {
  need_commands python3
  need_libraries include/gtest/gtest.h:libgtest-dev include/benchmark/benchmark.h:libbenchmark-dev
  has_jsonschema || need_libraries lib/python3/dist-packages/jsonschema:python3-jsonschema
  has_jsonschema || pip_install 'jsonschema>=3'
}
