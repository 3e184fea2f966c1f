#!/usr/bin/env bash
# Runs the examples that no other test does: those of the README and of three pages.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"
skip_unless_perf_records
g++ -O1 -g -fno-omit-frame-pointer -o workload "$root/examples/workload.cpp"
printf '#!/bin/sh\nexec ./workload 20\n' | tee app >server
chmod +x app server

# The sh blocks of page $1 before the heading $2, less the lines that build and test pipex.
examples_of() {
  awk -v end="${2:-none}" '$0 == end { exit } /^```/ { kind = substr($0, 4); next }
                           kind == "sh" && !/^scripts\//' "$root/$1"
}
# Process 1234 is one that ends by itself.
run() {
  sed 's/^\(.*-p \)1234/timeout 1 .\/workload 100000 >\/dev\/null \& \1$!/' >lines
  bash -e -o pipefail lines >said 2>errors </dev/null || { cat lines errors >&2 && exit 1; }
}
may_sample_kernel() { perf record -q -e context-switches:k -o probe.data true 2>/dev/null; }
allowed() { if may_sample_kernel; then cat; else grep -v -e --wall -e --off-cpu; fi; }

pipex record -q -o perf.data ./app >/dev/null
cp perf.data pr-1.perf
pipex export -q -i perf.data -o main-1.pb.gz
examples_of README.md | allowed | run
expect "the README's report" "$(grep -c -m 1 -E '% +workload +workload +\[\.\] sort_numbers$' said)" 1
expect "the README's page" "$(grep -c -m 1 mix app.html)" 1
expect "the README's gate" "$(grep -c -m 1 Passed comment.md)" 1
rm app.html

examples_of docs/live.md "## Feeding Pyroscope" | allowed | run
expect "the page of live.md" "$(grep -c -m 1 mix app.html)" 1

pipex record -q -o perf.data ./app >/dev/null
examples_of docs/data.md "## Many machines" | run
expect "the keys of a row" "$(head -n 1 said | jq -c keys_unsorted)" \
  "$(grep '^{"comm"' "$root/docs/data.md" | jq -c keys_unsorted)"
expect "the heading of a report" "$(grep '^event,' said)" "$(grep '^event,' "$root/docs/data.md")"

examples_of docs/from-perf.md | run
expect "the real perf's answer" "$(grep -c 'Performance counter stats' errors)" 1
