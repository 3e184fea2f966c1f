#include <fcntl.h>

#include "formats/perf/file_header.h"
#include "formats/unique_fd.h"
#include "test/support/checks.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(writer_test, Workspace)

namespace {
StreamBuilder many_samples(bool foreign = false) {
  StreamBuilder stream({.foreign = foreign});
  stream.comm(7, "app").map({7, 0x1000, 0x1000, 0, "/gone"});
  for (u64 i = 0; i < 8000; ++i) stream.sample({.ip = 0x1000 + i % 64});
  return stream.round().exit(7);
}

formats::FileHeader header_of(const std::string& file) {
  return formats::FileHeader::decode(formats::as_bytes(file), {false, 104});
}
}  // namespace

BOOST_AUTO_TEST_CASE(records_pass_unchanged_but_for_their_byte_order) {
  const StreamBuilder native = many_samples();
  for (const bool foreign : {false, true}) {
    BOOST_TEST((run("pipex inject", many_samples(foreign).pipe()) == native.pipe()));
    const std::string file = run("pipex inject -o file; cat file", many_samples(foreign).pipe());
    BOOST_TEST(
        (file.substr(header_of(file).data.offset, header_of(file).data.size) == native.records()));
  }
}

BOOST_AUTO_TEST_CASE(compression_shrinks_the_stream_states_its_level_and_loses_nothing) {
  const StreamBuilder stream = many_samples();
  for (const auto& [level, line] :
       {std::pair<std::string, std::string>("1", "pipex inject -z >packed"),
        {"9", "pipex inject -z9 -o packed"}}) {
    run(line, stream.pipe());
    BOOST_TEST(read("packed").size() < stream.pipe().size() / 4);
    BOOST_TEST(contains(run("pipex report --header-only -i packed"),
                        "# compressed : Zstd, level = " + level + ','));
    BOOST_TEST(run("pipex inject -i packed").ends_with(stream.records()));
    BOOST_TEST(!contains(run("pipex inject -i packed | pipex report --header-only"), "compressed"));
  }
}

BOOST_AUTO_TEST_CASE(a_file_gains_the_span_of_its_samples_and_a_table_of_build_ids) {
  StreamBuilder stream;
  stream.sample({.time = 3'000'000'000})
      .sample({.time = 1'500'000'000})
      .build_id("0123456789abcdefghij", "/gone");
  const std::string header =
      run("pipex inject -o file; pipex report --header-only -i file", stream.pipe());
  BOOST_TEST(
      contains(header, "# time of first sample : 1.500000\n# time of last sample : 3.000000\n"));
  BOOST_TEST(contains(header, "# data size      : 96\n"));
  BOOST_TEST(run("pipex buildid-list -i file") ==
             "303132333435363738396162636465666768696a /gone\n");
}

BOOST_AUTO_TEST_CASE(a_truncated_copy_of_a_file_gives_the_samples_that_are_left) {
  const std::string file = run("pipex inject -o file; cat file", many_samples().pipe());
  write("cut", file.substr(0, header_of(file).data.offset + header_of(file).data.size - 1));
  const Outcome outcome = shell("pipex script -i cut -F comm | grep -cw app");
  BOOST_TEST(outcome.status == 3);
  BOOST_TEST(outcome.out == "8000\n");
}

BOOST_AUTO_TEST_CASE(a_file_has_the_events_whose_attrs_come_late) {
  StreamBuilder two_events;
  two_events.event("faults", 2).sample({.id = 2});
  const std::string late = two_events.pipe().substr(StreamBuilder().pipe().size());
  const auto inject = [&](const std::string& early) {
    write("late", late);
    return run("{ cat; sleep 0.1; cat late; } | pipex inject -o file; pipex evlist -i file", early);
  };
  BOOST_TEST(inject(many_samples().round().pipe()) == "cpu-clock:HG\nfaults\n");
  // If no record has come before them, they are at the start too.
  BOOST_TEST(inject(StreamBuilder().pipe()) == "cpu-clock:HG\nfaults\n");
  BOOST_TEST(header_of(read("file")).attrs.offset < header_of(read("file")).data.offset);
}

BOOST_AUTO_TEST_CASE(a_file_with_no_records_does_not_seem_unfinished) {
  BOOST_TEST(shell("pipex inject -o file; pipex report -i file", StreamBuilder().pipe()).status ==
             0);
  BOOST_TEST(header_of(read("file")).data.size == 8U);
}

BOOST_AUTO_TEST_CASE(nothing_is_written_for_what_is_not_perf_data) {
  const Outcome outcome = shell("pipex inject", "this is not a recording");
  BOOST_TEST(outcome.status == 2);
  BOOST_TEST(outcome.out.empty());
}

BOOST_AUTO_TEST_CASE(perf_data_is_not_written_to_a_terminal) {
  const formats::UniqueFd terminal(::posix_openpt(O_RDWR | O_NOCTTY));
  BOOST_REQUIRE(::unlockpt(terminal.get()) == 0);
  const Outcome outcome =
      shell(std::string("pipex inject >") + ::ptsname(terminal.get()), StreamBuilder().pipe());
  BOOST_TEST(outcome.status == 2);
  BOOST_TEST(contains(outcome.err, "perf data is not written to a terminal"));
}

BOOST_AUTO_TEST_CASE(a_round_goes_out_before_the_stream_ends) {
  const std::string stream = StreamBuilder().sample({}).round().pipe();
  BOOST_TEST(run(": >out; { cat; until (($(wc -c <out) == 216)); do sleep 0.02; done; cp out seen; "
                 "} | pipex inject >out; cat seen",
                 stream) == stream);
}

BOOST_AUTO_TEST_CASE(features_survive_both_conversions) {
  StreamBuilder stream;
  stream.feature(formats::feature::kHostname, "builder.invalid")
      .feature(40, "from a newer perf")
      .sample({});
  const std::string header =
      run("pipex inject -o file; pipex report --header-only -i file; pipex inject -i file | pipex "
          "report --header-only",
          stream.pipe());
  BOOST_TEST(occurrences(header, "# hostname : builder.invalid\n") == 2U);
  BOOST_TEST(contains(header, "# feature 40 (unknown) : 68 bytes\n"));
}

BOOST_AUTO_TEST_CASE(a_failed_write_harms_no_file) {
  write("target", "precious");
  // The limit would also cut the counters of a coverage build, so they go elsewhere.
  BOOST_TEST(
      shell("ulimit -f 16; LLVM_PROFILE_FILE=counts pipex inject -o target", many_samples().pipe())
          .status == 2);
  BOOST_TEST(read("target") == "precious");
  BOOST_TEST(shell("pipex report >/dev/full", many_samples().pipe()).status == 2);
}

BOOST_AUTO_TEST_CASE(trace_payloads_pass_whole_also_when_compressing) {
  const std::string payload(300'000, '\x09');
  StreamBuilder stream;
  stream.sample({}).raw(RecordType::auxtrace, 0,
                        stream.fields().put(u64{payload.size()}).put_zeros(32));
  const Outcome outcome =
      shell("pipex inject -B -z -o file; pipex inject -i file", stream.pipe() + payload);
  BOOST_TEST(contains(outcome.out, payload));
  BOOST_TEST(contains(outcome.err, "does not decode AUX"));
  BOOST_TEST(shell("pipex inject -o file", stream.pipe() + "short").status == 3);
  BOOST_TEST(rows(read("file"), "-s comm") == "1 :7");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
