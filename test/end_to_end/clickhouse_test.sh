#!/usr/bin/env bash
# Starts two shards as docs/fleet.md says, and stores real recordings of several hosts in them.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"
# shellcheck source=test/support/shards.sh
source "$root/test/support/shards.sh"
skip_unless_installed /usr/sbin/clickhouse-server
skip_unless_perf_records
trap 'stop_shards; rm -rf "$scratch"' EXIT
start_shards

program='./a"b\c;d'
g++ -O2 -g -o "$program" "$root/examples/workload.cpp"
perf record -q --call-graph dwarf -e cpu-clock:u -F 999 -o 1.data "$program" 20 >/dev/null
pipex record -q -N -e cpu-clock -o 2.data "$program" 40 >/dev/null
for host in {1..16}; do
  for _ in 1 2; do pipex export -q $((host % 2 + 1)).data -o "$fleet" --label "host=web$host" --label "v=$((host % 2))"; done
done
for shard in 0 1; do
  expect "shard $shard has windows" "$(sql 'SELECT count() > 0 FROM shard.windows' "$shard")" 1
done

stacks() { pipex export -q --format folded "$@" | sort; }
expect "the stacks of two hosts" "$(stacks "$fleet?host=web1&host=web2")" "$(stacks 1.data 2.data)"
hot_line() { pipex report -q --no-children -g none -F sample -s dso,srcline "$@" | head -n 1 | xargs -d '\n' | tr -s ' '; }
expect "the hottest line" "$(hot_line "$fleet" --where host=web3)" "$(hot_line 2.data)"
expect "the hosts" "$(pipex report -q "$fleet" --since 1h -s label.host -g none | grep -c web)" 16
expect "the runs" "$(pipex diff -q "$fleet?v=0" "$fleet?v=1" | grep -c '8 base runs and 8 new runs')" 1
pipex record -q --every 100ms -o "$fleet?v=live" "$program" 100 >/dev/null
pipex export -q "$fleet?v=live" -o fleet.html
expect "the page" "$(grep -c -m 1 mix fleet.html)" 1

kill -KILL "$(cat shard1/pid)"
expect "reading without a shard" "$(pipex report "$fleet" 2>/dev/null || echo "exit $?")" "exit 2"
expect "writing without a shard" "$(pipex export 1.data -o "$fleet" 2>/dev/null || echo "exit $?")" "exit 2"
