#!/usr/bin/env bash
# A million symbols and a long stream fit in a small limit, with the same output.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"
skip_unless_perf_records
{
  echo '.globl main; main:'
  seq 1000000 | awk '{ print "f" $1 ": nop" }'
  echo 'xor %eax,%eax; ret; .section .note.GNU-stack,"",@progbits'
} >wide.s
[[ $(uname -m) == x86_64 ]] || exit 77
gcc -o wide wide.s
# shellcheck disable=SC2016
perf record -q -e cpu-clock -g -c 100000 -o in.data sh -c 'for i in $(seq 300); do ./wide; done'

# shellcheck disable=SC2086
for command in report script "export --format folded" "inject -B"; do
  /usr/bin/time -f %M -o peak pipex $command -q -i in.data --memory-limit 32M >limited
  pipex $command -q -i in.data >free
  cmp limited free
  expect "$command at $(<peak) KiB is within 32 MiB" "$(($(<peak) <= 32 * 1024))" 1
  [[ $command != inject* ]] || pipex script -q -i free >limited
  expect "$command names the symbols" "$(grep -cE -m 10 '[ ;]f[0-9]+\b' limited)" 10
done
