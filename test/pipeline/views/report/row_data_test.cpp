#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(row_data_test, Example)

BOOST_AUTO_TEST_CASE(json_has_plain_names_and_numbers) {
  BOOST_TEST(
      run("pipex report --format json -s tid,sym --percent-limit 70 | jq -c .", profile()) ==
      R"({"lost_samples":0,"events":[{"event":"cpu-clock:HG","samples":10,"period":200,"rows":[)"
      R"({"overhead_children":100,"overhead":0,"samples":0,"period":0,"tid":7,"sym":"main"}]}]})"
      "\n");
  BOOST_TEST(run("pipex report -q --format json", started().pipe()) ==
             "{\"lost_samples\": 0, \"events\": []}\n");
}

BOOST_AUTO_TEST_CASE(csv_has_one_heading_and_names_stay_text) {
  StreamBuilder stream = started().event("faults", 2).comm(7, "=a,\"b");
  stream.sample(in("draw", 3)).sample({.ip = at("main"), .id = 2});
  BOOST_TEST(run("pipex report --format csv -F overhead,period,comm,sym", stream.pipe()) ==
             "event,overhead,period,comm,sym\n"
             "cpu-clock:HG,100.0000,3,\"'=a,\"\"b\",draw\n"
             "faults,100.0000,1,\"'=a,\"\"b\",main\n");
}

BOOST_AUTO_TEST_CASE(what_a_flat_table_cannot_hold_is_refused) {
  for (const char* flags :
       {"-g", "-H", "-t ,", "-w 3", "--group", "--header", "--stats", "--peek main"})
    BOOST_TEST(shell(std::string("pipex report --format csv ") + flags, profile()).status == 2,
               flags);
  BOOST_TEST(refusal("pipex report --format xml") == "--format: 'xml' is not text, json or csv");
}

BOOST_AUTO_TEST_CASE(a_number_that_is_not_known_is_left_out) {
  const std::string stream = started({}).sample({.ip = 0x1234}).pipe();
  BOOST_TEST(run("pipex report -q --format json -F cpu,symbol_size | jq -c .events[].rows",
                 stream) == "[{\"cpu\":null,\"symbol_size\":null}]\n");
  BOOST_TEST(run("pipex report -q --format csv -F cpu,sample", stream) ==
             "event,cpu,samples\ncpu-clock:HG,,1\n");
}

BOOST_AUTO_TEST_CASE(a_share_of_nothing_is_zero) {
  BOOST_TEST(
      run("pipex report -q --format csv -F overhead_children -s sym -S main --percentage relative",
          profile()) == "event,overhead_children,sym\ncpu-clock:HG,0.0000,main\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
