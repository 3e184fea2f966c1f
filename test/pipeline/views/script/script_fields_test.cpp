#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(script_fields_test, Example)

BOOST_AUTO_TEST_CASE(the_default_fields_are_those_that_the_samples_have) {
  BOOST_TEST(printed("pipex script", started({}).sample(in("parse", 20)).pipe()) ==
             "             app       7     1.000004:         20 cpu-clock:HG:      7f0000001104 "
             "parse+0x4 (/app)\n");
  const StreamBuilder stream =
      started({.fields = field::kCallchain | field::kCpu}).sample(in("main;parse", 20));
  BOOST_TEST(printed("pipex script", stream.pipe()) ==
             "app       7 [000]     1.000004:         20 cpu-clock:HG: \n"
             "\t    7f0000001104 parse+0x4 (/app)\n"
             "\t    7f0000001004 main+0x4 (/app)\n\n");
}

BOOST_AUTO_TEST_CASE(a_tracepoint_shows_its_text_and_a_place_only_with_a_stack) {
  BOOST_TEST(run("pipex script", seeks({5}).pipe()) ==
             "             app       7     1.000004: disk:seek: sector=5\n");
  BOOST_TEST(
      printed("pipex script", seeks({5}, field::kCallchain).pipe()) ==
      "app       7     1.000004: disk:seek: sector=5\n\t    7f0000001004 main+0x4 (/app)\n\n");
}

BOOST_AUTO_TEST_CASE(only_a_raw_event_shows_its_memory_access_by_default) {
  StreamBuilder stream({.fields = field::kAddr | field::kWeight});
  stream.event("loads", 0x1cd, 4);
  for (const u64 id : {1, 2}) stream.sample({.ip = 0x10, .id = id, .address = 0xabc, .weight = 55});
  BOOST_TEST(squeezed(run("pipex script", stream.pipe())) ==
             ":7 7 1.000001: 1 cpu-clock:HG: 10 [unknown] ([unknown]); "
             ":7 7 1.000002: 1 loads: abc 55 10 [unknown] ([unknown])");
}

BOOST_AUTO_TEST_CASE(signs_change_the_fields_and_a_list_replaces_them) {
  const std::string stream = started({}).sample(in("parse", 20)).pipe();
  for (const auto& [flags, expected] :
       {std::pair("-F +pid,-time,-event,-dso", "app 7/7 20 7f0000001104 parse+0x4"),
        {"-F -ip -F -comm", "7 1.000004: 20 cpu-clock:HG:"},
        {"-F period,comm", "app 20"},
        {"-F comm -F +period", "app 20"},
        {"-F comm -F period", "20"},
        {"-F +misc -F comm", "app"},
        {"-F comm,period -F -comm -F +comm", "app 20"},
        {"-F comm -F +period -F -period", "app"}}) {
    BOOST_TEST(squeezed(run(std::string("pipex script ") + flags, stream)) == expected);
  }
}

BOOST_AUTO_TEST_CASE(a_prefix_chooses_the_fields_of_one_type_of_event) {
  StreamBuilder stream;
  // In the order of perf's types, after software.
  stream.event("hw", 0, 0)
      .event("trace", 0, 2)
      .event("cache", 0, 3)
      .event("raw", 0, 4)
      .event("break", 0, 5);
  for (u64 id = 1; id <= 6; ++id) stream.sample({.period = id, .id = id});
  for (const auto& [prefix, expected] : {std::pair("sw", "1; 7; 7; 7; 7; 7"),
                                         {"hw", "7; 2; 7; 7; 7; 7"},
                                         {"trace", "7; 7; 3; 7; 7; 7"},
                                         {"cache", "7; 7; 7; 4; 7; 7"},
                                         {"raw", "7; 7; 7; 7; 5; 7"},
                                         {"break", "7; 7; 7; 7; 7; 6"}}) {
    BOOST_TEST(squeezed(run(std::string("pipex script -F tid -F ") + prefix + ":period",
                            stream.pipe())) == expected);
  }
  BOOST_TEST(squeezed(run("pipex script -F period -F sw: -F hw:+tid", stream.pipe())) ==
             "7 2; 3; 4; 5; 6");
}

BOOST_AUTO_TEST_CASE(a_field_that_was_not_recorded_is_refused) {
  const std::string stream = StreamBuilder().sample({}).pipe();
  for (const std::string name : {"cpu", "addr", "data_src", "weight", "ins_lat", "iregs", "uregs",
                                 "phys_addr", "data_page_size", "code_page_size", "cgroup"})
    BOOST_TEST(contains(refusal("pipex script -F +" + name, stream),
                        "Cannot print '" + name + "' field."));
}

BOOST_AUTO_TEST_CASE(missing_addresses_and_branches_get_the_answers_that_bolt_expects) {
  const std::string stream = StreamBuilder().sample({.ip = 0x10}).pipe();
  BOOST_TEST(refusal("pipex script -F pid,event,addr,ip", stream) ==
             "Samples for 'cpu-clock:HG' event do not have ADDR attribute set. Cannot print 'addr' "
             "field.");
  const Outcome outcome = shell("pipex script -F pid,ip,brstack", stream);
  BOOST_TEST(outcome.status == 0);
  BOOST_TEST(squeezed(outcome.out) == "7 10");
  BOOST_TEST(contains(outcome.err, "no branch stacks"));
}

BOOST_AUTO_TEST_CASE(unknown_fields_and_mixed_lists_are_refused) {
  BOOST_TEST(refusal("pipex script -F comm,ipc")
                 .starts_with("--fields: pipex has no field 'ipc'; it has comm, pid, tid,"));
  BOOST_TEST(refusal("pipex script -F comm,+pid") ==
             "--fields: a list of fields cannot be mixed with +field or -field");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
