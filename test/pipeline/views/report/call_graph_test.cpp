#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(call_graph_test, Example)

BOOST_AUTO_TEST_CASE(with_children_a_graph_runs_from_callers_to_callees) {
  // Below a row are its callees, and the whole stacks of its own samples.
  BOOST_TEST(report("-q -s sym", profile()) == R"(
   100.00%     0.00%  [.] main
            |
            |--65.00%--parse
            |          |
            |           --40.00%--alloc
            |
             --35.00%--draw
                       |
                        --20.00%--alloc

    65.00%    25.00%  [.] parse
            |
            |--40.00%--parse
            |          alloc
            |
             --25.00%--main
                       parse

    60.00%    60.00%  [.] alloc
            |
            ---main
               |
               |--40.00%--parse
               |          alloc
               |
                --20.00%--draw
                          alloc

    35.00%    15.00%  [.] draw
            |
            |--20.00%--draw
            |          alloc
            |
             --15.00%--main
                       draw
)");
}

BOOST_AUTO_TEST_CASE(without_children_a_graph_runs_from_the_row_to_its_callers) {
  BOOST_TEST(run("pipex report -q -s sym --no-children", profile()) ==
             "    60.00%  [.] alloc\n"
             "            |          \n"
             "            |--40.00%--parse\n"
             "            |          main\n"
             "            |          \n"
             "             --20.00%--draw\n"
             "                       main\n"
             "\n"
             "    25.00%  [.] parse\n"
             "            |\n"
             "            ---main\n"
             "\n"
             "    15.00%  [.] draw\n"
             "            |\n"
             "            ---main\n"
             "\n\n\n");
}

BOOST_AUTO_TEST_CASE(a_row_that_does_not_start_with_its_symbol_repeats_it) {
  BOOST_TEST(report("-q -s dso --no-children", profile()) == R"(
    60.00%  libc.so
            |
            ---alloc
               |
               |--40.00%--parse
               |          main
               |
                --20.00%--draw
                          main

    40.00%  app
            |
            |--25.00%--parse
            |          main
            |
             --15.00%--draw
                       main
)");
}

BOOST_AUTO_TEST_CASE(fractal_shares_are_of_the_parent) {
  BOOST_TEST(report("-q -s sym --no-children -S alloc -g fractal", profile()) == R"(
    60.00%  [.] alloc
            |
            |--66.67%--parse
            |          main
            |
             --33.33%--draw
                       main
)");
}

BOOST_AUTO_TEST_CASE(fractal_sums_what_its_threshold_hides) {
  // As a share of all samples, the 40% of `parse` would be under this threshold too.
  BOOST_TEST(report("-q -s sym --no-children -S alloc -g fractal,50", profile()) == R"(
    60.00%  [.] alloc
            |
            |--66.67%--parse
            |          main
             --33.33%--[...]
)");
}

BOOST_AUTO_TEST_CASE(flat_lists_each_stack_under_its_share) {
  BOOST_TEST(report("-q -s sym --no-children -S alloc,draw -g flat", profile()) == R"(
    60.00%  [.] alloc
           40.00%
                alloc
                parse
                main

           20.00%
                alloc
                draw
                main

    15.00%  [.] draw
           15.00%
                draw
                main
)");
}

BOOST_AUTO_TEST_CASE(folded_takes_each_direction_and_each_kind_of_value) {
  for (const auto& [flags, expected] :
       {std::pair("-g folded", "40.00% alloc;parse;main; 20.00% alloc;draw;main"),
        {"-g folded,caller", "40.00% main;parse;alloc; 20.00% main;draw;alloc"},
        {"-g folded -G", "40.00% main;parse;alloc; 20.00% main;draw;alloc"},
        {"-G -g folded,callee,period", "80 alloc;parse;main; 40 alloc;draw;main"},
        {"-g folded,count", "4 alloc;parse;main; 1 alloc;draw;main"},
        {"-g count -g percent,fo", "40.00% alloc;parse;main; 20.00% alloc;draw;main"}}) {
    BOOST_TEST(table(std::string("-s sym --no-children -S alloc ") + flags, profile()) ==
               std::string("60.00% [.] alloc; ") + expected);
  }
}

BOOST_AUTO_TEST_CASE(a_graph_shows_periods_or_counts) {
  BOOST_TEST(table("-s sym --no-children -S alloc -g graph,period", profile()) ==
             "60.00% [.] alloc; |; |--80--parse; | main; |; --40--draw; main");
  BOOST_TEST(table("-s sym --no-children -S alloc -g graph,count", profile()) ==
             "60.00% [.] alloc; |; |--4--parse; | main; |; --1--draw; main");
}

BOOST_AUTO_TEST_CASE(with_children_callee_order_shows_the_callers_of_all_a_rows_samples) {
  BOOST_TEST(table("-s sym -S parse,alloc -g folded,callee", profile()) ==
             "65.00% 25.00% [.] parse; 65.00% parse;main; "
             "60.00% 60.00% [.] alloc; 40.00% alloc;parse;main; 20.00% alloc;draw;main");
}

BOOST_AUTO_TEST_CASE(a_threshold_hides_smaller_branches_and_keeps_the_rows) {
  BOOST_TEST(report("-q -s sym --no-children -g graph,25", profile()) == R"(
    60.00%  [.] alloc
            |
             --40.00%--parse
                       main

    25.00%  [.] parse
            |
            ---main

    15.00%  [.] draw
)");
  BOOST_TEST(table("-s sym --no-children -g folded,25.1", profile()) ==
             "60.00% [.] alloc; 40.00% alloc;parse;main; 25.00% [.] parse; 15.00% [.] draw");
}

BOOST_AUTO_TEST_CASE(the_default_threshold_is_half_a_percent) {
  const std::string stream = started()
                                 .sample(in("main;alloc", 991))
                                 .sample(in("parse;alloc", 5))
                                 .sample(in("draw;alloc", 4))
                                 .pipe();
  BOOST_TEST(table("-s sym --no-children -g folded", stream) ==
             "100.00% [.] alloc; 99.10% alloc;main; 0.50% alloc;parse");
  BOOST_TEST(table("-s sym --no-children -g folded,0", stream) ==
             "100.00% [.] alloc; 99.10% alloc;main; 0.50% alloc;parse; 0.40% alloc;draw");
}

BOOST_AUTO_TEST_CASE(the_percent_limit_is_the_threshold_unless_one_is_given) {
  BOOST_TEST(table("-s sym --no-children --percent-limit 30 -g folded", profile()) ==
             "60.00% [.] alloc; 40.00% alloc;parse;main");
  BOOST_TEST(table("-s sym --no-children --percent-limit 30 -g folded,1", profile()) ==
             "60.00% [.] alloc; 40.00% alloc;parse;main; 20.00% alloc;draw;main");
}

BOOST_AUTO_TEST_CASE(a_second_number_limits_the_entries_of_each_row) {
  BOOST_TEST(table("-s sym --no-children -S alloc,draw -g folded,0,1", profile()) ==
             "60.00% [.] alloc; 40.00% alloc;parse;main; 15.00% [.] draw; 15.00% draw;main");
  BOOST_TEST(table("-s sym --no-children -S alloc -g graph,0,3", profile()) ==
             "60.00% [.] alloc; |; |--40.00%--parse; | main; |; --20.00%--draw");
  BOOST_TEST(table("-s dso --no-children -d libc.so -g graph,0,1", profile()) ==
             "60.00% libc.so; |; ---alloc");
}

BOOST_AUTO_TEST_CASE(equal_branches_are_in_the_order_of_their_names) {
  const std::string stream = started().sample(in("parse;alloc")).sample(in("draw;alloc")).pipe();
  BOOST_TEST(table("-s sym --no-children -g graph", stream) ==
             "100.00% [.] alloc; |; |--50.00%--draw; |; --50.00%--parse");
}

BOOST_AUTO_TEST_CASE(recursion_and_deep_stacks_are_shown_whole) {
  std::string stack = "main";
  for (int i = 0; i < 150; ++i) stack += ";parse;draw";
  const std::string stream = started().sample(in(stack)).pipe();
  BOOST_TEST(table("-s sym -S main -g folded", stream) ==
             "100.00% 0.00% [.] main; 100.00% " + stack);
}

BOOST_AUTO_TEST_CASE(inlined_and_unnamed_frames_are_marked) {
  BOOST_TEST(table("-s sym --no-children -g folded", inlined_profile()) ==
             "100.00% [.] host; 100.00% inner (inlined);outer (inlined);host;main");
  const std::string stream = started().sample({.ip = at("alloc"), .callers = {0x1234}}).pipe();
  BOOST_TEST(table("-s sym --no-children -g folded", stream) ==
             "100.00% [.] alloc; 100.00% alloc;0x1234");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
