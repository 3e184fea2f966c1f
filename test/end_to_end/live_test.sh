#!/usr/bin/env bash
# Records real programs: through perf, waits, an interrupt, and the Pyroscope recipe of docs/live.md.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"
skip_unless_perf_records
g++ -O2 -g -o workload "$root/examples/workload.cpp"

status=0
pipex record -q sh -c './workload 30 >/dev/null; cat; exit 7' <<<typed >said || status=$?
expect "the command's output and status" "$(cat said) $status" "typed 7"
expect "whole stacks" "$(pipex export -q --format folded -i perf.data | grep -c -m 1 ';main;.*mix')" 1
expect "through perf" "$(pipex record -q --use-perf --format folded ./workload 30 2>/dev/null | grep -c -m 1 ';main;.*mix')" 1
expect "perf reads it" "$(perf report --stdio 2>/dev/null | grep -c -m 1 mix)" 1

# Switches are the kernel's own events, which only some users may record.
if perf record -q -e context-switches:k -o probe.data true 2>/dev/null; then
  pipex record -q --wall -o wall.pb.gz sleep 0.5
  expect "the longest state" "$(pipex report -q -g none --no-children -F period -s state wall.pb.gz |
    awk '{ print ($1 >= 490000000), $2; exit }')" "1 sleeping"
  expect "where top shows it" "$(pipex record -q --wall -o - sleep 0.2 | pipex top --wall -E 1 | grep -c 'libc.*nanosleep')" 1
  # The sleeper wakes only once a later window of its wait has been written.
  mkfifo alarm
  timeout -k 5 60 pipex record -q --wall --every 100ms -o wait-%n.folded \
    --exec "[ \$PIPEX_WINDOW != 3 ] || echo >alarm" cat alarm >/dev/null
fi

if ((EUID == 0)) && (($(</proc/sys/kernel/perf_event_paranoid) <= 2)); then
  mkdir -m 777 public && chmod a+x . && cp "$(command -v pipex)" workload public
  expect "a user's stacks" "$(setpriv --reuid 65534 --regid 65534 --clear-groups public/pipex record -q \
    --format folded public/workload 30 2>/dev/null | grep -c -m 1 ';main;.*mix')" 1
fi

pipex record -q -o stopped.folded sh -c './workload 30; touch started; exec ./workload 100000' >/dev/null &
until [[ -e started ]]; do sleep 0.02; done
kill $!
wait $!
expect "the result of an interrupted run" "$(grep -c -m 1 mix stopped.folded)" 1

coproc node "$root/test/end_to_end/pyroscope_server.js"
server=$COPROC_PID
trap 'kill "$server"; rm -rf "$scratch"' EXIT
read -r port <&"${COPROC[0]}"
sed -n '/^## Feeding Pyroscope/,/^```$/p' "$root/docs/live.md" |
  sed '1,/^```sh$/d; $d; s/--every 10s/--every 100ms/; s|-- ./server|-- ./workload 100|' >recipe
PYROSCOPE=http://127.0.0.1:$port no_proxy=127.0.0.1 bash -e recipe >/dev/null
expect "the server's answers" "$(sort -u requests)" accepted
expect "several windows" "$(($(wc -l <requests) > 1))" 1
expect "what it got" "$(pipex export -q --format folded got-*.pb.gz | grep -c -m 1 mix)" 1
expect "the files that are left" "$(find . -name 'cpu-*' | wc -l)" 0
