#!/usr/bin/env bash
# Runs the shell lines of docs/explore.md, and compares annotate with perf's.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"
skip_unless_perf_records
cp -r "$root/examples" .
awk '/^```/ { kind = substr($0, 4); next } kind == "sh"' "$root/docs/explore.md" >walk
bash -e -o pipefail walk >said 2>/dev/null </dev/null
expect "the hot line in the page" "$(grep -c -m 1 'state >> 29' profile.html)" 1
expect "count_words in the cut report" "$(grep -c '\[\.\] count_words' said)" 1
expect "the caller" "$(grep -c 'from  main$' said)" 1

shares_of() { "$1" annotate -i perf.data --stdio mix </dev/null | awk '$2 == ":" && $1 + 0 > 0 { print $1, $3, $4 }'; }
expect "the shares of instructions" "$(shares_of pipex)" "$(shares_of perf)"
