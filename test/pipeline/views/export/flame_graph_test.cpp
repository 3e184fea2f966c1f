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
  BOOST_TEST(of_each_frame(*this, "text/text()") == "all; app; main; parse; rel..");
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

BOOST_AUTO_TEST_CASE(a_difference_draws_the_new_profile_red_where_it_grew) {
  write("before", "main;draw 40\nmain;gone 20\nmain;parse 40\n");
  write("after", "main;draw 20\nmain;parse 80\n");
  run("pipex diff before after -o graph.svg");
  BOOST_TEST(of_each_frame(*this, "title/text()") ==
             "all (100.00%, +0.00 points); main (100.00%, +0.00 points); "
             "draw (20.00%, -20.00 points); parse (80.00%, +40.00 points)");
  // The largest change has the full colour, and one of half its size is halfway there.
  BOOST_TEST(of_each_frame(*this, "rect/@fill") ==
             "rgb(238,238,245); rgb(238,238,245); rgb(158,158,245); rgb(245,78,78)");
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
                      "leaf (75.00%, +25.00 points); new (75.00%, +75.00 points)"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
