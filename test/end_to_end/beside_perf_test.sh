#!/usr/bin/env bash
# On real recordings, pipex gives perf's answer and perf reads what pipex writes.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"
skip_unless_perf_records
g++ -O1 -g -fno-omit-frame-pointer -o app "$root/examples/workload.cpp"

# perf 6.1 gives a PLT stub the name of _init, or none.
own_rows() {
  "$1" report -i "$2" --stdio --no-children -g none -t , -F sample,dso,sym 2>/dev/null |
    tr -d ' ' | grep ',app,' | grep -vE '@plt$|\]_init$|\]0x' | sort
}

for flags in -g "-g -z" "-g --threads" "--call-graph dwarf"; do
  rm -rf in.data
  # shellcheck disable=SC2086
  perf record -q -e cpu-clock $flags -o in.data ./app 20 >/dev/null
  wanted=$(own_rows perf in.data)
  expect "rows of mix in perf's report of $flags" "$(grep -c ',app,\[\.\]mix' <<<"$wanted")" 1
  expect "report of $flags" "$(own_rows pipex in.data)" "$wanted"
  for mode in -B -b --buildid-all --mmap2-buildid-all -z --unwind; do
    pipex inject -q "$mode" -i in.data -o out.data
    expect "perf after $mode on $flags" "$(own_rows perf out.data)" "$wanted"
  done
done
# The last recording has stack dumps, so only unwinding can give mix a caller.
expect "the callers of mix" \
  "$(pipex export -q -i in.data --format folded | grep -oE '[^;]*;mix[ ;]' | cut -d';' -f1 | sort -u)" main

# Several paths lead to each function, and one is recursive.
gcc -O0 -g -x c -o calls - <<'END'
static void spin(int rounds) { for (volatile int i = 0; i < rounds * 100000; ++i) {} }
static void walk(int depth) { spin(1); if (depth > 0) walk(depth - 1); }
static void load(void) { spin(2); walk(2); }
int main(void) { for (int i = 0; i < 150; ++i) { load(); walk(1); spin(1); } }
END
perf record -q -e cpu-clock:u -g -o in.data ./calls
# The rows of those functions, each with its paths and their counts.
call_graph() {
  "$1" report -i in.data --stdio --no-inline -s sym "${@:2}" 2>/dev/null |
    awk '/^#/ || !NF { next } /\[.\] / { $1 = $1; row = $0; next }
         row ~ / (spin|walk|load|main)$/ { print row ": " $0 }' | sort
}
for flags in "--no-children -g folded,0,callee,count" "--children -g folded,0,caller,count"; do
  # shellcheck disable=SC2086
  wanted=$(call_graph perf $flags) got=$(call_graph pipex $flags)
  expect "recursion in perf's $flags" "$(grep -c -m 1 'walk;walk;walk' <<<"$wanted")" 1
  expect "call graph of $flags" "$got" "$wanted"
done

if perf record -q -e sched:sched_process_exec -o trace.data true 2>/dev/null; then
  wanted=$(perf script -i trace.data -F event,trace)
  expect "execs of true in perf's script" "$(grep -c 'filename=.*/true ' <<<"$wanted")" 1
  expect "tracepoint fields" "$(pipex inject -i trace.data | pipex script -F event,trace)" "$wanted"
fi
