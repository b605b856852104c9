# shellcheck shell=bash
# What scripts/run does when it is given no arguments. The caller sets $root.

is_jetson() {
  local files=${JETSON_XFER_ROOT:-}
  [[ -e $files/etc/nv_tegra_release ]] ||
    grep -qsa tegra "$files/proc/device-tree/compatible" "$files/proc/sys/kernel/osrelease"
}

# A machine with no GPU gets a saved report. A Jetson never does: its owner has a fault to mend,
# and might take the figures for the board's.
first_run() {
  local program=$1 saved=${root:?}/results/bench.json status=0
  "$program" bench || status=$?
  if ((status != 3)) || is_jetson; then return "$status"; fi
  echo "Nothing was measured here, because this machine has no GPU to use."
  echo "This is results/bench.json, recorded on an $(sed -n 's/^ *"gpu": "\(.*\)",$/\1/p' "$saved"):"
  echo
  "$program" report "$saved"
}
