#pragma once
#include <fmt/core.h>

#include "test/support/example.h"
#include "test/support/needs.h"

namespace pipex::test {

inline boost::unit_test::precondition needs_clickhouse() {
  return needs_program("/usr/sbin/clickhouse-server");
}

// The example, with a ClickHouse server of its own. In its lines, $DB is the URL of a database.
class Fleet : public Example {
 public:
  Fleet() {
    // LeakSanitizer misreads the thread-local storage of libraries that dlopen loads, and crashes.
    ::setenv("ASAN_OPTIONS", "intercept_tls_get_addr=0", 0);
    start_server();
  }
  ~Fleet() {
    shell("kill -KILL $(cat server/pid proxies 2>/dev/null)");
    ::unsetenv("DB");
  }

  void start_server() {
    port_ = squeezed(run(PIPEX_SUPPORT_DIR "/clickhouse.sh server"));
    ::setenv("DB", fmt::format("clickhouse://127.0.0.1:{}/profiles", port_).c_str(), 1);
  }
  void stop_server() const {
    run("pid=$(cat server/pid); kill -KILL $pid; while kill -0 $pid 2>/dev/null; do sleep 0.01; "
        "done");
  }
  std::string sql(const std::string& query) const {
    return squeezed(
        run("curl -sS --fail-with-body --noproxy '*' --data-binary @- 127.0.0.1:" + port_, query));
  }
  // The port of a new proxy. faulty_proxy.js explains the words.
  std::string proxy(const std::string& words) const {
    return squeezed(run(fmt::format(
        "rm -f said; node {}/faulty_proxy.js {} {} </dev/null >said 2>&1 & echo $! >>proxies; "
        "until [ -s said ]; do sleep 0.01; done; cat said",
        PIPEX_SUPPORT_DIR, port_, words)));
  }
  std::string url_behind(const std::string& words) const {
    return fmt::format("clickhouse://127.0.0.1:{}/profiles", proxy(words));
  }
  // As `Workspace::stacks` gives them.
  std::string stored(const std::string& flags = "") const {
    return squeezed(run("pipex export -q --format folded $DB " + flags +
                        R"( | sed -E 's/^app;(.*) ([0-9]+)$/\2 \1/' | LC_ALL=C sort -k 2)"));
  }

  // So many samples of 1 ms in `parse` and in `draw`, spread evenly over some seconds.
  std::string busy(u64 parsing, u64 drawing, u64 seconds = 1) const {
    StreamBuilder stream = with_wall_clock();
    for (u64 count = 0; count < parsing + drawing; ++count) {
      auto sample = in(count < parsing ? "main;parse" : "main;draw", 1'000'000);
      sample.time = 2'000'000'000 + count * seconds * 1'000'000'000 / (parsing + drawing - 1);
      stream.sample(sample);
    }
    return stream.pipe();
  }

 private:
  std::string port_;
};

}  // namespace pipex::test
