#include "test/support/example.h"

namespace pipex::test {
namespace {
// `top` in tmux's pseudo-terminal, behind a stream that stays open. `sees` waits for a text on the
// screen, `misses` for it to go, and `ends` for the exit code and for what became of the settings.
constexpr const char* kInTerminal = R"sh(
t() { tmux -u -S socket -f /dev/null "$@"; }
trap 't kill-server' EXIT
screen() { t capture-pane -p "$@"; }
soon() {
  for _ in $(seq 1000); do ! eval "$1" || return 0; sleep 0.02; done
  echo "never: $1" >&2; screen >&2; exit 1
}
sees() { soon "grep -q -e '$1' <<<\$(screen $2)"; }
misses() { soon "! grep -q -e '$1' <<<\$(screen)"; }
ends() { sees ended; screen | grep ended; }
mkfifo live
exec 3<>live
t new-session -d -x 80 -y 14 'stty -g >before; sh -c "echo \$\$ >pid; exec $AS pipex top -d 0.5" <live
  echo ended $? $(stty -g | cmp - before); sleep 100' 3>&-
cat >&3
sees '60.00%.*alloc'
)sh";
}  // namespace

BOOST_FIXTURE_TEST_SUITE(terminal_test, Example)

BOOST_AUTO_TEST_CASE(an_unknown_terminal_in_any_locale_shows_names_as_utf8) {
  BOOST_TEST(run("export AS='env TERM=unheard-of LC_ALL=C'" + std::string(kInTerminal) +
                     "t send-keys / é 日 x BSpace Enter; sees 'filter: é日 |'; t send-keys q; ends",
                 profile()) == "ended 0\n");
}

BOOST_AUTO_TEST_CASE(keys_and_the_size_change_the_screen_and_q_restores_it) {
  BOOST_TEST(run(std::string(kInTerminal) + R"(
t send-keys p; sees PAUSED
t send-keys Enter; sees 'Callers of alloc'; sees '40.00%  parse'
t send-keys Down; sees 'Callers of parse'
t send-keys Escape; misses Callers
t send-keys c; sees '100.00%.*main'
t send-keys / d r Enter; sees 'filter: dr'; misses alloc
t resize-window -x 120 -y 30
sees 'q quit' '-S 29'
t send-keys q; ends; misses Children)",
                 profile()) == "ended 0\n");
}

BOOST_AUTO_TEST_CASE(the_keypad_works_and_an_unknown_key_types_nothing) {
  BOOST_TEST(run(std::string(kInTerminal) + R"(
t send-keys / KP1 KP9; t send-keys -H 1b 5b 39 39 3b 35 71; t send-keys KP- KPEnter; sees 'filter: 19- |'
t send-keys q; ends)",
                 profile()) == "ended 0\n");
}

BOOST_AUTO_TEST_CASE(ctrl_c_and_signals_restore_it_too) {
  BOOST_TEST(run(std::string(kInTerminal) + "t send-keys C-c; ends; rm live", profile()) ==
             "ended 0\n");
  BOOST_TEST(run(std::string(kInTerminal) + "kill $(cat pid); ends", profile()) == "ended 0\n");
}

BOOST_AUTO_TEST_CASE(the_end_of_the_stream_leaves_the_last_table_and_damage_its_message) {
  BOOST_TEST(run(std::string(kInTerminal) +
                     "printf broken >&3; exec 3>&-; ends; sees Children; sees 'damaged input'",
                 profile()) == "ended 3\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
