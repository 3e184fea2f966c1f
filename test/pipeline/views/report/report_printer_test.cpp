#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(report_printer_test, Example)

namespace {
// After cpu-clock, which has no samples, come `cycles` and `misses`.
StreamBuilder cycles_and_misses(const Example& example, const char* group = nullptr) {
  StreamBuilder stream = example.started({});
  stream.event("cycles").event("misses");
  if (group != nullptr) stream.group(group, 1, 2);
  return stream.sample({.ip = example.at("parse"), .period = 30, .id = 2})
      .sample({.ip = example.at("draw"), .period = 10, .id = 2})
      .sample({.ip = example.at("draw"), .period = 5, .id = 3});
}

constexpr const char* kSectionForEachEvent = R"(
#
# Total Lost Samples: 0
#
# Samples: 2  of event 'cycles'
# Event count (approx.): 40
#
# Overhead  Symbol
# ........  ......
#
    75.00%  [.] parse
    25.00%  [.] draw


# Samples: 1  of event 'misses'
# Event count (approx.): 5
#
# Overhead  Symbol
# ........  ......
#
   100.00%  [.] draw
)";
}  // namespace

BOOST_AUTO_TEST_CASE(columns_are_as_wide_as_their_widest_cell_in_characters) {
  StreamBuilder stream = started({});
  stream.comm(7, "größenwahn").sample(in("alloc", 1500)).comm(7, "sh").sample(in("main", 500));
  BOOST_TEST(run("pipex report -n --show-total-period", stream.pipe()) == R"(#
# Total Lost Samples: 0
#
# Samples: 2  of event 'cpu-clock:HG'
# Event count (approx.): 2000
#
# Overhead       Samples        Period  Command     Shared Object  Symbol
# ........  ............  ............  ..........  .............  ......
#
    75.00%             1          1500  größenwahn  libc.so        [.] alloc
    25.00%             1           500  sh          app            [.] main


)");
}

BOOST_AUTO_TEST_CASE(a_row_that_is_left_out_widens_no_column) {
  StreamBuilder stream = started({});
  stream.sample(in("main", 9)).comm(7, "a-very-long-name").sample(in("main"));
  BOOST_TEST(report("-q -s comm,sym --percent-limit 50", stream.pipe()) ==
             "\n    90.00%  app      [.] main\n");
}

BOOST_AUTO_TEST_CASE(the_heading_counts_thousands_and_lost_samples) {
  StreamBuilder stream;
  for (int i = 0; i < 2500; ++i) stream.sample({.period = 2});
  stream.side(RecordType::lost, 0, stream.fields().put(u64{1}).put(u64{17}));
  BOOST_TEST(squeezed(run("pipex report | grep :.[0-9]", stream.pipe())) ==
             "# Total Lost Samples: 17; # Samples: 2K of event 'cpu-clock:HG'; "
             "# Event count (approx.): 5000");
}

BOOST_AUTO_TEST_CASE(a_key_that_a_selection_leaves_one_value_is_said_once) {
  BOOST_TEST(report("--no-children -g none --comms app --dsos libc.so", profile()) == R"(
# comm: app
# dso: libc.so
#
# Total Lost Samples: 0
#
# Samples: 10  of event 'cpu-clock:HG'
# Event count (approx.): 200
#
# Overhead  Symbol
# ........  ......
#
    60.00%  [.] alloc
)");
}

BOOST_AUTO_TEST_CASE(a_separator_takes_the_place_of_the_gaps_and_the_dots) {
  BOOST_TEST(report("--no-children -g none -n -s dso,sym -t ';'", profile()) == R"(
#
# Total Lost Samples: 0
#
# Samples: 10  of event 'cpu-clock:HG'
# Event count (approx.): 200
#
# Overhead;     Samples;Shared Object;Symbol
 60.00% ; 5          ;libc.so      ;[.] alloc
 25.00% ; 2          ;app          ;[.] parse
 15.00% ; 3          ;app          ;[.] draw
)");
}

BOOST_AUTO_TEST_CASE(a_separator_inside_a_name_makes_no_field) {
  const std::string stream = StreamBuilder().comm(7, "a,b.c::d,").sample({}).pipe();
  BOOST_TEST(table("-F sample,comm -t ,", stream) == "1 ,a.b.c::d.");
  BOOST_TEST(table("-F sample,comm -t .", stream) == "1 .a,b_c::d,");
  BOOST_TEST(table("-F sample,comm -t ::", stream) == "1 ::a,b.c.d,");
}

BOOST_AUTO_TEST_CASE(shares_are_red_from_five_percent_and_green_from_a_half) {
  StreamBuilder stream = started({});
  stream.sample(in("main", 892)).sample(in("parse", 50)).sample(in("draw", 49));
  stream.sample(in("alloc", 5)).sample(in("release", 4));
  BOOST_TEST(report("-q -s sym --stdio-color always", stream.pipe()) ==
             "\n  \x1b[31m  89.20%\x1b[m  [.] main\n"
             "  \x1b[31m   5.00%\x1b[m  [.] parse\n"
             "  \x1b[32m   4.90%\x1b[m  [.] draw\n"
             "  \x1b[32m   0.50%\x1b[m  [.] alloc\n"
             "     0.40%  [.] release\n");
}

BOOST_AUTO_TEST_CASE(colour_is_for_a_terminal_unless_it_is_asked_for) {
  write("in", StreamBuilder().sample({}).pipe());
  const auto is_coloured = [this](const std::string& settings, const std::string& flags) {
    const std::string text = run("unset NO_COLOR; TERM=xterm " + settings +
                                 " script -qec 'pipex report -q -i in " + flags + "' /dev/null");
    BOOST_TEST(contains(text, "100.00%"));
    return contains(text, "\x1b[31m");
  };
  BOOST_TEST(is_coloured("", ""));
  BOOST_TEST(is_coloured("", "--stdio-color never --stdio-color auto"));
  BOOST_TEST(is_coloured("NO_COLOR=1", "--stdio-color"));
  BOOST_TEST(!is_coloured("", "--stdio-color never"));
  BOOST_TEST(!is_coloured("", "--stdio-color auto | cat"));
  BOOST_TEST(!is_coloured("NO_COLOR=1", ""));
  BOOST_TEST(!is_coloured("TERM=dumb", ""));
}

BOOST_AUTO_TEST_CASE(each_event_that_has_samples_gets_a_section) {
  BOOST_TEST(report("-s sym", cycles_and_misses(*this).pipe()) == kSectionForEachEvent);
}

BOOST_AUTO_TEST_CASE(a_recorded_group_is_shown_side_by_side) {
  const std::string stream = cycles_and_misses(*this, "{anon_group}").pipe();
  BOOST_TEST(report("-s sym -n", stream) == R"(
#
# Total Lost Samples: 0
#
# Samples: 3  of events 'anon group { cycles, misses }'
# Event count (approx.): 45
#
#         Overhead                   Samples  Symbol
# ................  ........................  ......
#
    75.00%   0.00%             1           0  [.] parse
    25.00% 100.00%             1           1  [.] draw
)");
  BOOST_TEST(report("-s sym --no-group", stream) == kSectionForEachEvent);
  BOOST_TEST(contains(report("--group", cycles_and_misses(*this, "memory").pipe()),
                      "\n# Samples: 3  of events 'memory { cycles, misses }'\n"));
}

BOOST_AUTO_TEST_CASE(events_that_were_not_recorded_as_a_group_can_be_made_one) {
  StreamBuilder stream = started({});
  stream.event("misses").event("dummy", 9);
  stream.sample(in("parse", 30)).sample({.ip = at("draw"), .period = 5, .id = 2});
  BOOST_TEST(report("-s sym --group", stream.pipe()) == R"(
#
# Total Lost Samples: 0
#
# Samples: 2  of events 'cpu-clock:HG, misses'
# Event count (approx.): 35
#
#         Overhead  Symbol
# ................  ......
#
   100.00%   0.00%  [.] parse
     0.00% 100.00%  [.] draw
)");
}

BOOST_AUTO_TEST_CASE(a_recording_with_no_samples_has_no_section) {
  const Outcome outcome = shell("pipex report", started().pipe());
  BOOST_TEST(outcome.status == 0);
  BOOST_TEST(outcome.out == "#\n# Total Lost Samples: 0\n#\n");
}

BOOST_AUTO_TEST_CASE(each_of_many_events_has_its_own_rows_and_the_threads_last_name) {
  StreamBuilder stream = started();
  std::string wanted;
  for (u64 id = 2; id <= 12; ++id) stream.event("e" + std::to_string(id), id, 4);
  for (u64 id = 1; id <= 12; ++id) {
    auto sample = in(id % 2 == 0 ? "main;parse" : "main;draw", id);
    sample.id = id;
    stream.sample(sample);
    wanted += std::to_string(id) + (id % 2 == 0 ? " 7:last [.] parse; " : " 7:last [.] draw; ");
  }
  stream.comm(7, "last").sample(in("main;draw", 0));
  BOOST_TEST(squeezed(run("pipex report -q -g none -F period,pid,sym", stream.pipe())) + "; " ==
             wanted);
}

BOOST_AUTO_TEST_CASE(a_period_keeps_its_decimals) {
  BOOST_TEST(table("--no-children -g none -F period,sym", "main;parse 1.25\nmain;draw 10.5\n") ==
             "10.5 [.] draw; 1.25 [.] parse");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
