# shellcheck shell=bash
# Configures and builds. The caller sets $root.

# A compiler can take 1 GB, and a Nano may have only 2.
build_jobs() {
  awk -v cores="$(nproc)" '/^MemAvailable:/ {
    jobs = int($2 / 1000000); print (jobs < 1 ? 1 : jobs < cores ? jobs : cores) }' /proc/meminfo
}

# build FOLDER TARGET [CMAKE OPTIONS...]. It prints only what went wrong, to standard error.
build() {
  local folder=$1 target=$2
  mkdir -p "$folder"
  [[ -e $folder/jetson-xfer ]] || say "building in $folder; the first time takes a few minutes"
  if ! {
    cmake -S "${root:?}" -B "$folder" "${@:3}" &&
      cmake --build "$folder" --target "$target" --parallel "$(build_jobs)"
  } >"$folder/build.log" 2>&1 </dev/null; then
    tail -n 60 "$folder/build.log" >&2
    die "the build failed; the whole log is $folder/build.log"
  fi
}
