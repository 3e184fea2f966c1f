#!/usr/bin/env bash
# Runs the shell lines of docs/ci.md: its sh blocks, and the workflow's steps for a push and then for
# two pull requests.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"
skip_unless_perf_records
g++ -O1 -g -fno-omit-frame-pointer -o bench "$root/examples/workload.cpp"

awk '/^```/ { kind = substr($0, 4); next }
     kind == "sh" { print >"recipes" }
     kind == "yaml" && /^          / && in_step { print >("step" steps); next }
     { in_step = /run: \|$/; steps += in_step }' "$root/docs/ci.md"
expect "the steps" "$(echo step*)" "step1 step2 step3"
bash -e -o pipefail recipes >/dev/null </dev/null
expect "mix in the flame graph" "$(xmllint --xpath 'string(/)' run.svg | grep -c -m 1 'mix (')" 1

# Like gh, it cannot edit a comment before there is one.
gh() {
  [[ ${6:-} != --edit-last || -e posted-$3 ]] && cp "$5" "posted-$3"
}
export -f gh
export GITHUB_STEP_SUMMARY=summary.md PR=7
step() { bash -e -o pipefail "step$1" </dev/null >/dev/null && echo 0 || echo $?; }
expect "profiling" "$(step 1)" 0
expect "keeping the baseline" "$(step 2)" 0

cp -r baseline runs
expect "the same runs" "$(step 3)" 0
grep -q Passed posted-7

# Each new run holds five times the work.
for run in runs/*; do pipex export -q baseline/* -o "$run"; done
expect "slower runs" "$(step 3)" 1
grep -q Failed posted-7
expect "the summary holds both" "$(grep -c -e Passed -e Failed summary.md)" 2
