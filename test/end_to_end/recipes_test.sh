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
# Two runs on a busy machine may differ, so a failed gate is a result too. perf also exits 1
# when it fails, so the message decides.
while read -r line; do
  GITHUB_STEP_SUMMARY=summary.md bash -o pipefail -c "$line" >/dev/null </dev/null 2>errors ||
    expect "$line: $(<errors)" "$? $(grep -c -m 1 'gate failed' errors)" "1 1"
done <recipes
expect "mix in the flame graph" "$(xmllint --xpath 'string(/)' run.svg | grep -c -m 1 'mix (')" 1
grep -q '^| `mix' summary.md
expect "mix in the pprof file" "$(zcat cpu-000000.pb.gz | grep -ac -m 1 mix)" 1
