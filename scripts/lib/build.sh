# shellcheck shell=bash
# Configures and builds. The caller sets $root.

# A compiler can take 1 GB, and a Nano may have only 2.
build_jobs() {
  awk -v cores="$(nproc)" '/^MemAvailable:/ {
    jobs = int($2 / 1000000); print (jobs < 1 ? 1 : jobs < cores ? jobs : cores) }' /proc/meminfo
}

# logged FOLDER COMMAND... shows the command's output only if it fails.
logged() {
  "${@:2}" >>"$1/build.log" 2>&1 </dev/null && return
  tail -n 60 "$1/build.log" >&2
  die "the build failed; the whole log is $1/build.log"
}

# build FOLDER TARGET [CMAKE OPTIONS...]. It prints only what went wrong, to standard error, and
# before the first build what that will lack.
build() {
  local folder=$1 target=$2
  mkdir -p "$folder"
  : >"$folder/build.log"
  logged "$folder" cmake -S "${root:?}" -B "$folder" "${@:3}"
  if [[ ! -e $folder/jetson-xfer ]]; then
    sed -n '/^jetson-xfer: /p' "$folder/build.log" >&2
    say "building in $folder; the first time takes a few minutes"
  fi
  logged "$folder" cmake --build "$folder" --target "$target" --parallel "$(build_jobs)"
}
