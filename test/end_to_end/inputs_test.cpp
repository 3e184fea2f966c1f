#include <fmt/core.h>

#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(inputs_test, Workspace)

namespace {
StreamBuilder two_commands(const StreamBuilder::Options& options = {
                               .fields = formats::field::kCallchain}) {
  StreamBuilder stream(options);
  stream.comm(7, "one").comm(8, "two");
  for (i32 i = 0; i < 3000; ++i)
    stream.sample({.pid = i % 3 == 0 ? 7 : 8, .callers = std::vector<u64>(i % 9)});
  return stream;
}
constexpr const char* kBothCommands = "1000 one; 2000 two";
}  // namespace

BOOST_AUTO_TEST_CASE(either_format_and_byte_order_arrives_by_any_route) {
  for (const bool foreign : {false, true}) {
    const StreamBuilder stream =
        two_commands({.fields = formats::field::kCallchain, .foreign = foreign});
    for (const std::string& data : {stream.pipe(), stream.file()}) {
      write("saved", data);
      BOOST_TEST(rows(data, "-s comm") == kBothCommands);
      BOOST_TEST(rows("", "-s comm -i saved") == kBothCommands);
      BOOST_TEST(rows("", "-s comm <saved") == kBothCommands);
      BOOST_TEST(
          rows(run("dd bs=61 status=none | pipex inject -z -o packed; pipex inject -z3 -i packed",
                   data),
               "-s comm") == kBothCommands);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_longer_attr_and_an_unknown_record_lose_no_sample) {
  StreamBuilder stream({.attr_size = 200});
  stream.sample({}).raw(static_cast<RecordType>(120), 0, stream.fields().put(u64{5})).sample({});
  BOOST_TEST(rows(stream.pipe(), "-s comm") == "2 :7");
  BOOST_TEST(run("pipex inject -B", stream.pipe()).size() == stream.pipe().size());
  BOOST_TEST(contains(run("pipex report --stats", stream.pipe()), "UNKNOWN events:          1"));
}

BOOST_AUTO_TEST_CASE(a_directory_is_merged_by_time) {
  run("mkdir dir; touch dir/data.2");
  write("dir/data", StreamBuilder().kernel(0x1000, 1).file(
                        true, {{formats::feature::kDirectory, std::string(8, '\1')}}));
  for (const u64 lane : {0, 1}) {
    StreamBuilder stream;
    for (u64 time = 1 + lane; time <= 6000; time += 2) stream.sample({.time = time * 1000});
    write(fmt::format("dir/data.{}", lane), stream.records());
  }
  BOOST_TEST(
      run("pipex inject -i dir | pipex script -F time >times; sort -c times; uniq times | wc -l") ==
      "6000\n");
  const Outcome cut = shell("truncate -s -4 dir/data.0; pipex report --stats -i dir");
  BOOST_TEST(cut.status == 3);
  BOOST_TEST(contains(cut.err, "data.0: byte 143952"));
  BOOST_TEST(contains(cut.out, "SAMPLE events:       5999"));
}

BOOST_AUTO_TEST_CASE(damage_gives_exit_3_the_offset_and_all_before_it) {
  const std::string whole = two_commands().pipe();
  const Outcome cut =
      shell("pipex inject -o saved", whole + std::string("\x09\0\0\0\0\0\x30\0", 8));
  BOOST_TEST(cut.status == 3);
  BOOST_TEST(contains(cut.err, fmt::format("byte {}:", whole.size())));
  BOOST_TEST(rows(read("saved"), "-s comm") == kBothCommands);
  BOOST_TEST(contains(shell("pipex report", whole + whole).err, "a second recording starts here"));

  const std::string killed = two_commands().file(false);
  write("killed", killed);
  BOOST_TEST(shell("pipex inject -i killed -o killed").status == 3);
  BOOST_TEST(read("killed") == killed);
  BOOST_TEST(shell("pipex inject -i killed -o saved").status == 3);
  BOOST_TEST(rows(read("saved"), "-s comm") == kBothCommands);
}

BOOST_AUTO_TEST_CASE(a_last_block_that_perf_left_unflushed_is_no_damage) {
  // A zstd frame with one stored block, of which only a full record's worth is there.
  const std::string start("\x28\xb5\x2f\xfd\x00\x48\x00\x00\x10", 9);
  const std::string full =
      (start + two_commands().records()).substr(0, formats::kMaxRecordSize - 8);
  StreamBuilder stream({.fields = formats::field::kCallchain});
  stream.raw(RecordType::compressed, 0, stream.fields().put_bytes(formats::as_bytes(full)));
  BOOST_TEST(shell("pipex report", stream.pipe()).status == 3);
  const Outcome whole = shell("pipex report", stream.round().pipe());
  BOOST_TEST(whole.status == 0);
  BOOST_TEST(contains(whole.err, "perf left out the end"));
}

BOOST_AUTO_TEST_CASE(what_is_not_perf_data_or_past_a_limit_is_refused_by_name) {
  BOOST_TEST(shell("pipex report", "").err == "pipex: standard input is empty\n");
  BOOST_TEST(shell("pipex inject", "Error: not permitted\n").status == 2);
  StreamBuilder stream;
  stream.raw(RecordType::tracing_data, 0, stream.fields().put(~u32{7}).put(0));
  BOOST_TEST(contains(shell("pipex report", stream.pipe()).err, "over the limit of 256 MiB"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
