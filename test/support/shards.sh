# shellcheck shell=bash
# Starts two shards in the current directory, with the commands of docs/fleet.md, and sets $fleet to
# their URL. It needs $root. The caller must run stop_shards.
start_shards() {
  # Below the ports that the kernel hands out.
  for ((PORT = 20000 + RANDOM % 2000 * 4; ; PORT += 4)); do
    grep -qE ":($(printf '%04X|' $PORT $((PORT + 1)) $((PORT + 2)))$(printf %04X $((PORT + 3)))) " /proc/net/tcp || break
  done
  export no_proxy=127.0.0.1
  # shellcheck disable=SC2016
  PORT=$PORT bash -euo pipefail -c "$(sed -n '/^## Several shards/,$p' "${root:?}/docs/fleet.md" | sed '1,/^```sh$/d; /^```$/,$d')" </dev/null >/dev/null
  # shellcheck disable=SC2034
  fleet=clickhouse://127.0.0.1:$PORT/profiles
}

stop_shards() { cat shard?/pid 2>/dev/null | xargs -r kill -KILL 2>/dev/null || true; }

# sql QUERY [SHARD]
sql() { curl -sS --fail-with-body --data-binary "$1" "http://127.0.0.1:$((PORT + ${2:-0}))"; }
