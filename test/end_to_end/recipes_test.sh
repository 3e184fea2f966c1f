#!/usr/bin/env bash
# Runs the shell lines of docs/ci.md: its sh blocks, and the workflow's steps for a push and then for
# pull requests.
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

# A pull request's comments, as a JSON array. Another job and a person have written some already.
echo '[{"id": 1, "user": {"type": "Bot"}, "body": "coverage"},
       {"id": 2, "user": {"type": "User"}, "body": "> <!-- pipex diff -->"}]' >comments
gh() {
  local change
  case "$*" in
    "api --paginate repos/o/r/issues/7/comments --jq "*) jq "$5" comments && return ;;
    "pr comment 7 --body-file comment.md") change=". + [{id: (length + 1), user: {type: \"Bot\"}, body: \$body}]" ;;
    "api -X PATCH repos/o/r/issues/comments/"*" -F body=@comment.md") change=".[${4##*/} - 1].body = \$body" ;;
    *) return 1 ;;
  esac
  jq --rawfile body comment.md "$change" comments >changed && mv changed comments
}
export -f gh
export GITHUB_STEP_SUMMARY=summary.md GITHUB_REPOSITORY=o/r PR=7
step() { bash -e -o pipefail "step$1" </dev/null >/dev/null && echo 0 || echo $?; }
expect_comment() {
  expect "the comments" "$(jq -r 'map(.body | split(".")[0]) | join(", ")' comments)" \
    "coverage, > <!-- pipex diff -->, **$1"
}
expect "profiling" "$(step 1)" 0
expect "no baseline" "$(step 3)" 0
expect_comment "No baseline"
expect "keeping the baseline" "$(step 2)" 0

cp -r baseline runs
expect "the same runs" "$(step 3)" 0
expect_comment Passed

# Each new run holds five times the work.
for run in runs/*; do pipex export -q baseline/* -o "$run"; done
expect "slower runs" "$(step 3)" 1
expect_comment Failed
expect "the summary holds both" "$(grep -c -e Passed -e Failed summary.md)" 2

: >runs/1.pb.gz
expect "a broken run" "$(step 3)" 2
expect_comment "Cannot judge"
