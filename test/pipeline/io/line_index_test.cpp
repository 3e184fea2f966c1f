#include "pipeline/io/line_index.h"

#include <numeric>
#include <random>

#include "pipeline/io/files.h"
#include "test/support/checks.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(line_index_test, Workspace)

BOOST_AUTO_TEST_CASE(any_line_is_found_in_any_order_and_long_ones_are_cut) {
  std::mt19937 random(1);
  std::vector<std::string> lines;
  std::string text;
  for (int number = 1; number <= 2000; ++number) {
    const std::size_t length = number % 500 == 0 ? 40'000 : random() % 100;
    lines.push_back(length == 0 ? "" : std::to_string(number) + std::string(length, 'x'));
    text += lines.back() + '\n';
  }
  write("text", text);
  const pipeline::UniqueFd file = pipeline::open_regular_file("text");
  pipeline::LineIndex index("a.c");
  std::vector<u32> numbers(lines.size());
  std::iota(numbers.begin(), numbers.end(), 1);
  std::ranges::shuffle(numbers, random);
  for (const u32 number : numbers)
    BOOST_TEST_REQUIRE(index.line(file.get(), number).value_or("none") ==
                       lines[number - 1].substr(0, 4096));
  for (const u32 number : {0U, 2001U, 2002U}) BOOST_TEST(!index.line(file.get(), number));
}

BOOST_AUTO_TEST_CASE(the_last_line_needs_no_newline) {
  write("text", "first\nlast");
  BOOST_TEST(
      pipeline::LineIndex("a.c").line(pipeline::open_regular_file("text").get(), 2).value_or("") ==
      "last");
}

BOOST_AUTO_TEST_CASE(a_file_from_any_system_has_the_same_lines) {
  write("text", "\ufeff  first \r\r\n\tlast\r\n");
  const pipeline::UniqueFd file = pipeline::open_regular_file("text");
  std::string lines;
  for (pipeline::LineIndex index("a.c"); const u32 number : {1, 2, 3, 4})
    lines += index.line(file.get(), number).value_or("none") + '|';
  BOOST_TEST(lines == "  first ||\tlast|none|");
}

BOOST_AUTO_TEST_CASE(go_and_rust_count_no_lone_carriage_return) {
  write("text", "// a \r b\r\r\nsecond\n");
  const pipeline::UniqueFd file = pipeline::open_regular_file("text");
  for (const char* path : {"a.go", "a.rs"})
    BOOST_TEST(pipeline::LineIndex(path).line(file.get(), 2).value_or("") == "second");
}

BOOST_AUTO_TEST_CASE(a_line_break_between_two_blocks_counts_once) {
  for (std::size_t length = 16 * kKiB - 3; length <= 16 * kKiB + 1; ++length) {
    write("text", std::string(length, 'x') + "\r\n" + std::string(20'000, 'y') + "\r\nthird");
    BOOST_TEST(pipeline::LineIndex("a.c")
                   .line(pipeline::open_regular_file("text").get(), 3)
                   .value_or("") == "third");
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
