#!/usr/bin/env bash
# Runs the shell lines of docs/ci.md: its sh blocks, and the perf and pipex lines of its YAML.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"
skip_unless_perf_records
g++ -O1 -g -fno-omit-frame-pointer -o bench "$root/examples/workload.cpp"

awk '/^```/ { kind = substr($0, 4); next }
     kind == "sh" { print }
     kind == "yaml" && sub(/^ *(- )?/, "") && /^(perf|pipex) / { print }' "$root/docs/ci.md" >recipes
expect "recipes for both services" "$(grep -c 'pipex diff main.folded' recipes)" 3
# Two runs on a busy machine may differ, so a failed gate is a result too.
while read -r line; do
  GITHUB_STEP_SUMMARY=summary.md bash -o pipefail -c "$line" >/dev/null </dev/null || expect "$line" $? 1
done <recipes
xmllint --noout run.svg
grep -q '^| `mix' summary.md
gzip -t cpu-000000.pb.gz
