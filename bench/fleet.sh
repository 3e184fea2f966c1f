#!/usr/bin/env bash
# Stores a window for each of 1,000 hosts in two shards of ClickHouse, and compares that with a row
# for each sample, and with merging pprof files: fleet.sh RECORDING. The windows are 50 disjoint
# parts of the recording, each of which has 10 ms of every half second.
set -euo pipefail
root=$(dirname "$(realpath "$0")")/..
# shellcheck source=test/support/shards.sh
source "$root/test/support/shards.sh"
recording=$(realpath "$1")
folder=${FLEET_FOLDER:-$(mktemp -d)}
mkdir -p "$folder"
cd "$folder"
[[ -n ${FLEET_FOLDER:-} ]] || trap 'stop_shards; rm -rf "$folder"' EXIT
start_shards

sql "CREATE TABLE default.samples (
  day Date DEFAULT today(), host String, version String, comm String, event String, period UInt64,
  sym String, dso String, stack Array(String)
) ENGINE = MergeTree PARTITION BY day ORDER BY (event, version, host, comm, sym)"
make_part() {
  pipex filter -q -i "$recording" -o "$1.data" \
    --time "$(awk -v part="$1" 'BEGIN { for (t = part / 100; t < 100; t += 0.5) printf "+%.2f,+%.6f ", t, t + 0.009999 }')"
  pipex export -q "$1.data" -o "$1.pprof"
  pipex script -q -i "$1.data" --format jsonl -F comm,event,period,sym,dso,stack --label "host=$1" --label version=1 |
    curl -sS --fail-with-body --data-binary @- "http://127.0.0.1:$PORT/?query=INSERT+INTO+samples+FORMAT+JSONEachRow"
  for ((host = $1; host < 1000; host += 50)); do
    pipex export -q "$1.pprof" --label "host=web$host" --label "version=$((host / 500))" -o "web$host.pb.gz"
    pipex export -q "web$host.pb.gz" -o "$fleet"
  done
}
export -f make_part
export recording fleet PORT
# shellcheck disable=SC2016
seq 0 49 | xargs -P "$(nproc)" -n 1 bash -euo pipefail -c 'make_part "$0"' 2> >(grep -v 'samples lost' >&2)

bytes=0
for shard in 0 1; do
  for table in frames stacks windows; do sql "OPTIMIZE TABLE shard.$table FINAL" $shard; done
  bytes=$((bytes + $(sql "SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = 'shard'" $shard)))
done
sql 'OPTIMIZE TABLE default.samples FINAL'
sql "SELECT count(), 'windows, each with', round(avg(arraySum(samples))), 'samples in', round(avg(length(samples))), 'stacks' FROM profiles.windows" | xargs
sql "SELECT count(), 'distinct stacks' FROM profiles.stacks" | xargs
sql "SELECT table, sum(bytes_on_disk), 'bytes in the first shard' FROM system.parts WHERE active AND database = 'shard' GROUP BY table" | tr '\t' ' '
sql "SELECT $bytes, 'bytes, against', 20 * sum(bytes_on_disk) AS rows_bytes, 'with a row for each sample (20 times those of 50 hosts):',
  round(rows_bytes / $bytes, 1), 'times fewer' FROM system.parts WHERE active AND table = 'samples'" | xargs

# best REPEATS NAME WORD... runs pipex, and prints its best time and its peak memory.
best() {
  for _ in $(seq "$1"); do /usr/bin/time -f '%e %M' pipex "${@:3}" 2>&1 >"$2.out" | tail -n 1; done |
    sort -n | awk 'NR == 1 { print $1, int($2 / 1024) }'
}
for flags in "--no-children -g none" ""; do
  # shellcheck disable=SC2086
  read -r ours our_mib < <(best 5 stored report -q $flags "$fleet")
  # shellcheck disable=SC2086
  read -r theirs their_mib < <(best 1 merged report -q $flags web*.pb.gz)
  echo "report $flags: ${ours}s in $our_mib MiB, against ${theirs}s in $their_mib MiB for the files:" \
    "$(awk "BEGIN { printf \"%.1f\", $theirs / $ours }")x"
done
echo "-s label.host, seconds and MiB: $(best 1 hosts report -q -s label.host --no-children -g none "$fleet")"
echo "diff of 500 hosts with 500, seconds and MiB: $(best 1 diff diff -q "$fleet?version=0" "$fleet?version=1")"
