#include "formats/text/stable_name.h"
#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(stable_name_test)

BOOST_AUTO_TEST_CASE(what_changes_from_build_to_build_is_taken_out) {
  const formats::NameStabilizer stable;
  for (const auto& [name, wanted] : {std::pair("grind.llvm.8123456789", "grind"),
                                     {"parse.constprop.0.isra.0", "parse"},
                                     {"crypto/sha256.block.abi0", "crypto/sha256.block"},
                                     {"ui::paint [clone .cold]", "ui::paint"},
                                     {"memcpy@@GLIBC_2.14", "memcpy"},
                                     {"core::fmt::write::h0123456789abcdef", "core::fmt::write"},
                                     {"[perf-4242.map]", "[JIT]"},
                                     {"bpf_prog_0123456789abcdef_filter", "bpf_prog_filter"},
                                     {"App$$Lambda$12/0x0000000800c01000.run", "App$$Lambda.run"},
                                     {"JS:*fib /ci/1/w.js:1:13", "JS:fib w.js"},
                                     {"JS:^fib file:///ci/job 2/w.js:20:13", "JS:fib w.js"},
                                     {"py::Job.run:/ci/2/job.py", "py::Job.run:job.py"},
                                     {"julia_solve_1234", "julia_solve"},
                                     {"(anonymous:L#42:C#16)", "(anonymous)"},
                                     {"/srv/app/x.rb:13:in `foo'", "x.rb:in `foo'"},
                                     {"App.run:12", "App.run"},
                                     {"app-4242/4243", "app"},
                                     {":4242", "[task]"},
                                     {"[worker tid=977]", "[worker tid]"},
                                     {"thread (0x7f01): main", "thread: main"},
                                     {"process 4242:python", "process:python"},
                                     {"T0:7f01", "T"},
                                     {"P4242", "P"},
                                     {"(lambda at /ci/1/a.cpp:3:9)", "(lambda at a.cpp)"},
                                     {"{closure@src/a.rs:3:9: 3:20}", "{closure@a.rs}"}})
    BOOST_TEST(stable(name).name == wanted);
}

BOOST_AUTO_TEST_CASE(what_tells_functions_apart_stays) {
  const formats::NameStabilizer stable;
  for (const char* name :
       {"sha256", "Box<2>::get", "Mask<0xff00ff00>::apply", "main.func1x", "net/http.(*conn).serve",
        "operator*", "[libc.so.6]", "P256", "utf-8", "thread_1"})
    BOOST_TEST(stable(name).name == name);
  BOOST_TEST(stable("JS:~ a.js:3:9").position.line == 3U);
  BOOST_TEST(stable("(anonymous:L#42:C#16)").position.column == 16U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
