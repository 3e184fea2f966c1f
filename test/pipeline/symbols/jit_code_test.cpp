#include "test/support/checks.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(jit_code_test, Workspace)

using formats::FieldWriter;

namespace {
constexpr i32 kRuntime = 4'000'007;
constexpr u64 kMonotonicClock = 1U << 25;

class Jitdump {
 public:
  explicit Jitdump(u64 flags = 0) {
    bytes_.put(0x4a695444).put(1).put(40).put_zeros(20).put(flags);
  }
  Jitdump& add(u32 kind, u64 time, const FieldWriter& body) {
    bytes_.put(kind).put(static_cast<u32>(16 + body.size())).put(time).put_bytes(body.bytes());
    return *this;
  }
  Jitdump& load(u64 time, const char* name) {
    return add(
        0, time,
        FieldWriter().put_zeros(16).put(u64{0x1000}).put(u64{64}).put(u64{1}).put_name(name));
  }
  void save(const std::string& ending = "") const {
    Workspace::write("jit-1.dump", string_of(bytes_.bytes()) + ending);
  }

 private:
  FieldWriter bytes_;
};

// With a sample at each address, a second apart from 2 s on.
StreamBuilder runtime(const Workspace& workspace, u64 flags, const std::vector<u64>& addresses) {
  StreamBuilder stream({.flags = flags});
  // Each step of the CPU's counter is a second.
  stream.raw(RecordType::time_conv, 0, stream.fields().put(u64{0}).put(kSecond).put(u64{0}));
  stream.map({kRuntime, kBase, 4096, 0, workspace.path("jit-1.dump")})
      .map({kRuntime, 0x1000, 0x2000, 0, "//anon"});
  for (u64 i = 0; i < addresses.size(); ++i)
    stream.sample({.pid = kRuntime, .ip = addresses[i], .time = (2 + i) * kSecond});
  return stream;
}

constexpr const char* kPrintNames = "pipex script --symfs . -F ip,sym | awk '{print $2}' | xargs";
}  // namespace

BOOST_AUTO_TEST_CASE(moved_code_takes_its_name_along) {
  Jitdump()
      .load(kSecond, "run")
      .add(1, 3 * kSecond,
           FieldWriter().put_zeros(16).put(u64{0x1000}).put(u64{0x2000}).put(u64{64}).put(u64{1}))
      .save();
  BOOST_TEST(run("pipex script -F ip,sym | xargs",
                 runtime(*this, kMonotonicClock, {0x1004, 0x1004, 0x2004}).pipe()) ==
             "1004 run 1004 [unknown] 2004 run\n");
}

BOOST_AUTO_TEST_CASE(a_line_table_serves_the_next_load) {
  auto lines = FieldWriter().put(u64{0x1000}).put(u64{2});
  for (const u32 line : {1, 2})
    lines.put(u64{0x1000} + u64{16} * (line - 1)).put(line).put(0).put_name("/app.js");
  Jitdump().add(2, kSecond, lines).load(kSecond, "run").save();
  BOOST_TEST(rows(runtime(*this, kMonotonicClock, {0x100f, 0x1010, 0x103f}).pipe(), "-s srcline") ==
             "1 app.js:1; 2 app.js:2");
}

BOOST_AUTO_TEST_CASE(with_another_clock_an_address_has_its_last_name) {
  Jitdump().load(kSecond, "old").load(9 * kSecond, "new").save();
  const Outcome outcome =
      shell("pipex script -F ip,sym | xargs", runtime(*this, 0, {0x1004}).pipe());
  BOOST_TEST(outcome.out == "1004 new\n");
  BOOST_TEST(contains(outcome.err, "record with -k mono"));
}

BOOST_AUTO_TEST_CASE(counter_times_are_converted_as_the_recording_says) {
  Jitdump(1).load(1, "old").load(3, "new").save();
  BOOST_TEST(run("pipex script -F ip,sym | xargs", runtime(*this, 0, {0x1004, 0x1004}).pipe()) ==
             "1004 old 1004 new\n");
}

BOOST_AUTO_TEST_CASE(a_missing_or_damaged_dump_costs_only_names) {
  const std::string stream = runtime(*this, kMonotonicClock, {0x1004}).pipe();
  BOOST_TEST(contains(run("pipex script 2>&1", stream),
                      "jit-1.dump cannot be read, so only a perf map can name the code in it"));
  Jitdump().load(kSecond, "run").save(std::string(16, '\0'));
  const Outcome outcome = shell("pipex script -F ip,sym | xargs", stream);
  BOOST_TEST(outcome.status == 0);
  BOOST_TEST(outcome.out == "1004 run\n");
  BOOST_TEST(contains(outcome.err, "jit-1.dump: byte 104: a record has an impossible size"));
}

BOOST_AUTO_TEST_CASE(a_perf_maps_last_line_wins_and_serves_children_and_memory_files) {
  run("mkdir tmp; printf '1000 40 old\\n1000 20 new\\n5000 20 in_memfd\\n' >tmp/perf-4000007.map");
  StreamBuilder stream;
  stream.map({kRuntime, 0x1000, 0x1000, 0, "//anon"})
      .map({kRuntime, 0x5000, 0x1000, 0, "/memfd:code (deleted)"})
      .fork(kRuntime + 1, kRuntime);
  stream.sample({.pid = kRuntime, .ip = 0x1020})
      .sample({.pid = kRuntime + 1, .ip = 0x1004})
      .sample({.pid = kRuntime, .ip = 0x5004});
  BOOST_TEST(run(kPrintNames, stream.pipe()) == "old new in_memfd\n");
}

BOOST_AUTO_TEST_CASE(a_sample_at_an_address_that_a_perf_map_reuses_is_warned_of) {
  run("mkdir tmp");
  write("tmp/perf-4000007.map",
        "1000 40 a\n1100 40 b\n1200 40 c\n1030 40 over_end\n10f0 20 over_start\n1200 40 c\n"
        "1070 80 between\n");
  const auto is_warned_of = [this](u64 address) {
    const std::string stream = StreamBuilder()
                                   .map({kRuntime, 0x1000, 0x1000, 0, "//anon"})
                                   .sample({.pid = kRuntime, .ip = address})
                                   .pipe();
    return contains(shell(kPrintNames, stream).err, "sampled addresses to several functions");
  };
  for (const u64 address : {0x1034, 0x1104}) BOOST_TEST(is_warned_of(address), address);
  for (const u64 address : {0x1004, 0x1074, 0x1204}) BOOST_TEST(!is_warned_of(address), address);
}

BOOST_AUTO_TEST_CASE(a_missing_or_unreadable_perf_map_is_explained) {
  const std::string stream = StreamBuilder()
                                 .map({kRuntime, 0x1000, 0x1000, 0, "//anon"})
                                 .sample({.pid = kRuntime, .ip = 0x1004})
                                 .pipe();
  BOOST_TEST(contains(shell(kPrintNames, stream).err,
                      "pid 4000007 (generated code with no perf map or jitdump)"));
  run("mkdir tmp");
  write("tmp/perf-4000007.map", "some text\n");
  BOOST_TEST(contains(shell(kPrintNames, stream).err,
                      "perf-4000007.map has no line of the form \"START SIZE NAME\""));
  write("tmp/perf-4000007.map", std::string(5 * kMiB, 'x'));
  BOOST_TEST(
      contains(shell(kPrintNames, stream).err, "perf-4000007.map: line 1 is over the limit"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
