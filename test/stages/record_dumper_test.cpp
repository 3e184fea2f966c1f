#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(record_dumper_test, Workspace)

namespace field = formats::field;

namespace {
constexpr const char* kDumpSample = "pipex report -D | sed -n '/PERF_RECORD_SAMPLE/,/dso:/p'";
}  // namespace

BOOST_AUTO_TEST_CASE(a_record_is_shown_with_its_offset_its_bytes_and_its_meaning) {
  // The preamble and the attr take 160 bytes.
  StreamBuilder stream({.foreign = formats::kHostIsBigEndian});
  BOOST_TEST(contains(run("pipex report -D", stream.comm(7, "app", true).pipe()), R"(
0xa0 [0x30]: event: 3
.
. ... raw event: size 48 bytes
.  0000:  03 00 00 00 00 20 30 00 07 00 00 00 07 00 00 00  ..... 0.........
.  0010:  61 70 70 00 00 00 00 00 07 00 00 00 07 00 00 00  app.............
.  0020:  e8 cd 9a 3b 00 00 00 00 01 00 00 00 00 00 00 00  ...;............

1000001000 0xa0 [0x30]: PERF_RECORD_COMM exec: app:7/7
)"));
}

BOOST_AUTO_TEST_CASE(a_sample_is_shown_with_its_stacks_registers_thread_and_file) {
  StreamBuilder stream({.fields = field::kAddr | field::kRead | field::kCallchain |
                                  field::kBranchStack | field::kRegsUser | field::kStackUser,
                        .read_format = formats::read_format::kId,
                        .user_registers = 0x180});
  stream.feature(formats::feature::kArch, "x86_64")
      .comm(7, "app")
      .map({7, 0x1000, 0x1000, 0, "/bin/gone"});
  stream.sample({.ip = 0x1004,
                 .period = 9,
                 .address = 0x50,
                 .chain = {formats::context::kUser, 0x1004},
                 .counters = {255, 1},
                 .branches = {0x10, 0x20, 0x400051},
                 .registers = {0x8000, 0x1004},
                 .stack = {0, 0}});
  BOOST_TEST(run(std::string(kDumpSample) + " | sed 's/.*]: //'", stream.pipe()) ==
             R"(PERF_RECORD_SAMPLE(IP, 0x2): 7/7: 0x1004 period: 9 addr: 0x50
... FP chain: nr:2
.....  0: fffffffffffffe00
.....  1: 0000000000001004
... branch stack: nr:1
.....  0: 0000000000000010 -> 0000000000000020 5 cycles M    4
... user regs: mask 0x180 ABI 64-bit
.... SP    0x0000000000008000
.... IP    0x0000000000001004
... ustack: size 16
... sample_read:
..... id 0000000000000001, value 00000000000000ff
 ... thread: app:7
 ...... dso: /bin/gone
)");
}

BOOST_AUTO_TEST_CASE(a_memory_sample_is_shown_with_its_cpu_weight_and_source) {
  StreamBuilder stream(
      {.fields = field::kCpu | field::kWeight | field::kDataSource | field::kPhysAddr});
  auto body = stream.fields().put(u64{1}).put(u64{16}).put(7).put(70).put(u64{500}).put(3).put(0);
  stream.raw(RecordType::sample, 1, body.put(u64{1}).put(u64{42}).put(u64{0x142}).put(u64{0x9000}));
  BOOST_TEST(run(kDumpSample, stream.pipe()) ==
             R"(3 500 0xa0 [0x50]: PERF_RECORD_SAMPLE(IP, 0x1): 7/70: 0x10 period: 1 addr: 0
... weight: 42
 . data_src: 0x142
 .. phys_addr: 0x9000
 ... thread: :70:70
 ...... dso: <not found>
)");
}

BOOST_AUTO_TEST_CASE(a_trace_payload_is_not_dumped) {
  StreamBuilder stream;
  stream.raw(RecordType::auxtrace, 0, stream.fields().put(u64{16}).put_zeros(32));
  BOOST_TEST(run("pipex report -D | grep -o 'PERF_RECORD_[A-Z]*' | xargs",
                 stream.pipe() + std::string(16, '\x09')) ==
             "PERF_RECORD_ATTR PERF_RECORD_AUXTRACE\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
