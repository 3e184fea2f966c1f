#include <fmt/core.h>

#include "test/support/judging.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(v8_import_test, Judging)

namespace {
constexpr std::string_view kV8Nodes = R"j({"nodes":[
{"id":1,"callFrame":{"functionName":"(root)"},"children":[5]},
{"id":5,"callFrame":{"functionName":"","url":"file:///src/a.js","lineNumber":3},"hitCount":1,"children":[3]},
{"id":3,"callFrame":{"functionName":"fib","url":"file:///src/a.js"},"hitCount":3}],)j";

std::string v8_profile(std::string_view rest) { return std::string(kV8Nodes).append(rest); }

// Two functions of one name, which start at these zero-based lines and columns.
std::string two_functions(std::string_view name, std::array<int, 4> starts, int first, int second) {
  const auto node = [&](int id, int line, int column, int hits) {
    return fmt::format(R"({{"id":{},"hitCount":{},"callFrame":{{"functionName":"{}",)"
                       R"("url":"file:///src/a.js","lineNumber":{},"columnNumber":{}}}}})",
                       id, hits, name, line, column);
  };
  return fmt::format(R"({{"nodes":[{},{}]}})", node(1, starts[0], starts[1], first),
                     node(2, starts[2], starts[3], second));
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_sample_lasts_until_the_next) {
  const std::string file = v8_profile(R"("samples":[3,5,3,3],"timeDeltas":[9000,10,-4,24]})");
  // 10 µs, none, 20 µs, and their mean.
  BOOST_TEST(table("--no-children -g none -F sample,period,dso,sym", file) ==
             "3 40000 a.js [.] fib; 1 0 a.js [.] (anonymous) a.js:4");
  BOOST_TEST(contains(run("pipex export --format folded", file), "(anonymous) a.js:4;fib 40000\n"));
}

BOOST_AUTO_TEST_CASE(functions_of_one_name_and_file_have_rows_of_their_own) {
  const std::string columns = "--no-children -g none -F sample,sym";
  for (const auto starts : {std::array{0, 4, 1, 4}, {0, 4, 0, 90}})
    BOOST_TEST(table(columns, two_functions("run", starts, 8, 2)) == "8 [.] run; 2 [.] run");
  BOOST_TEST(table(columns, two_functions("run", {1, 4, 1, 4}, 8, 2)) == "10 [.] run");
  BOOST_TEST(table(columns + " --no-demangle", two_functions("run", {0, 4, 1, 6}, 8, 2)) ==
             "8 [.] run a.js:1:5; 2 [.] run a.js:2:7");
  BOOST_TEST(table(columns + " --no-demangle", two_functions("gc", {-1, -1, -1, -1}, 8, 2)) ==
             "10 [.] gc");
}

BOOST_AUTO_TEST_CASE(diff_pairs_functions_of_one_name_by_their_order) {
  for (const std::string name : {"run", "(anonymous)"}) {
    const std::string before = two_functions(name, {0, 4, 1, 4}, 801, 200);
    const std::string shifted = two_functions(name, {1, 4, 2, 4}, 201, 800);
    for (const std::string& base : {before, run("pipex export --format pprof", before)}) {
      BOOST_TEST(judged({base}, {two_functions(name, {1, 4, 2, 4}, 801, 200)}) == "passed");
      BOOST_TEST(judged({base}, {shifted}) ==
                 fmt::format("failed +{0} a.js:3:5 -{0} a.js:2:5", name));
    }
    // A folded file has no positions, so the functions count as one.
    BOOST_TEST(judged({run("pipex export --format folded", before)}, {shifted}) == "passed");
  }
}

BOOST_AUTO_TEST_CASE(a_file_that_is_cut_in_its_samples_gives_the_counts_of_its_nodes) {
  const Outcome outcome = shell("pipex export --format folded", v8_profile(R"("samples":[3,)"));
  BOOST_TEST(outcome.status == 3);
  BOOST_TEST(outcome.out == "(anonymous) a.js:4 1\n(anonymous) a.js:4;fib 3\n");
  BOOST_TEST(contains(outcome.err, "the JSON is cut short"));
  BOOST_TEST(shell("pipex export --format folded",
                   v8_profile(R"("samples":[3,5,3,3],"timeDeltas":[1,9,9,)"))
                 .out == outcome.out);
}

BOOST_AUTO_TEST_CASE(what_refers_to_nothing_or_is_past_a_limit_is_damage) {
  for (const auto& [file, problem] :
       {std::pair(v8_profile(R"("samples":[4]})"),
                  "a sample refers to a node that is not in the file"),
        {R"({"nodes":[{"id":1,"hitCount":1,"children":[1]}]})", "has a cycle"},
        {R"({"nodes":)" + std::string(100, '['), "deeper than the limit of 64 levels"},
        {R"({"nodes":[")" + std::string(5 * kMiB, 'x'), "over the limit of 4 MiB"}}) {
    const Outcome outcome = shell("pipex report", file);
    BOOST_TEST((outcome.status == 3 && contains(outcome.err, problem)), outcome.err);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
