#!/usr/bin/env bash
# The chains that run are those that docs/architecture.md lists.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"
skip_unless_perf_records
perf record -q -e cpu-clock -g -o in.data seq 2000000 >/dev/null

for command in "inject -B" report script; do
  # shellcheck disable=SC2086 # The command may have a flag.
  expect "the stages of $command" "$(pipex $command -v -i in.data 2>&1 >/dev/null | sed -n 's/^pipex: stages: //p')" \
    "$(sed -n "s/^| \`$command\` | \(reader, .*\) |$/\1/p" "$root/docs/architecture.md")"
done
