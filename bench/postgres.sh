#!/usr/bin/env bash
# Records PostgreSQL under pgbench, with many clients on few rows, and two checkpoints. Prints what
# its backends wait for and who wakes them, its spikes, and how far each one's wall time is from its lifetime as perf reads it from the recording.
set -euo pipefail
PATH=$(printf '%s\n' /usr/lib/postgresql/*/bin | tail -n 1):$PATH
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
as_owner=()
if ((EUID == 0)); then
  chown postgres .
  as_owner=(setpriv --reuid postgres --regid postgres --clear-groups)
fi
export PGHOST=127.0.0.1 PGPORT=${PGPORT:-54329} PGUSER=postgres
"${as_owner[@]}" initdb -A trust -U postgres data >/dev/null

pipex record --wall -N -o wall.data -- "${as_owner[@]}" postgres -D data -k '' -h $PGHOST 2>log &
recorder=$!
until pg_isready -q; do kill -0 "$recorder" && sleep 0.1; done
pgbench -i -q 2>/dev/null
psql -qc 'create table filler as select generate_series(1, 1000000) as n'
for _ in 1 2; do sleep 3 && psql -qc 'update filler set n = n + 1' -c checkpoint; done &
pgbench -n -c 16 -T 10 | grep '^tps'
wait $!
"${as_owner[@]}" pg_ctl stop -s -D data
wait "$recorder"
grep '^pipex' log
[[ -z ${KEEP_RUNS:-} ]] || install -D -m 644 -t "$KEEP_RUNS" wall.data

echo "what the backends wait in:"
pipex report -q -i wall.data --off-cpu --focus '^PostgresMain$' --no-children -g none -s sym \
  --show '^(LockAcquire|LWLockAcquire|secure_read|XLogFlush|PostgresMain)' --percent-limit 0.5
if ((EUID == 0)); then
  echo "who ends their waits for locks:"
  pipex report -q -i wall.data -s waker --focus '^LockAcquire' --no-children -g none --percent-limit 0.5
fi
echo "spikes:"
pipex report -q -i wall.data --spikes -e cpu-clock | grep -v '^    [^ ]'

"${PERF:-perf}" script -i wall.data --show-task-events -G -F time --ns 2>/dev/null |
  sed -En 's/^ *([0-9.]+): PERF_RECORD_(FORK|EXIT)\([0-9]+:([0-9]+)\).*/\3 \2 \1/p' >tasks
pipex report -q -i wall.data --wall --no-children -g none -F period,tid -t , | tr ,: ' ' >walls
awk 'NR == FNR { time[$1, $2] = $3; next }
     (life = time[$2, "EXIT"] - time[$2, "FORK"]) > 5 && time[$2, "FORK"] > 0 {
       count++; error = 100 * ($1 / 1e9 / life - 1); if (error * error > worst * worst) worst = error }
     END { printf "wall time against lifetime, the worst of %d processes: %+.3f%%\n", count, worst; exit !count }' tasks walls
