#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(record_splitter_test, Workspace)

namespace {
// The start of a zstd frame, with a window of 2 to the power of `window`.
std::string frame_start(int window = 17) {
  return std::string("\x28\xb5\x2f\xfd\0", 5) + static_cast<char>((window - 10) << 3);
}

std::string stored_block(const std::string& contents) {
  return std::string{static_cast<char>(contents.size() << 3),
                     static_cast<char>(contents.size() >> 5), '\0'} +
         contents;
}

StreamBuilder packed(const std::string& frame) {
  StreamBuilder stream;
  return stream.raw(RecordType::compressed, 0, stream.fields().put_bytes(formats::as_bytes(frame)));
}

std::string damage_in(const Workspace& workspace, const std::string& stream) {
  const Outcome outcome =
      workspace.shell("pipex script -q 2>&1 >/dev/null | sed 's/.*standard input: //'", stream);
  BOOST_TEST(outcome.status == 3);
  return outcome.out;
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_record_may_straddle_compressed_records_of_either_kind) {
  const std::string records = StreamBuilder().sample({.period = 1}).sample({.period = 2}).records();
  StreamBuilder stream = packed(frame_start() + stored_block(records.substr(0, 50)));
  const std::string rest = stored_block(records.substr(50));
  stream.round().raw(
      RecordType::compressed2, 0,
      stream.fields().put(u64{rest.size()}).put_bytes(formats::as_bytes(rest)).pad_to(8));
  BOOST_TEST(run("pipex script -F period | xargs", stream.pipe()) == "1 2\n");
}

BOOST_AUTO_TEST_CASE(damage_in_a_compressed_record_has_both_offsets) {
  const std::string sample = StreamBuilder().sample({}).records();
  BOOST_TEST(
      damage_in(*this,
                packed(frame_start() + stored_block(sample + sample.substr(0, 20))).pipe()) ==
      "byte 160: in this compressed record, at decompressed byte 48: the input ends inside the "
      "record that starts here\n");
  BOOST_TEST(damage_in(*this, packed(frame_start() + stored_block(packed("").records())).pipe()) ==
             "byte 160: in this compressed record, at decompressed byte 0: a compressed record "
             "contains another compressed record\n");
  BOOST_TEST(damage_in(*this, packed("not a frame").pipe())
                 .starts_with("byte 160: a compressed record is damaged ("));
}

BOOST_AUTO_TEST_CASE(a_window_over_the_memory_limit_is_no_damage) {
  const Outcome outcome =
      shell("pipex report --memory-limit 32M", packed(frame_start(27) + stored_block("x")).pipe());
  BOOST_TEST(outcome.status == 2);
  BOOST_TEST(outcome.err ==
             "pipex: byte 160: the zstd window is too large for a --memory-limit of 32 MiB; 600M "
             "is enough for any window\n");
}

BOOST_AUTO_TEST_CASE(stray_text_and_impossible_sizes_are_told_apart) {
  StreamBuilder stream;
  BOOST_TEST(damage_in(*this, stream.pipe() + "xxxxxxxx") ==
             "byte 160: 0x78787878 is not a record type (did other output get into the stream?)\n");
  BOOST_TEST(damage_in(*this, stream.pipe() + std::string(8, '\0')) ==
             "byte 160: a record has the impossible size 0\n");
  stream.raw(RecordType::auxtrace, 0, stream.fields().put(u64{100}).put_zeros(32));
  BOOST_TEST(damage_in(*this, stream.pipe() + "short") ==
             "byte 160: the input ends 95 bytes short of this record's payload\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
