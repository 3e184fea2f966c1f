# shellcheck shell=bash
# The start of each script test: a scratch directory, and the build in $1 on the PATH.
set -euo pipefail
build=$(realpath "$1")
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export PATH=$build:$PATH HOME=$scratch root

# expect WHAT ACTUAL WANTED
expect() {
  [[ -n $3 ]] || { echo "$1: the wanted result is empty, which proves nothing" >&2 && exit 1; }
  [[ $2 == "$3" ]] || { echo "$1: got '$2', wanted '$3'" >&2 && exit 1; }
}

# skip WHAT_IS_NEEDED
skip() { echo "skipped: $(basename "$0" .sh) needs $1" && exit 77; }

skip_unless_installed() { command -v "$@" >/dev/null || skip "$1"; }

skip_unless_perf_records() {
  perf record -q -e cpu-clock -o probe.data true 2>/dev/null || skip "perf, and the right to record"
}
