#!/usr/bin/env bash
# Runs the commands of docs/data.md against a ClickHouse server of its own, with two hosts' recordings.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"
PATH=$PATH:/usr/sbin
skip_unless_installed clickhouse-server
skip_unless_perf_records

# The name of the program needs escaping in JSON, and in folded stacks.
program='./a"b\c;d'
for level in 1 2; do
  mkdir "web$level"
  (cd "web$level" && g++ "-O$level" -g -fno-omit-frame-pointer -o "$program" "$root/examples/workload.cpp" &&
    perf record -q -g -e cpu-clock:u -o perf.data "$program" $((20 * level)) >/dev/null)
done

# With port 0 the kernel picks a free one, so no other server can answer in this one's place.
cat >config.xml <<END
<yandex>
  <logger><level>warning</level><console>1</console></logger>
  <listen_host>127.0.0.1</listen_host>
  <tcp_port>0</tcp_port>
  <path>$scratch/database/</path>
  <timezone>UTC</timezone>
  <mark_cache_size>16777216</mark_cache_size>
  <users_config>config.xml</users_config>
  <profiles><default/></profiles>
  <quotas><default/></quotas>
  <users><default>
    <password/><profile>default</profile><quota>default</quota>
    <networks><ip>127.0.0.1</ip></networks>
  </default></users>
</yandex>
END
clickhouse-server --config-file="$scratch/config.xml" >server.log 2>&1 &
server=$!
trap 'kill -KILL "$server"; wait "$server" 2>/dev/null || true; rm -rf "$scratch"' EXIT

port_of_server() {
  local sockets
  sockets=$(find "/proc/$server/fd" -lname 'socket:*' -printf '%l' 2>/dev/null || true)
  awk -v own="$sockets" '$4 == "0A" && index(own, "[" $10 "]") { print substr($2, 10) }' /proc/net/tcp
}
until port=$(port_of_server) && [[ -n $port ]]; do
  if ! kill -0 "$server" || ((SECONDS > 300)); then cat server.log >&2 && exit 1; fi
  sleep 0.05
done
mkdir bin
printf '#!/bin/sh\nexec %s --host 127.0.0.1 --port %d "$@"\n' "$(command -v clickhouse-client)" "0x$port" \
  >bin/clickhouse-client
chmod +x bin/clickhouse-client
PATH=$scratch/bin:$PATH

# Runs the first block of commands under a heading.
recipe() {
  bash -euo pipefail -c "$(sed -n "/^### $1/,/^\`\`\`\$/p" "$root/docs/data.md" | sed '1,/^```sh$/d; $d')" </dev/null
}
# "NAME<tab>VALUE..." for each function that has a name.
reported() {
  pipex report -q --no-children -g none -t $'\t' -s sym "$@" |
    awk -F '\t' -v OFS='\t' 'NF { name = $NF; NF--; gsub(/[ %]/, ""); sub(/^\[.\] /, "", name); sub(/ +$/, "", name)
                                  if (name !~ /^0x/) print name, $0 }'
}
export EVENT=cpu-clock:u OLD=1.0 NEW=2.0

recipe "Make the table"
(cd web1 && HOST=web1 VERSION=$OLD recipe "Load a recording")
(cd web2 && HOST=web2 VERSION=$NEW recipe "Load a recording")
for host in web1 web2; do
  expect "the totals of $host" \
    "$(clickhouse-client --query "SELECT count(), sum(period) FROM samples WHERE host = '$host'" | xargs)" \
    "$(pipex report -q --no-children -g none -F sample,period -s comm -i $host/perf.data | awk 'NF { print $1, $2 }')"
done

recipe "The hottest functions" >hottest
expect "the hottest functions" "$(grep -v '^\[unknown' hottest | head -n 3 | cut -f 1-3)" \
  "$(reported -F period,sample web1/perf.data web2/perf.data | LC_ALL=C sort -t $'\t' -k 2,2nr -k 1,1 | head -n 3)"
expect "a function on both hosts" "$(cut -f 4 hottest | grep -c -m 1 -x 2)" 1

recipe "One version against another" >versions
# Only those that grew most are listed.
IFS=$'\t' read -r name before after < <(grep -v '^\[unknown' versions)
for pair in "web1 $before" "web2 $after"; do
  read -r host listed <<<"$pair"
  # The two round a half differently.
  expect "the share of $name on $host" "$(reported -F overhead -i "$host/perf.data" |
    awk -F '\t' -v name="$name" -v listed="$listed" \
      '$1 == name { share = $2 } END { print (share - listed) ^ 2 < 0.00011 }')" 1
done

recipe "Back into pipex"
# pipex names a frame with no symbol after its file.
same_unknowns() { sed -E 's/\[[^];]*\]/?/g' | awk '{ n = $NF; NF--; sum[$0] += n } END { for (s in sum) print s, sum[s] }' | sort; }
expect "the stacks" "$(pipex export -q --format folded fleet.folded | same_unknowns)" \
  "$(pipex export -q --format folded web1/perf.data web2/perf.data | same_unknowns)"
expect "the page" "$(grep -c -m 1 mix fleet.html)" 1
