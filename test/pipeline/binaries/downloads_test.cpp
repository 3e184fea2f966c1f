#include "pipeline/binaries/downloads.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <boost/test/unit_test.hpp>

#include "formats/unique_fd.h"
#include "test/support/example.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(downloads_test, Example)

namespace {
// A port of this machine that takes connections and never answers, or that refuses them.
struct DeadServer {
  DeadServer() {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof(address);
    BOOST_REQUIRE(::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
    ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
    environment =
        fmt::format("DEBUGINFOD_URLS=http://127.0.0.1:{} DEBUGINFOD_TIMEOUT=1 no_proxy=127.0.0.1 ",
                    ntohs(address.sin_port));
  }

  formats::UniqueFd socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::string environment;
};
}  // namespace

BOOST_AUTO_TEST_CASE(a_failing_server_is_named_and_a_silent_one_asked_once) {
  run("strip app libc.so");
  write("in", profile());
  const DeadServer server;
  const std::string line = server.environment + "pipex export -i in --format folded";
  BOOST_TEST(contains(
      shell(line).err,
      "debuginfod could not fetch app and 1 more (Connection refused), from http://127.0.0.1:"));
  ::listen(server.socket.get(), 16);
  const std::string said = shell("TERM=xterm script -qec '" + line + "' /dev/null").out;
  BOOST_TEST(contains(said, ": waiting for the server\r"), said);
  BOOST_TEST(contains(said, " (no answer in 1 s; see DEBUGINFOD_TIMEOUT); "), said);
  BOOST_TEST(contains(said, " (not requested after earlier failures)"), said);
  // Or the next run would take the files to be absent from the server.
  BOOST_TEST(run("find . -name debuginfo").empty());
}

BOOST_AUTO_TEST_CASE(each_wrong_file_from_a_server_is_counted) {
  for (const Binary* binary : {&app, &libc})
    run("install -D /bin/true server/buildid/" + binary->build_id_hex + "/debuginfo");
  run("strip app libc.so");
  write("in", profile());
  const std::string said =
      shell("DEBUGINFOD_URLS=file://$PWD/server pipex export -i in --format folded").err;
  BOOST_TEST(contains(said, "app and 1 more (the server sent the wrong file)"), said);
}

BOOST_AUTO_TEST_CASE(the_warning_is_the_same_for_any_order_of_the_requests) {
  std::string said;
  pipeline::Messages messages([&said](const std::string& line) { said += line; });
  pipeline::Downloads downloads({});
  for (const char* name : {"libc.so", "app", "libc.so"}) downloads.note_wrong_file(name);
  downloads.warn_of_failures(messages);
  BOOST_TEST(contains(said, "fetch app and 1 more (the server sent the wrong file)"), said);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
