#include "pipeline/views/script/source_code.h"

#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(source_code_test, Example)

BOOST_AUTO_TEST_CASE(a_line_is_shown_when_a_thread_comes_to_it) {
  // The second function is several blocks into the file.
  const Binary binary =
      compile("lines.so",
              "void\tnear(void) {} /* \x1b */\n" + std::string(40'000, '\n') + "void far(void) {}",
              "gcc -x c -g -shared -fPIC");
  StreamBuilder stream;
  stream.map(binary.code()).fork(7, 7, 8);
  for (const auto& [tid, name] : {std::pair(7, "near"), {7, "near"}, {8, "near"}, {7, "far"}})
    stream.sample({.tid = tid, .ip = binary.at(name)});
  BOOST_TEST(run("pipex script -F tid,srccode", stream.pipe()) ==
             "      7 \n|1        void\tnear(void) {} /* \\x1b */\n      7 \n"
             "      8 \n|1        void\tnear(void) {} /* \\x1b */\n"
             "      7 \n|40002    void far(void) {}\n");
}

BOOST_AUTO_TEST_CASE(a_missing_source_is_a_warning) {
  const Outcome outcome = shell("pipex script -F tid,srccode", started().sample(in("main")).pipe());
  BOOST_TEST(outcome.out == "      7 \n");
  BOOST_TEST(contains(outcome.err, "app.c is not found"));
}

BOOST_AUTO_TEST_CASE(the_paths_of_sources_count_towards_the_memory_limit) {
  pipeline::MemoryBudget budget(kGiB);
  pipeline::Messages messages([](const std::string&) {});
  pipeline::SourceCode sources({budget, messages}, "");
  const std::string long_path(3000, 'x');
  const pipeline::Name file{long_path, 2};
  const pipeline::SourceFrame line{.function = &file, .file = &file, .line = 1};
  pipeline::Location location = pipeline::kUnmapped;
  location.first_source = &line;
  location.source_count = 1;
  BOOST_TEST(sources.line_if_new(7, location) == "");
  BOOST_TEST(budget.used(pipeline::Owner::caches) >= 3000U);
  BOOST_TEST(budget.used(pipeline::Owner::caches) < kMiB);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
