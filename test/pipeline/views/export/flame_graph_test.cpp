#include <fmt/core.h>

#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(flame_graph_test, Example)

namespace {
// One value of each frame of "graph.svg", in the order of drawing. XPath needs no prefixes once the
// namespace is gone.
std::string of_each_frame(const Example& example, const std::string& xpath) {
  return squeezed(example.run(fmt::format(
      R"sh(sed 's/ xmlns="[^"]*"//' graph.svg | xmllint --xpath '//g[@id="frames"]/g/{}' - | sed -E 's/^ [a-z-]+="(.*)"$/\1/')sh",
      xpath)));
}
}  // namespace

BOOST_AUTO_TEST_CASE(frames_are_as_wide_as_their_share_and_hang_from_their_callers) {
  run("pipex export -o graph.svg", profile());
  BOOST_TEST(of_each_frame(*this, "title/text()") ==
             "all (10 samples, 100.00%); app (10 samples, 100.00%); main (10 samples, 100.00%); "
             "draw (4 samples, 35.00%); alloc (1 sample, 20.00%); "
             "parse (6 samples, 65.00%); alloc (4 samples, 40.00%)");
  // The picture is 1180 wide inside margins of 10, and a row is 16 high.
  BOOST_TEST(of_each_frame(*this, "rect/@width") ==
             "1180.00; 1180.00; 1180.00; 413.00; 236.00; 767.00; 472.00");
  BOOST_TEST(of_each_frame(*this, "rect/@x") ==
             "10.00; 10.00; 10.00; 10.00; 10.00; 423.00; 423.00");
  BOOST_TEST(of_each_frame(*this, "rect/@y") == "68; 84; 100; 116; 132; 116; 132");
  // What zooming and searching go by.
  BOOST_TEST(of_each_frame(*this, "@data-start") == "0; 0; 0; 0; 0; 0.35; 0.35");
  BOOST_TEST(of_each_frame(*this, "@data-share") == "1; 1; 1; 0.35; 0.2; 0.65; 0.4");
}

BOOST_AUTO_TEST_CASE(the_picture_is_titled_by_its_event_and_needs_no_other_file) {
  run("pipex export -o graph.svg", profile());
  BOOST_TEST(squeezed(run(R"(xmllint --xpath 'string(//*[@id="title"])' graph.svg)")) ==
             "cpu-clock:HG");
  BOOST_TEST(squeezed(run("xmllint --xpath 'count(//@href | //@src)' graph.svg")) == "0");
}

BOOST_AUTO_TEST_CASE(a_label_is_cut_to_its_frame) {
  // A character is 7.25 wide, so 4% has room for five of them and 1% for none.
  StreamBuilder stream = started();
  stream.sample(in("main", 91))
      .sample(in("parse", 4))
      .sample(in("release", 4))
      .sample(in("draw", 1));
  run("pipex export -o graph.svg", stream.pipe());
  BOOST_TEST(of_each_frame(*this, "text/text()") == "all; app; main; parse; rele…");
}

BOOST_AUTO_TEST_CASE(a_frame_under_a_hundredth_of_a_percent_leaves_only_its_gap) {
  StreamBuilder stream = started();
  stream.sample(in("draw;alloc", 9)).sample(in("main", 11)).sample(in("parse", 99980));
  run("pipex export -o graph.svg", stream.pipe());
  BOOST_TEST(of_each_frame(*this, "title/text()") ==
             "all (3 samples, 100.00%); app (3 samples, 100.00%); main (1 sample, 0.01%); "
             "parse (1 sample, 99.98%)");
  BOOST_TEST(of_each_frame(*this, "rect/@x") == "10.00; 10.00; 10.11; 10.24");
  BOOST_TEST(of_each_frame(*this, "rect/@y") == "68; 84; 100; 100");
}

BOOST_AUTO_TEST_CASE(user_code_is_warm_the_kernel_cool_and_the_unnamed_grey) {
  run("pipex export -o graph.svg --kallsyms kallsyms",
      kernel_profile().sample({.ip = 0x1234}).pipe());
  const auto is_warm = [this](const std::string& name) {
    const std::string fill = of_each_frame(*this, "rect[../text=\"" + name + "\"]/@fill");
    return std::stoi(fill.substr(4)) > std::stoi(fill.substr(fill.rfind(',') + 1));
  };
  BOOST_TEST(is_warm("main"));
  BOOST_TEST(!is_warm("schedule"));
  BOOST_TEST(of_each_frame(*this, "rect[../text=\"[unknown]\"]/@fill") == "#d4d0c8");
}

BOOST_AUTO_TEST_CASE(a_difference_draws_the_new_profile_coloured_only_beyond_noise) {
  write("before", "main;draw 4000\nmain;gone 500\nmain;parse 2501\nmain;rest 2999\n");
  write("after", "main;draw 2000\nmain;parse 3001\nmain;rest 3020\n");
  run("pipex diff before after --by-share -o shares.svg; pipex diff before after -o graph.svg");
  BOOST_TEST(of_each_frame(*this, "title/text()") ==
             "all (8021, 100.00%, -19.79 points); main (8021, 100.00%, -19.79 points); "
             "draw (2000, 24.93%, -20.00 points); parse (3001, 37.41%, +5.00 points); "
             "rest (3020, 37.65%, +0.21 points)");
  // Ten points or more have the full colour.
  BOOST_TEST(of_each_frame(*this, "rect/@fill") ==
             "rgb(228,228,228); rgb(228,228,228); rgb(80,110,245); rgb(245,119,119); "
             "rgb(228,228,228)");
  BOOST_TEST(contains(read("shares.svg"), "parse (3001, 37.41%, +12.40 points)"));
}

BOOST_AUTO_TEST_CASE(a_difference_shows_the_means_of_several_runs_and_the_verdict) {
  write("a", profile());
  run("cp a b; cp a c; cp a d; pipex diff --base a b --new c d --fail-above 2 -o graph.svg");
  BOOST_TEST(of_each_frame(*this, "title/text()").starts_with("all (10 samples, 200 ns, 100.00%"));
  BOOST_TEST(squeezed(run(R"(xmllint --xpath 'string(//*[@id="title"])' graph.svg)")) == "Passed");
}

BOOST_AUTO_TEST_CASE(a_wide_character_takes_the_room_of_two) {
  run("pipex export -o graph.svg", "abcdefghijklmnop 5\n漢字漢字漢字漢字 5\nmain 90\n");
  BOOST_TEST(of_each_frame(*this, "text/text()") == "all; abcdef…; main; 漢字漢…");
}

BOOST_AUTO_TEST_CASE(no_samples_still_give_a_picture) {
  run("pipex export -o graph.svg", started().pipe());
  BOOST_TEST(squeezed(run(R"(xmllint --xpath 'string(//*[@id="title"])' graph.svg)")) ==
             "No samples");
  BOOST_TEST(of_each_frame(*this, "text/text()") == "all");
}

BOOST_AUTO_TEST_CASE(a_label_starts_with_the_functions_own_name) {
  run("pipex export -o graph.svg",
      "main;std::vector<int>::push_back 80\nmain;std::map<int, int>::emplace 7\nmain 13\n");
  BOOST_TEST(of_each_frame(*this, "text/text()") == "all; main; emplace; push_back · std::vector");
  BOOST_TEST(contains(read("graph.svg"), "<title>std::vector&lt;int&gt;::push_back (80.00%)"));
}

BOOST_AUTO_TEST_CASE(it_takes_a_title_and_can_start_from_the_leaves) {
  run("pipex export -o graph.svg --reverse --title 'a<b'", profile());
  BOOST_TEST(squeezed(run(R"(xmllint --xpath 'string(//*[@id="title"])' graph.svg)")) == "a<b");
  BOOST_TEST(
      of_each_frame(*this, "title/text()")
          .starts_with(
              "all (10 samples, 100.00%); alloc (5 samples, 60.00%); draw (1 sample, 20.00%); main "
              "(1 sample, 20.00%); app (1 sample, 20.00%); parse (4 samples, 40.00%)"));
  write("before", "main;old;leaf 1\nmain 1\n");
  write("after", "main;new;leaf 3\nmain 1\n");
  run("pipex diff before after -o graph.svg --reverse --title t");
  BOOST_TEST(contains(of_each_frame(*this, "title/text()"),
                      "leaf (3, 75.00%, +100.00 points); new (3, 75.00%, +150.00 points)"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
