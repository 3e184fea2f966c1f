#!/usr/bin/env bash
# Starts a ClickHouse server on loopback, with its files and its PID in DIR, and prints its HTTP
# port: clickhouse.sh DIR. Started again, it keeps its port and its data. The user "guarded" has the
# password "open sesame". "careless" is allowed partial results.
set -euo pipefail
mkdir -p "$1"
cd "$1"
[[ -e port ]] ||
  node -e 'const s = require("net").createServer().listen(0, "127.0.0.1", () => { console.log(String(s.address().port)); s.close(); })' >port
user() {
  echo "<$1><password>$2</password><profile>$3</profile><quota>default</quota>" \
    "<networks><ip>127.0.0.1</ip></networks></$1>"
}
cat >config.xml <<END
<yandex>
  <logger><level>warning</level><console>1</console></logger>
  <listen_host>127.0.0.1</listen_host><http_port>$(cat port)</http_port>
  <path>$PWD/database/</path><timezone>UTC</timezone><mark_cache_size>16777216</mark_cache_size>
  <users_config>config.xml</users_config><quotas><default/></quotas>
  <profiles><default/><careless>
    <max_rows_to_group_by>3</max_rows_to_group_by><group_by_overflow_mode>any</group_by_overflow_mode>
  </careless></profiles>
  <users>$(user default "" default && user guarded "open sesame" default && user careless "" careless)</users>
</yandex>
END
PATH=$PATH:/usr/sbin timeout 3000 clickhouse-server --config-file="$PWD/config.xml" </dev/null >log 2>&1 &
until curl -s --noproxy '*' -o /dev/null "http://127.0.0.1:$(cat port)/ping"; do
  if ! kill -0 $! || ((SECONDS > 120)); then cat log >&2 && exit 1; fi
  sleep 0.02
done
cat "/proc/$!/task/$!/children" >pid
cat port
