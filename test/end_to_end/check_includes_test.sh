#!/usr/bin/env bash
# The lint's check of includes refuses each kind of wrong one.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"

# verdict FILE INCLUDE
verdict() {
  mkdir -p "$(dirname "$1")"
  echo "#include $2" >"$1"
  { "$root/scripts/check-includes" "$1" && echo ": fine"; } | awk -F': ' '{ print $2 }' || true
}

expect "an earlier folder" "$(verdict pipeline/symbols/a.h '"pipeline/binaries/dso.h"')" fine
expect "a later folder" "$(verdict pipeline/binaries/a.h '"pipeline/symbols/b.h"')" "includes a later folder"
expect "a view" "$(verdict pipeline/views/report/a.h '"pipeline/context.h"')" "includes a later folder"
expect "a stage's own header" "$(verdict stages/a.cpp '"stages/a.h"')" fine
expect "another stage" "$(verdict stages/a.cpp '"stages/b.h"')" "a stage includes another"
expect "the context" "$(verdict stages/a.h '"pipeline/context.h"')" "a stage takes only the parts that it uses"
expect "zstd" "$(verdict pipeline/io/a.cpp '<zstd.h>')" "only formats/ may include this"
expect "a new folder" "$(verdict pipeline/model/a.h '<map>')" "this folder has no place in the order"
