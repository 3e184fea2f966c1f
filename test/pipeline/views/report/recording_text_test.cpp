#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(recording_text_test, Example)

namespace {
namespace header_feature = formats::feature;

// The lines of a header that tell of its features.
std::string feature_lines_of(const Example& example, const StreamBuilder& stream) {
  return example.report("--header-only | grep -v -e '^# event' -e '^# ====' -e '^#$'",
                        stream.pipe());
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_header_describes_each_event) {
  // Bit 0 is `disabled`, 5 `exclude_kernel`, 15 and 16 `precise_ip`, and 20 `exclude_guest`.
  StreamBuilder stream(
      {.fields = field::kCallchain | field::kCpu, .flags = 1 | 1 << 5 | 2 << 15 | 1 << 20});
  stream.event("misses", 0x1c, 4);
  const std::string rest =
      ", { sample_period, sample_freq } = 1, sample_type = IP|TID|TIME|CALLCHAIN|CPU|PERIOD|"
      "IDENTIFIER, disabled = 1, exclude_kernel = 1, precise_ip = 2, sample_id_all = 1, "
      "exclude_guest = 1, clockid = 1\n";
  BOOST_TEST(run("pipex report --header-only", stream.pipe()) ==
             "# ========\n"
             "# event : name = cpu-clock:uhppH, , id = { 1 }, type = 1, size = 128, config = 0x0" +
                 rest +
                 "# event : name = misses, , id = { 2 }, type = 4, size = 128, config = 0x1c" +
                 rest + "# ========\n#\n");
}

BOOST_AUTO_TEST_CASE(a_header_describes_the_machine) {
  StreamBuilder stream;
  stream.feature(header_feature::kHostname, "example\x1b")
      .feature(header_feature::kOsRelease, "6.1.0")
      .feature(header_feature::kVersion, "6.12")
      .feature(header_feature::kArch, "aarch64")
      .feature(header_feature::kCpuCount, stream.fields().put(8).put(6))
      .feature(header_feature::kCpuDescription, "Example CPU")
      .feature(header_feature::kCpuId, "0x410fd0c0")
      .feature(header_feature::kTotalMemory, stream.fields().put(u64{16384}))
      .feature(
          header_feature::kPmuMappings,
          stream.fields().put(2).put(4).put_sized_text("cpu").put(1).put_sized_text("software"));
  BOOST_TEST(feature_lines_of(*this, stream) == R"(
# hostname : example\x1b
# os release : 6.1.0
# perf version : 6.12
# arch : aarch64
# nrcpus online : 6
# nrcpus avail : 8
# cpudesc : Example CPU
# cpuid : 0x410fd0c0
# total memory : 16384 kB
# pmu mappings: cpu = 4, software = 1
)");
}

BOOST_AUTO_TEST_CASE(a_header_describes_the_run) {
  StreamBuilder stream;
  stream.event("cycles").event("misses").group("{anon_group}", 1, 2);
  stream
      .feature(header_feature::kCommandLine,
               stream.fields().put(2).put_sized_text("perf").put_sized_text("record"))
      .feature(header_feature::kBranchStack, stream.fields())
      .feature(header_feature::kAuxtrace, stream.fields().put(u64{0}))
      .feature(header_feature::kSampleTime,
               stream.fields().put(u64{1'500'000'000}).put(u64{3'750'000'000}))
      .feature(header_feature::kCompressed,
               stream.fields().put(0).put(1).put(3).put(7).put(4096).put(0));
  BOOST_TEST(feature_lines_of(*this, stream) == R"(
# cmdline : perf record
# contains samples with branch stack
# group: {cycles,misses}
# contains AUX area data (e.g. instruction trace)
# time of first sample : 1.500000
# time of last sample : 3.750000
# sample duration :   2250.000 ms
# compressed : Zstd, level = 3, ratio = 7
)");
}

BOOST_AUTO_TEST_CASE(other_features_and_short_ones_are_still_listed) {
  StreamBuilder stream;
  stream.feature(header_feature::kSampleTime, stream.fields().put(u64{1}))
      .feature(26, stream.fields().put(u64{1}));
  BOOST_TEST(feature_lines_of(*this, stream) == R"(
# feature 21 (SAMPLE_TIME) : cut short
# feature 26 (BPF_BTF) : 8 bytes
)");
}

BOOST_AUTO_TEST_CASE(a_files_header_says_where_its_data_is) {
  // Before the data are 104 bytes of header, one ID, and an attr with the place of its IDs.
  write("in", StreamBuilder().sample({}).sample({}).file());
  BOOST_TEST(report("-i in --header-only | grep -e offset -e 'data size'", "") == R"(
# data offset    : 256
# data size      : 96
# feat offset    : 352
)");
}

BOOST_AUTO_TEST_CASE(stats_count_records_by_type_and_samples_by_event) {
  StreamBuilder stream;
  stream.event("idle").event("misses").comm(7, "app");
  for (const u64 id : {1, 1, 1, 1, 1, 3, 3}) stream.sample({.id = id});
  stream.side(RecordType::lost_samples, 0, stream.fields().put(u64{4})).round().round();
  BOOST_TEST(run("pipex report --stats", stream.pipe()) == R"(
Aggregated stats:
           TOTAL events:         16
            COMM events:          1  ( 6.2%)
          SAMPLE events:          7  (43.8%)
    LOST_SAMPLES events:          1  ( 6.2%)
            ATTR events:          3  (18.8%)
  FINISHED_ROUND events:          2  (12.5%)
    EVENT_UPDATE events:          2  (12.5%)
cpu-clock:HG stats:
          SAMPLE events:          5
    LOST_SAMPLES events:          4
misses stats:
          SAMPLE events:          2
)");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
