#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(values_test, Example)

namespace {
// Samples with the periods 1 to 5, on CPUs and at seconds of the same numbers.
std::string periods_kept_by(const Example& example, const std::string& flags) {
  StreamBuilder stream({.fields = field::kCpu});
  for (u32 n = 1; n <= 5; ++n)
    stream.sample({.time = u64{n} * 1'000'000'000, .period = n, .cpu = n});
  return squeezed(example.run("pipex script -F period " + flags, stream.pipe()));
}
}  // namespace

BOOST_AUTO_TEST_CASE(cpus_are_numbers_and_ranges) {
  BOOST_TEST(periods_kept_by(*this, "--cpu 1,3-4") == "1; 3; 4");
  BOOST_TEST(periods_kept_by(*this, "--cpu '5-5, 2'") == "2; 5");
}

BOOST_AUTO_TEST_CASE(times_hold_both_ends_and_either_may_be_open) {
  for (const auto& [span, expected] : {std::pair("2,4", "2; 3; 4"),
                                       {"2.000000001,3.999999999", "3"},
                                       {",2.5", "1; 2"},
                                       {"4,", "4; 5"},
                                       {"4", "4; 5"},
                                       {"'1,1 4.5,9'", "1; 5"}})
    BOOST_TEST(periods_kept_by(*this, std::string("--time ") + span) == expected);
}

BOOST_AUTO_TEST_CASE(a_time_keeps_its_nanoseconds_after_years_of_uptime) {
  StreamBuilder stream;
  for (u64 n = 1; n <= 3; ++n) stream.sample({.time = 900'000'000'000'000'000 + n, .period = n});
  BOOST_TEST(squeezed(run("pipex script -F period --time 900000000.000000002,900000000.000000002",
                          stream.pipe())) == "2");
}

BOOST_AUTO_TEST_CASE(a_list_is_split_only_at_commas_outside_brackets) {
  StreamBuilder stream;
  for (const char* name : {"map<a, b>", "f(a,b)", "operator<", "operator<<", "b", "other"})
    stream.comm(7, name).sample({});
  BOOST_TEST(squeezed(run("pipex script -F comm -c 'map<a, b>,f(a,b), operator<,,operator<<,b'",
                          stream.pipe())) == "map<a, b>; f(a,b); operator<; operator<<; b");
}

BOOST_AUTO_TEST_CASE(a_list_may_come_from_a_file) {
  write("cpus", "1\r\n\n4-5");
  BOOST_TEST(periods_kept_by(*this, "--cpu file://cpus,2") == "1; 2; 4; 5");
}

BOOST_AUTO_TEST_CASE(sizes_have_binary_units_in_either_case) {
  for (const auto& [size, mebibytes] : {std::pair("1.5G", "1536"),
                                        {"512mb", "512"},
                                        {"'2 GiB'", "2048"},
                                        {"524288k", "512"},
                                        {"536870912", "512"}}) {
    BOOST_TEST(contains(shell(std::string("pipex inject -v --memory-limit ") + size, profile()).err,
                        std::string(" of ") + mebibytes + " MiB"),
               size);
  }
}

BOOST_AUTO_TEST_CASE(durations_have_units_and_are_seconds_without_one) {
  // The second sample is an hour after the first.
  write("in",
        StreamBuilder().sample({.time = 1'000'000'000}).sample({.time = 3'601'000'000'000}).pipe());
  for (const auto& [duration, window] : {std::pair("1h", "000001"),
                                         {"5m", "000012"},
                                         {"0.5min", "000120"},
                                         {"10s", "000360"},
                                         {"2", "001800"},
                                         {"500ms", "007200"},
                                         {"10000us", "360000"}}) {
    BOOST_TEST(squeezed(run(std::string("pipex export -i in -o %n.folded --every ") + duration +
                            "; ls *.folded; rm *.folded")) ==
               std::string("000000.folded; ") + window + ".folded");
  }
}

BOOST_AUTO_TEST_CASE(a_percentage_may_have_its_sign) {
  BOOST_TEST(table("-s sym --no-children --percent-limit 25.5%", profile()) == "60.00% [.] alloc");
}

BOOST_AUTO_TEST_CASE(a_bad_value_is_refused_with_what_was_wanted) {
  for (const auto& [words, message] :
       {std::pair("report --pid 7,self", "--pid: 'self' is not a whole number"),
        {"report --min-samples -1", "--min-samples: '-1' is not a whole number"},
        {"script --max-stack 1.5", "--max-stack: '1.5' is not a whole number"},
        {"report --comms ,", "--comms: the list is empty"},
        {"report --dsos file://none", "--dsos: cannot open none: No such file or directory"},
        {"report --cpu 3-1", "--cpu: '3-1' is not a range from low to high"},
        {"report --time 2,1", "--time: '2,1' is not a range from low to high"},
        {"report --time ''", "--time: '' is not START,STOP"},
        {"report --percent-limit -1", "--percent-limit: '-1' is not a number of zero or more"},
        {"report --percent-limit nan", "--percent-limit: 'nan' is not a number of zero or more"},
        {"report --max-lost 101", "--max-lost: '101' is not a percentage from 0 to 100"},
        {"report --memory-limit 64X", "--memory-limit: '64X' is not a size such as 64M or 1GiB"},
        {"report --memory-limit 9999999T",
         "--memory-limit: '9999999T' is not a size such as 64M or 1GiB"},
        {"report --memory-limit 31M", "--memory-limit: 31M is too small; the minimum is 32M"},
        {"export --every 0s", "--every: '0s' is not a duration such as 500ms, 10s or 5m"},
        {"export --every 1w", "--every: '1w' is not a duration such as 500ms, 10s or 5m"},
        {"inject -z23", "--compression-level: 23 is above zstd's highest level, 22"},
        {"report --symfs none", "--symfs: cannot read none: No such file or directory"}}) {
    BOOST_TEST(refusal(std::string("pipex ") + words, profile()) == message);
  }
  for (const std::string time : {"1.0000000001", "99999999999"}) {
    BOOST_TEST(refusal("pipex report --time " + time, profile()) ==
               "--time: '" + time + "' is not a time in seconds, as `script` prints it");
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
