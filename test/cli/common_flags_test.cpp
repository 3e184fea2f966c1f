#include <fmt/core.h>

#include <array>
#include <regex>

#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(common_flags_test, Example)

namespace {
// A command, reading the file "in".
struct CommandUnderTest {
  const char* line;
  // Turns its output into text in which the names of the sampled functions are words.
  const char* to_names;
};

constexpr std::array<CommandUnderTest, 9> kCommandsUnderTest{{
    {"report -i in --no-children -g none", "cat"},
    {"script -i in -G -F ip,sym", "cat"},
    {"export -i in --format folded", "sed 's/.*;//'"},
    {"diff in in", "cat"},
    {"annotate -i in --no-asm", "grep 'of all samples' || true"},
    {"filter -i in", "pipex script -G -F ip,sym"},
    {"inject -i in", "pipex script -G -F ip,sym"},
    {"buildid-list -i in", "cat"},
    {"top -i in", "cat"},
}};
constexpr auto kNamingCommands = std::span(kCommandsUnderTest).first(5);
constexpr auto kSelectingCommands = std::span(kCommandsUnderTest).first(6);
constexpr auto kTop = kCommandsUnderTest.back();
constexpr auto kGatedCommands = std::span(kCommandsUnderTest).first(7);

Outcome outcome_of(const Example& example, const CommandUnderTest& command,
                   std::string_view flags) {
  return example.shell(fmt::format("pipex {} {}", command.line, flags));
}

// Which functions a command shows, sorted and joined with blanks.
std::string leaves_of(const Example& example, const CommandUnderTest& command,
                      std::string_view flags) {
  const std::string text =
      example.run(fmt::format("pipex {} {} | {}", command.line, flags, command.to_names));
  std::string names;
  for (const char* name :
       {Example::kPaint, "alloc", "draw", "main", "parse", "release", "schedule", "ui::paint"}) {
    if (contains(text, name)) names += fmt::format("{} ", name);
  }
  return squeezed(names);
}

// The one sample of "in" is in `name`, which can be known only with `flags`.
void expect_name_only_with(const Example& example, const std::string& flags,
                           const std::string& name) {
  for (const auto& command : kGatedCommands) {
    BOOST_TEST_CONTEXT(command.line << ' ' << flags) {
      BOOST_TEST(outcome_of(example, command, "--max-unknown 0").status == 1);
      BOOST_TEST(outcome_of(example, command, "--max-unknown 0 " + flags).status == 0);
    }
  }
  for (const auto& command : kNamingCommands) {
    BOOST_TEST_CONTEXT(command.line) { BOOST_TEST(leaves_of(example, command, flags) == name); }
  }
  BOOST_TEST(leaves_of(example, kTop, flags) == name);
}
}  // namespace

BOOST_AUTO_TEST_CASE(each_selection_keeps_its_samples) {
  StreamBuilder stream = started({.fields = field::kCpu});
  stream.fork(7, 7, 8).fork(20, 7).comm(20, "child");
  stream.sample({.ip = at("main"), .time = 2'000'000'000, .cpu = 0})
      .sample({.tid = 8, .ip = at("parse"), .time = 3'000'000'000, .cpu = 1})
      .sample({.tid = 8, .ip = at("alloc"), .time = 4'000'000'000, .cpu = 2})
      .sample({.pid = 20, .ip = at("draw"), .time = 5'000'000'000, .cpu = 1});
  write("in", stream.pipe());
  for (const auto& command : kSelectingCommands) {
    for (const auto& [flags, expected] :
         {std::pair("", "alloc draw main parse"),
          {"--pid 7", "alloc main parse"},
          {"--tid 7,20", "draw main"},
          {"--comms child", "draw"},
          {"--dsos libc.so", "alloc"},
          {"--symbols main,alloc", "alloc main"},
          {"--cpu 1", "draw parse"},
          {"--time 3,4", "alloc parse"},
          {"-c app -d $PWD/app -C 1-2 -S parse,alloc,draw", "parse"}}) {
      BOOST_TEST_CONTEXT(command.line << ' ' << flags) {
        BOOST_TEST(leaves_of(*this, command, flags) == expected);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_selection_that_cannot_match_is_not_silent) {
  write("in", profile());
  for (const auto& command : kSelectingCommands) {
    BOOST_TEST_CONTEXT(command.line) {
      const Outcome none = outcome_of(*this, command, "--comms typo");
      BOOST_TEST(none.status == 0);
      BOOST_TEST(none.err.starts_with("pipex: warning: the selection matches no samples\n"));
      const Outcome no_cpus = outcome_of(*this, command, "--cpu 0");
      BOOST_TEST(no_cpus.status == 2);
      BOOST_TEST(
          no_cpus.err ==
          "pipex: --cpu needs samples that name their CPU; record with --sample-cpu or -a\n");
    }
  }
}

BOOST_AUTO_TEST_CASE(symfs_is_the_root_of_binaries) {
  write("in", started().sample(in("parse")).pipe());
  run("mkdir -p root/$PWD; mv app root/$PWD");
  expect_name_only_with(*this, "--symfs root", "parse");
}

BOOST_AUTO_TEST_CASE(buildid_dir_has_binaries_by_their_ids) {
  auto map = app.code();
  map.build_id = app.build_id;
  write("in", started().map(map).sample(in("parse")).pipe());
  run(fmt::format("d=cache/.build-id/aa/{}; mkdir -p $d; mv app $d/elf", std::string(38, 'a')));
  expect_name_only_with(*this, "--buildid-dir cache", "parse");
  // As perf takes it, and then by default.
  for (const char* start : {"pipex --buildid-dir cache", "pipex --buildid-dir=cache",
                            "PERF_BUILDID_DIR=cache pipex", "mv cache .debug; pipex"})
    BOOST_TEST(run(fmt::format("{} export -i in --format folded", start)) == "app;parse 1\n");
}

BOOST_AUTO_TEST_CASE(kallsyms_and_vmlinux_name_the_kernel) {
  write("in", kernel_profile().pipe());
  expect_name_only_with(*this, "--kallsyms kallsyms", "schedule");
  compile("image", ".globl _text, schedule\n_text: .fill 256\nschedule: .fill 256\n",
          "gcc -x assembler -static -nostdlib -Wl,-Ttext=0xffffffff81000000,-e,_text");
  expect_name_only_with(*this, "-k image", "schedule");
}

BOOST_AUTO_TEST_CASE(guestkallsyms_and_guestmount_name_a_guests_kernel) {
  StreamBuilder stream = started({});
  stream.side(RecordType::mmap, static_cast<u16>(CpuMode::guest_kernel),
              stream.fields()
                  .put(7)
                  .put(0)
                  .put(kKernelText)
                  .put(u64{0x1000})
                  .put(kKernelText)
                  .put_name("[guest.kernel.kallsyms]_text"));
  write("in", stream.sample({.ip = kKernelText + 0x104, .mode = CpuMode::guest_kernel}).pipe());
  run("mkdir -p guests/7/proc");
  write("guests/7/proc/kallsyms", "ffffffff81000000 T _text\nffffffff81000100 T schedule\n");
  expect_name_only_with(*this, "--guestkallsyms guests/7/proc/kallsyms", "schedule");
  expect_name_only_with(*this, "--guestmount guests", "schedule");
}

BOOST_AUTO_TEST_CASE(names_are_demangled_unless_that_is_turned_off) {
  write("in", started().sample(in(kPaint)).pipe());
  std::vector commands(kNamingCommands.begin(), kNamingCommands.end());
  commands.push_back(kTop);
  for (const auto& command : commands) {
    BOOST_TEST_CONTEXT(command.line) {
      BOOST_TEST(leaves_of(*this, command, "") == "ui::paint");
      BOOST_TEST(leaves_of(*this, command, "--no-demangle") == kPaint);
      BOOST_TEST(leaves_of(*this, command, "--no-demangle --demangle") == "ui::paint");
    }
  }
}

BOOST_AUTO_TEST_CASE(inlined_functions_are_in_stacks_unless_that_is_turned_off) {
  write("in", inlined_profile());
  for (const char* line : {"report -i in", "script -i in", "export -i in --format folded",
                           "diff in in --children", "top -i in --children"}) {
    BOOST_TEST_CONTEXT(line) {
      const std::string without = run(fmt::format("pipex {} --no-inline", line));
      BOOST_TEST((contains(without, "host") && !contains(without, "inner") &&
                  !contains(without, "outer")));
      const std::string with = run(fmt::format("pipex {} --no-inline --inline", line));
      BOOST_TEST((contains(with, "host") && contains(with, "inner") && contains(with, "outer")));
    }
  }
}

BOOST_AUTO_TEST_CASE(each_gate_passes_at_its_bound_and_fails_past_it) {
  // Of ten samples two were lost, and of the other eight one has no name.
  StreamBuilder stream = started();
  for (int i = 0; i < 7; ++i) stream.sample(in("main"));
  stream.sample({.ip = 0x1234}).side(RecordType::lost, 0, stream.fields().put(u64{1}).put(u64{2}));
  write("in", stream.pipe());
  for (const auto& command : kGatedCommands) {
    const Outcome passed =
        outcome_of(*this, command, "--max-lost 20 --max-unknown 12.5 --min-samples 8");
    BOOST_TEST(passed.status == 0, command.line);
    for (const auto& [flags, reason] : {std::pair("--max-lost 19.9", "20.00% of samples were lost"),
                                        {"--max-unknown 12.4", "12.50% of samples have no name"},
                                        {"--min-samples 9", "only 8 samples"}}) {
      BOOST_TEST_CONTEXT(command.line << ' ' << flags) {
        const Outcome failed = outcome_of(*this, command, flags);
        BOOST_TEST(failed.status == 1);
        BOOST_TEST(
            failed.err.ends_with(fmt::format("pipex: gate failed: in: {} ({})\n", reason, flags)));
        // The result is whole, and only a comparison also gives the verdict.
        const auto without_verdict = [](const Outcome& outcome) {
          return std::regex_replace(outcome.out, std::regex("# (Failed|No function grew).*\n"), "");
        };
        BOOST_TEST((!passed.out.empty() && without_verdict(failed) == without_verdict(passed)));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(verbose_ends_with_a_summary_that_has_the_memory_limit) {
  write("in", started().sample(in("main")).sample(in("draw")).round().pipe());
  for (const auto& command : kCommandsUnderTest) {
    BOOST_TEST_CONTEXT(command.line) {
      BOOST_TEST(outcome_of(*this, command, "-q").err == "");
      const Outcome outcome = outcome_of(*this, command, "-q --verbose --memory-limit 777M");
      BOOST_TEST(outcome.status == 0);
      BOOST_TEST(outcome.err.starts_with(
          "pipex: 8 events (2 samples, 0 late) in 1 round\npipex: peak memory "));
      BOOST_TEST(contains(outcome.err, " of 777 MiB"));
    }
  }
}

BOOST_AUTO_TEST_CASE(verbose_tells_the_cpu_time_that_workers_cannot_share) {
  StreamBuilder stream = started();
  for (u64 i = 0; i < 20'000; ++i) stream.sample({.ip = i, .callers = {i, i, i}});
  const std::string said = shell("pipex export -v --format folded --jobs 2", stream.pipe()).err;
  std::smatch seconds;
  BOOST_REQUIRE(std::regex_search(
      said, seconds,
      std::regex(
          R"(CPU time (\S+) s: main thread (\S+) s, (symbolizer|sample aggregator|stack inserter) (\S+) s )")));
  BOOST_TEST(std::stod(seconds[2]) < std::stod(seconds[1]));
  BOOST_TEST(std::stod(seconds[4]) < std::stod(seconds[1]));
}

BOOST_AUTO_TEST_CASE(jobs_change_no_output_and_must_be_a_sensible_number) {
  write("in", run("pipex inject -B -z", profile()));
  for (const auto& command : kCommandsUnderTest) {
    BOOST_TEST_CONTEXT(command.line) {
      const Outcome alone = outcome_of(*this, command, "--jobs 1");
      BOOST_TEST((alone.status == 0 && !alone.out.empty()));
      BOOST_TEST(outcome_of(*this, command, "--jobs=3").out == alone.out);
    }
  }
  BOOST_TEST(refusal("pipex report -i in --jobs 0") == "--jobs: 0 is not from 1 to 256");
  BOOST_TEST(refusal("pipex report -i in --jobs 257") == "--jobs: 257 is not from 1 to 256");
  BOOST_TEST(refusal("pipex report -i in --jobs all") == "--jobs: 'all' is not a whole number");
}

BOOST_AUTO_TEST_CASE(quiet_hides_warnings_and_not_lost_samples) {
  StreamBuilder stream;
  write("in", stream.side(RecordType::lost, 0, stream.fields().put(u64{1}).put(u64{3})).pipe());
  for (const auto& command : kCommandsUnderTest) {
    BOOST_TEST_CONTEXT(command.line) {
      BOOST_TEST(
          contains(outcome_of(*this, command, "").err, "pipex: warning: in has no samples\n"));
      const Outcome quiet = outcome_of(*this, command, "--quiet");
      BOOST_TEST(quiet.status == 0);
      BOOST_TEST(!contains(quiet.err, "warning"));
      BOOST_TEST(quiet.err.starts_with("pipex: 3 samples lost while recording (100.00%)"));
    }
  }
}

BOOST_AUTO_TEST_CASE(perfs_flags_that_cannot_matter_change_nothing) {
  write("in", profile());
  for (const auto& command : kCommandsUnderTest) {
    BOOST_TEST_CONTEXT(command.line) {
      const Outcome plain = outcome_of(*this, command, "");
      const Outcome flagged = outcome_of(*this, command, "-f --force --no-itrace");
      BOOST_TEST(flagged.status == 0);
      BOOST_TEST((!flagged.out.empty() && flagged.out == plain.out && flagged.err == plain.err));
    }
  }
}

BOOST_AUTO_TEST_CASE(the_input_is_the_named_one_or_else_a_pipe_or_else_perf_data) {
  const auto naming = [](const std::string& name) {
    return StreamBuilder()
        .comm(7, name)
        .map({7, 0x1000, 0x1000, 0, "/no/" + name})
        .sample({.ip = 0x1004});
  };
  write("named", naming("first").file());
  write("perf.data", naming("third").file());
  for (const char* command :
       {"report", "script", "export --format folded", "filter", "inject", "buildid-list"}) {
    for (const auto& [words, name] : {std::pair("--input named", "first"),
                                      {"-i -", "second"},
                                      {"", "second"},
                                      {"</dev/null", "third"}}) {
      BOOST_TEST(
          contains(run(fmt::format("pipex {} {}", command, words), naming("second").pipe()), name),
          fmt::format("{} {}", command, words));
    }
  }
  BOOST_TEST(refusal("pipex report -i missing") ==
             "cannot open missing: No such file or directory");
}

BOOST_AUTO_TEST_CASE(a_recording_is_written_as_a_file_or_a_pipe_and_may_be_compressed) {
  write("in", profile());
  for (const char* command : {"inject", "filter"}) {
    BOOST_TEST_CONTEXT(command) {
      // The magic is followed by the size of the header, which tells the formats apart.
      BOOST_TEST(squeezed(run(fmt::format("pipex {0} -i in >piped; pipex {0} -i in --output filed; "
                                          "od -An -j8 -N8 -tu8 piped; od -An -j8 -N8 -tu8 filed",
                                          command))) == "16; 104");
      for (const auto& [flag, level] :
           {std::pair("-z", 1), {"-z7", 7}, {"--compression-level=9", 9}}) {
        BOOST_TEST(contains(run(fmt::format(
                                "pipex {} -i in {} -o small; pipex report -i small --header-only",
                                command, flag)),
                            fmt::format("# compressed : Zstd, level = {},", level)),
                   flag);
      }
      // Ten samples each hold this address, unless they are compressed.
      const u64 address = at("main");
      const std::string_view bytes = formats::as_text(std::as_bytes(std::span(&address, 1)));
      BOOST_TEST(occurrences(read("filed"), bytes) == 10);
      BOOST_TEST(occurrences(read("small"), bytes) <= 1);
      for (const char* name : {"piped", "filed", "small"})
        BOOST_TEST(rows(read(name)) == "5 alloc; 3 draw; 2 parse");
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
