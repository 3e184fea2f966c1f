#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(file_formats_test, Example)

BOOST_AUTO_TEST_CASE(a_format_that_pipex_does_not_read_is_named_with_a_way_to_convert_it) {
  for (const auto& [start, name] :
       {std::pair<std::string, std::string>("heap profile: 1: 8 [2: 16] @ heap/1048576\n",
                                            "legacy pprof profile"),
        {std::string("FLR\0\0\2\0\1", 8), "Java Flight Recorder file"},
        {"# callgrind format\nversion: 1\n", "callgrind file"},
        {R"({"traceEvents": []})", "Chrome trace"},
        {run("pipex export --format firefox", profile()), "Firefox profile"}})
    BOOST_TEST(contains(refusal("pipex report", start),
                        "it is a " + name + ", which pipex does not read; "));
}

BOOST_AUTO_TEST_CASE(folded_stacks_that_resemble_another_format_stay_folded) {
  for (const char* file : {"{main};nodes 3\n", "worker 7 1.5: run;main 3\n"})
    BOOST_TEST(occurrences(run("pipex export --format folded", file), " 3\n") == 1U, file);
}

BOOST_AUTO_TEST_CASE(gzip_and_zstd_are_unpacked_and_a_cut_one_gives_its_whole_lines) {
  run("seq 60000 | sed 's/.*/main;f& 77/' >in; pipex export --format folded in >wanted");
  for (const std::string packer : {"gzip", "zstd -q"}) {
    run(packer + " <in >packed; pipex export --format folded packed | cmp - wanted");
    const Outcome cut = shell("head -c -999 packed | pipex export --format folded");
    BOOST_TEST(cut.status == 3, packer);
    BOOST_TEST(occurrences(cut.out, " 77\n") == occurrences(cut.out, "\n"));
    BOOST_TEST(occurrences(cut.out, "\n") > 20'000U);
  }
  BOOST_TEST(contains(refusal("zstd -q | pipex report", profile()), "pipe it through zstdcat"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
