#include "formats/text/stable_name.h"
#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(stable_name_test)

BOOST_AUTO_TEST_CASE(what_changes_from_build_to_build_is_taken_out) {
  const formats::NameStabilizer stable;
  for (const auto& [name, wanted] : {std::pair("grind.llvm.8123456789", "grind"),
                                     {"parse.constprop.0.isra.0", "parse"},
                                     {"ui::paint [clone .cold]", "ui::paint"},
                                     {"memcpy@@GLIBC_2.14", "memcpy"},
                                     {"core::fmt::write::h0123456789abcdef", "core::fmt::write"},
                                     {"[perf-4242.map]", "[JIT]"},
                                     {"bpf_prog_0123456789abcdef_filter", "bpf_prog_filter"},
                                     {"App$$Lambda$12/0x0000000800c01000.run", "App$$Lambda.run"},
                                     {"JS:*fib /ci/1/w.js:1:13", "JS:fib w.js"},
                                     {"JS:^fib file:///ci/job 2/w.js:20:13", "JS:fib w.js"},
                                     {"py::Job.run:/ci/2/job.py", "py::Job.run:job.py"},
                                     {"julia_solve_1234", "julia_solve"}})
    BOOST_TEST(stable(name).name == wanted);
}

BOOST_AUTO_TEST_CASE(what_tells_functions_apart_stays) {
  const formats::NameStabilizer stable;
  for (const char* name : {"sha256", "Box<2>::get", "Mask<0xff00ff00>::apply", "main.main.func1",
                           "net/http.(*conn).serve", "operator*", "[libc.so.6]"})
    BOOST_TEST(stable(name).name == name);
  BOOST_TEST(stable("JS:~ a.js:3:9").position.line == 3U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
