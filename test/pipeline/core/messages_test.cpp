#include "pipeline/core/messages.h"

#include "test/support/workspace.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(messages_test)

struct Heard {
  std::string said;
  pipeline::Messages messages{[this](const std::string& line) { said += line + '\n'; }};
};

BOOST_FIXTURE_TEST_CASE(a_warning_is_said_once_and_is_printable, Heard) {
  for (const char* text : {"a\x1b[2J", "b", "a\x1b[2J"}) messages.warn(text);
  BOOST_TEST(said == "pipex: warning: a\\x1b[2J\npipex: warning: b\n");
}

BOOST_FIXTURE_TEST_CASE(silence_hides_warnings_only, Heard) {
  messages.silence_warnings();
  messages.warn("hidden");
  messages.say("lost");
  messages.say("lost");
  BOOST_TEST(said == "pipex: lost\npipex: lost\n");
}

BOOST_FIXTURE_TEST_CASE(a_flood_is_one_line_and_hides_no_other_kind, Heard) {
  for (int i = 0; i < 300; ++i) messages.warn_of_many("number", std::to_string(i % 150));
  messages.warn_of_many("letter", "a");
  messages.say_gathered();
  BOOST_TEST(said == "pipex: warning: 0 (and 149 more like it)\npipex: warning: a\n");
}

BOOST_FIXTURE_TEST_CASE(a_held_message_shows_no_password_however_it_is_taken, Heard) {
  messages.hold();
  messages.say("http://me:secret@db/");
  BOOST_TEST(messages.take_held().at(0) == "http://me:***@db/");
  messages.hold();
  messages.say("http://me:secret@db/");
  messages.release();
  BOOST_TEST(said == "pipex: http://me:***@db/\n");
}

BOOST_AUTO_TEST_CASE(only_one_is_singular) {
  BOOST_TEST(pipeline::counted(0, "sample") == "0 samples");
  BOOST_TEST(pipeline::counted(1, "sample") == "1 sample");
  BOOST_TEST(pipeline::counted(2, "sample") == "2 samples");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
