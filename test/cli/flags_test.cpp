#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(flags_test, Example)

BOOST_AUTO_TEST_CASE(a_value_may_follow_its_flag_or_be_attached) {
  for (const char* flags : {"--sort dso", "--sort=dso", "-s dso", "-sdso", "-qsdso", "-qs dso"})
    BOOST_TEST(table(std::string("--no-children ") + flags, profile()) ==
               "60.00% libc.so; 40.00% app");
}

BOOST_AUTO_TEST_CASE(a_value_may_start_with_a_dash_or_hold_an_equals_sign) {
  const std::string stream =
      StreamBuilder().comm(7, "--help").sample({}).comm(7, "a=b").sample({}).pipe();
  BOOST_TEST(table("-s comm --comms --help", stream) == "50.00% --help");
  BOOST_TEST(table("-s comm --comms=a=b", stream) == "50.00% a=b");
}

BOOST_AUTO_TEST_CASE(an_optional_value_is_the_next_word_unless_that_is_a_flag) {
  const std::string start = "pipex report -q --no-children -s sym -S draw -g none ";
  BOOST_TEST(squeezed(run(start + "-g folded", profile())) == "15.00% [.] draw; 15.00% draw;main");
  BOOST_TEST(squeezed(run(start + "--call-graph=folded -g -n", profile())) ==
             "15.00% 3 [.] draw; 15.00% draw;main");
  BOOST_TEST(squeezed(run(start + "-gfolded -g", profile())) ==
             "15.00% [.] draw; 15.00% draw;main");
}

BOOST_AUTO_TEST_CASE(a_long_name_may_be_cut_short) {
  BOOST_TEST(table("--no-ch --so=dso --show-n", profile()) == "60.00% 5 libc.so; 40.00% 5 app");
  // A whole name is never taken for the start of a longer one.
  BOOST_TEST(contains(run("pipex report --header", profile()), "[.] alloc"));
}

BOOST_AUTO_TEST_CASE(a_later_flag_wins_and_lists_add_up) {
  BOOST_TEST(table("-s comm -s dso --children --no-children", profile()) ==
             "60.00% libc.so; 40.00% app");
  BOOST_TEST(table("-s sym --no-children -S draw -S parse", profile()) ==
             "25.00% [.] parse; 15.00% [.] draw");
}

BOOST_AUTO_TEST_CASE(operands_may_be_among_the_flags_or_follow_two_dashes) {
  write("-q", "a 1\n");
  write("two", "a 2\n");
  BOOST_TEST(contains(run("pipex diff two --format markdown -- -q"), "Total: 2 before, 1 after"));
  BOOST_TEST(run("pipex diff -- -q -", "a 3\n").starts_with("# Total: 1 before, 3 after"));
}

BOOST_AUTO_TEST_CASE(wrong_words_exit_2_and_are_named) {
  for (const auto& [words, message] :
       {std::pair("report --bogus", "--bogus is not a flag of this command"),
        {"report -nY", "-Y is not a flag of this command"},
        {"inject --comms app", "--comms is not a flag of this command"},
        {"buildid-list --min-samples 1", "--min-samples is not a flag of this command"},
        {"report --head", "--head could be --header-only or --header"},
        {"script --guest=x", "--guest could be --guestkallsyms or --guestmount"},
        {"report --no-c", "--no-c could be --no-children or --no-call-graph"},
        {"report --he", "--he could be --header-only, --header or --help"},
        {"report --=x", "--=x is not a flag of this command"},
        {"diff --base --new a", "--base needs a value: FILE..."},
        {"report --sort", "--sort needs a value: KEYS"},
        {"report -ni", "--input needs a value: PATH"},
        {"report --stats=yes", "--stats takes no value"},
        {"report --input=", "--input: the value is empty"},
        {"export -o ''", "--output: the value is empty"},
        {"script perf.data", "unexpected argument 'perf.data'; name a recording with -i"},
        {"script -- -n", "unexpected argument '-n'; name a recording with -i"},
        {"inject -z 3", "unexpected argument '3'; write the level without a space, as in -z3"}}) {
    BOOST_TEST(refusal(std::string("pipex ") + words, profile()) == message);
  }
  BOOST_TEST(shell("pipex script --tui").err ==
             "pipex: --tui is not a flag of this command (see `pipex script --help`)\n");
}

BOOST_AUTO_TEST_CASE(help_is_given_in_place_of_a_run) {
  const std::string help = run("pipex inject --help");
  BOOST_TEST((contains(help, "--unwind") && !contains(help, "--no-itrace")));
  for (const char* words : {"inject -h", "help inject", "inject -o made --memory-limit 1 --help"})
    BOOST_TEST(run(std::string("pipex ") + words, profile()) == help, words);
  BOOST_TEST(shell("test -e made").status == 1);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
