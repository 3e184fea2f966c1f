#include "formats/text/lines.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(lines_test)

struct Lines {
  std::string seen;
  formats::LineSplitter splitter{[this](std::string_view line) {
    seen += std::to_string(splitter.line_number()) + '=' + std::string(line) + '|';
  }};
};

BOOST_AUTO_TEST_CASE(words_and_parts_lose_their_blanks) {
  std::string_view text = " \tone  two three\r\n";
  BOOST_TEST(formats::trimmed(text) == "one  two three");
  BOOST_TEST(formats::trimmed_end(text) == " \tone  two three");
  BOOST_TEST(formats::trimmed_end("  ").empty());
  BOOST_TEST(formats::take_word(text) == "one");
  BOOST_TEST(text == "two three\r\n");
  BOOST_TEST((formats::split(",a b ,, ;c", ",;") == std::vector<std::string_view>{"a b", "c"}));
}

BOOST_AUTO_TEST_CASE(lines_are_the_same_wherever_the_text_is_cut) {
  constexpr std::string_view kText = "\xef\xbb\xbfone \r\n\ntwo\rthree\nlast";
  for (std::size_t cut = 0; cut <= kText.size(); ++cut) {
    Lines lines;
    lines.splitter.feed(kText.substr(0, cut));
    lines.splitter.feed(kText.substr(cut));
    BOOST_TEST(lines.seen == "1=one|2=|3=two|4=three|");
    lines.splitter.finish();
    lines.splitter.finish();
    BOOST_TEST(lines.seen == "1=one|2=|3=two|4=three|5=last|");
  }
}

BOOST_FIXTURE_TEST_CASE(a_file_that_was_converted_twice_or_joined_has_no_extra_lines, Lines) {
  splitter.feed("one\r\r\n\ufefftwo\r\r\n");
  BOOST_TEST(seen == "1=one|2=two|");
}

BOOST_FIXTURE_TEST_CASE(an_endless_line_is_refused_at_the_limit, Lines) {
  splitter.feed("first\n" + std::string(4 * kMiB, 'x'));
  BOOST_TEST(thrown_by<formats::UnusableFile>([&] { splitter.feed("x"); }) ==
             "line 2 is over the limit of 4 MiB");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
