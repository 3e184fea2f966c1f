#include "formats/pprof_reader.h"
#include "formats/pprof_writer.h"
#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(profile_file_test, Example)

namespace {
// A file as another tool would write it: one sample in `leaf` under `root`, with a value of each
// type.
std::string foreign_pprof(const std::vector<std::pair<const char*, const char*>>& types,
                          const std::vector<u64>& values, u64 last_location = 2, u64 period = 0,
                          std::pair<const char*, const char*> period_type = {"space", "bytes"}) {
  std::string file;
  formats::PprofWriter writer([&file](Bytes bytes) { file += formats::as_text(bytes); });
  writer.add_text("");
  for (const auto& [type, unit] : types)
    writer.add_sample_type({writer.add_text(type), writer.add_text(unit)});
  writer.add_sample(std::array<u64, 2>{1, last_location}, values, {});
  for (u64 id = 1; const char* name : {"_ZN2ui4leafEv", "root"}) {
    writer.add_location(id, 0, 0x100 * id, std::array{formats::PprofWriter::Line{id, 1}});
    writer.add_function(id++, writer.add_text(name), 0);
  }
  writer.finish({writer.add_text(period_type.first), writer.add_text(period_type.second)}, period,
                0, 0);
  return file;
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_pprof_export_reports_as_its_recording_does) {
  for (const std::string& stream : {profile(), inlined_profile()}) {
    write("recording", stream);
    run("pipex export -i recording -o packed.pb.gz; zcat packed.pb.gz >bare");
    for (const std::string flags : {"-n", "--no-children -s pid,dso,srcline",
                                    "--no-inline --max-stack 2", "-S parse,host", "--pid 7"}) {
      const std::string wanted = run("pipex report -i recording " + flags);
      BOOST_TEST_INFO_SCOPE(flags);
      BOOST_TEST(run("pipex report packed.pb.gz " + flags) == wanted);
      BOOST_TEST(run("cat bare | pipex report " + flags) == wanted);
    }
  }
}

BOOST_AUTO_TEST_CASE(each_sample_type_is_an_event_with_its_unit) {
  write("heap",
        foreign_pprof(
            {{"alloc_objects", "count"}, {"alloc_space", "bytes"}, {"delay", "milliseconds"}},
            {3, 2048, 5}));
  BOOST_TEST(run("pipex export heap --format folded -e alloc_objects") == "root;_ZN2ui4leafEv 3\n");
  BOOST_TEST(run("pipex export heap --format folded -e delay") == "root;_ZN2ui4leafEv 5000000\n");
  BOOST_TEST(run("pipex diff heap heap -e alloc_space").starts_with("# Total: 2.00 KiB before"));
}

BOOST_AUTO_TEST_CASE(the_samples_of_a_mutex_profile_are_its_sampled_contentions) {
  write("mutex", foreign_pprof({{"contentions", "count"}, {"delay", "milliseconds"}}, {200, 7}, 2,
                               5, {"contentions", "count"}));
  const std::string columns = "--no-children -g none -F sample,period mutex -e ";
  BOOST_TEST(table(columns + "delay", "") == "40 7000000");
  BOOST_TEST(table(columns + "contentions", "") == "40 200");
}

BOOST_AUTO_TEST_CASE(a_folded_file_that_ends_inside_a_stack_is_damaged) {
  const Outcome outcome = shell("pipex export --format folded", "main;work 300\nmain;wo");
  BOOST_TEST(outcome.status == 3);
  BOOST_TEST(outcome.out == "main;work 300\n");
  BOOST_TEST(contains(outcome.err, "byte 21"), outcome.err);
  BOOST_TEST(contains(outcome.err, "the file ends inside line 2, before its weight"), outcome.err);
  BOOST_TEST(shell("pipex export --format folded", "main;wo").status == 2);
}

BOOST_AUTO_TEST_CASE(a_base_with_nothing_in_use_does_not_turn_the_gate_to_another_sample_type) {
  const std::vector<std::pair<const char*, const char*>> types{{"alloc_objects", "count"},
                                                               {"inuse_space", "bytes"}};
  write("base", foreign_pprof(types, {900, 0}));
  write("leak", foreign_pprof(types, {900, 1 << 30}));
  const Outcome outcome = shell("pipex diff -q base leak --fail-total-above 5");
  BOOST_TEST(outcome.status == 2);
  BOOST_TEST(contains(outcome.err, "cannot judge: base has no samples."), outcome.err);
}

BOOST_AUTO_TEST_CASE(a_pprof_file_that_cannot_be_right_is_refused) {
  write("negative", foreign_pprof({{"cpu", "nanoseconds"}}, {~u64{0}}));
  BOOST_TEST(contains(refusal("pipex report negative"), "negative: it has negative values"));
  const std::string whole = foreign_pprof({{"cpu", "nanoseconds"}}, {1});
  for (const std::string& damaged :
       {foreign_pprof({{"cpu", "nanoseconds"}}, {1}, 9),
        foreign_pprof({{"cpu", "nanoseconds"}}, {1, 2}), whole.substr(0, whole.size() - 9)}) {
    const Outcome outcome = shell("pipex report", damaged);
    BOOST_TEST(outcome.status == 3);
    BOOST_TEST(outcome.out == "");
    BOOST_TEST(outcome.err.starts_with("pipex: damaged input: standard input"), outcome.err);
  }
  BOOST_TEST(refusal("gzip | pipex report", profile()) ==
             "standard input: it is a compressed recording; pipe it through zcat");
}

BOOST_AUTO_TEST_CASE(fractions_survive_folded_and_pprof_files) {
  write("a", "main;parse 2\nmain;draw 0.125\nmain;parse 0.5\n");
  const std::string wanted = "main;draw 0.125\nmain;parse 2.5\n";
  BOOST_TEST(run("gzip <a | pipex export --format folded") == wanted);
  BOOST_TEST(run("pipex export a --format pprof | pipex export --format folded") == wanted);
}

BOOST_AUTO_TEST_CASE(the_root_of_a_folded_stack_is_a_function_and_may_serve_as_the_command) {
  BOOST_TEST(table("--no-children -g none -s comm,sym", "app;parse_[k] 3\nmain;draw 1\n") ==
             "75.00% app [k] parse; 25.00% [unknown] [.] draw");
  const std::string handled = "handle;parse 6\nhandle 3\nmain 1\n";
  BOOST_TEST(
      table("-g none -s comm,sym", handled).starts_with("90.00% 30.00% handle [.] handle; "));
  BOOST_TEST(run("pipex export --format folded --focus hand", handled) ==
             "handle 3\nhandle;parse 6\n");
}

BOOST_AUTO_TEST_CASE(only_a_file_with_no_names_at_all_is_said_to_have_none) {
  BOOST_TEST(contains(shell("pipex report", "[gzip] 1\n").err, "has no function names"));
  BOOST_TEST(shell("pipex report --focus '[gzip]'", "[gzip] 1\nmain 1\n").err == "");
}

BOOST_AUTO_TEST_CASE(a_weight_with_no_stack_counts_and_two_columns_are_refused) {
  BOOST_TEST(run("pipex export --format folded", "a;b 3\n 10\n") == "[unknown] 10\na;b 3\n");
  BOOST_TEST(contains(refusal("pipex report", "1\n2\n"), "numbers with no stacks"));
  BOOST_TEST(contains(refusal("pipex report", "a;b 1 2\nc 3 4\n"), "two-column file"));
}

BOOST_AUTO_TEST_CASE(a_pprof_file_says_which_frames_to_drop) {
  run("pipex export --format pprof | zcat >whole",
      "hook;main;hook(int);unwind 3\nmain;hook_kept;leaf 1\n");
  // Its texts end with these two, whose numbers go into drop_frames and keep_frames.
  const std::string whole = read("whole");
  formats::MemoryImage image(
      Buffer(formats::as_bytes(whole).begin(), formats::as_bytes(whole).end()));
  const auto count = static_cast<char>(formats::PprofReader(image, 1000).text_count());
  const std::string filter = std::string("\x32\x06hook.*\x32\x06.*kept\x38") + count + '\x40' +
                             static_cast<char>(count + 1);
  BOOST_TEST(run("pipex export --format folded", whole + filter) ==
             "hook;main 3\nmain;hook_kept;leaf 1\n");
}

BOOST_AUTO_TEST_CASE(what_is_ambiguous_in_a_folded_file_is_said) {
  for (const auto& [text, doubt] : {std::pair("a 1\n#b;c 2\n", "line 2 is read as a stack"),
                                    {"# only this\n", "has no stacks"}})
    BOOST_TEST(contains(shell("pipex export --format folded", text).err, doubt), text);
  BOOST_TEST(shell("pipex export --format folded", "# rate: 100\nsha 256 1\nb 2\n").err == "");
}

BOOST_AUTO_TEST_CASE(a_large_file_is_pruned_to_the_limit_with_its_total) {
  run(R"(seq 200000 | awk '{ print "a" $1 % 97 ";b" $1 % 89 ";c" $1 % 83 ";d" $1 % 7, 1 }' >paths)");
  const Outcome outcome = shell("pipex report paths -g none --memory-limit 32M");
  BOOST_TEST(contains(outcome.out, "Event count (approx.): 200000\n"));
  BOOST_TEST(contains(outcome.err, "[pruned]"));
}

BOOST_AUTO_TEST_CASE(a_heap_profile_has_a_sample_for_each_period_of_bytes) {
  write("heap", foreign_pprof({{"alloc_objects", "count"}, {"alloc_space", "bytes"}}, {900, 3100},
                              2, 1024));
  for (const std::string event : {"alloc_objects", "alloc_space"})
    BOOST_TEST(run("pipex diff heap heap --format json -e " + event +
                   " | jq .total.before.samples") == "3\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
