#include "pipeline/recorder/perf_map_copier.h"

#include <spawn.h>
#include <sys/wait.h>
#include <csignal>
#include <fstream>

#include "formats/jitdump.h"
#include "pipeline/binaries/jit_files.h"
#include "pipeline/io/file_state.h"
#include "test/support/recorded.h"

namespace pipex::test {

// A process whose perf map the test writes.
struct CopiedMap : Recorded {
  CopiedMap() = default;
  CopiedMap(const CopiedMap&) = delete;
  CopiedMap& operator=(const CopiedMap&) = delete;
  ~CopiedMap() {
    end_process();
    ::unlink(map.c_str());
    ::unlink(jitdump.c_str());
  }

  void end_process() {
    if (pid == 0) return;
    ::kill(pid, SIGKILL);
    ::waitpid(std::exchange(pid, 0), nullptr, 0);
  }
  void start(std::string name) {
    run("cp $(which sleep) " + name);
    std::string seconds = "30";
    const std::array<char*, 3> words{name.data(), seconds.data(), nullptr};
    BOOST_TEST_REQUIRE(::posix_spawn(&pid, name.c_str(), nullptr, nullptr, words.data(), environ) ==
                       0);
    run(fmt::format("until [ /proc/{}/exe -ef {} ]; do :; done", pid, name));
    map = pipeline::JitFiles::perf_map_path(pid);
    ::unlink(map.c_str());  // An earlier process with this PID may have left one.
    copier.note_process(pid, started_at = pipeline::monotonic_time());
  }
  void append(const std::string& text) {
    std::ofstream(map, std::ios::app) << text;
    copier.copy_new_lines();
  }
  std::vector<formats::JitdumpRecord> loads() const {
    const std::string file = pipeline::read_small_file(jitdump);
    std::vector<formats::JitdumpRecord> records;
    Bytes rest = formats::as_bytes(file);
    for (rest = rest.subspan(formats::JitdumpHeader::decode(rest).size); !rest.empty();
         rest = rest.subspan(records.back().size)) {
      records.push_back(formats::JitdumpRecord::decode_header(rest, false, 0));
      BOOST_TEST_REQUIRE(records.back().size <= rest.size());
      records.back().decode_body(rest, false, 0);
    }
    return records;
  }

  i32 pid = 0;
  u64 started_at = 0, announced_at = 0;
  std::string map, jitdump;
  pipeline::PerfMapCopier copier{[this](i32, const std::string& path, u64 time) {
                                   jitdump = path;
                                   announced_at = time;
                                 },
                                 true};
};

BOOST_FIXTURE_TEST_SUITE(perf_map_copier_test, CopiedMap)

BOOST_AUTO_TEST_CASE(a_whole_line_gets_the_time_of_the_look_before) {
  start("node");
  const u64 before = pipeline::monotonic_time();
  append("900 10 Builtin:Abort\n1000 40 JS:*old a.js:1\n1000 2");
  const u64 between = pipeline::monotonic_time();
  append("0 JS:*new\n");
  const auto records = loads();
  BOOST_TEST_REQUIRE(records.size() == 2U);
  BOOST_TEST(records[0].name == "JS:*old a.js:1");
  BOOST_TEST(records[0].time < before);
  BOOST_TEST((records[1].address == 0x1000 && records[1].code_size == 0x20));
  BOOST_TEST((before < records[1].time && records[1].time < between));
  BOOST_TEST(announced_at == started_at);
  BOOST_TEST(copier.is_following());
  BOOST_TEST(pipeline::file_state(jitdump).modified_at_ns ==
             pipeline::file_state(map).modified_at_ns);
}

BOOST_AUTO_TEST_CASE(a_process_is_followed_until_it_has_gone) {
  start("node");
  errno = ESRCH;
  append("1000 40 first\n");
  BOOST_TEST(copier.is_following());
  end_process();
  append("1000 40 last\n");
  BOOST_TEST(loads().size() == 2U);
  BOOST_TEST(!copier.is_following());
}

BOOST_AUTO_TEST_CASE(a_map_that_is_already_large_is_left_alone) {
  start("node");
  append(std::string(8 * kMiB + 1, '\n'));
  BOOST_TEST((jitdump.empty() && !copier.is_following()));
}

BOOST_AUTO_TEST_CASE(another_program_is_not_followed) {
  start("node_exporter");
  BOOST_TEST(!copier.is_following());
}

BOOST_AUTO_TEST_CASE(the_map_of_an_earlier_process_is_not_copied) {
  start("node");
  run("echo 1000 40 stale >" + map + "; touch -d yesterday " + map);
  copier.copy_new_lines();
  BOOST_TEST(jitdump.empty());
  BOOST_TEST(copier.is_following());
}

BOOST_AUTO_TEST_CASE(an_exec_ends_the_copying_and_keeps_the_copy) {
  start("node");
  append("1000 40 first\n");
  copier.note_process(pid, pipeline::monotonic_time());
  append("1000 40 second\n");
  BOOST_TEST(loads().size() == 1U);
}

BOOST_AUTO_TEST_CASE(functions_that_node_puts_at_one_address_keep_their_own_samples,
                     *needs_program("node")) {
  write("a.js", R"(for (let job = 0; job < 6; ++job) {
  const work = new Function(`return function job${job}(n) {
    let x = 0; for (let i = 0; i < n; ++i) x = (x * 31 + i) | 0; return x; }`)();
  for (const start = process.cpuUsage(); process.cpuUsage(start).user < 100000;) work(1e5);
  gc();
})");
  run(std::string(kRecord) + "-e cpu-clock node --expose-gc a.js");
  for (int job = 0; job < 6; ++job) {
    const auto milliseconds = weight_of(fmt::format("job{}", job));
    BOOST_TEST((milliseconds > 50 && milliseconds < 170), job << ": " << milliseconds);
  }
}

BOOST_AUTO_TEST_CASE(only_a_recording_leaves_a_jitdump, *needs_program("node")) {
  // Any other recording of the whole machine has a jitdump of this process too, so Node waits for
  // the one that its parent has open, and prints its path.
  write("a.js", R"(require('child_process').execSync(
  `until readlink /proc/${process.ppid}/fd/* | grep ^/tmp/jit-; do sleep 0.01; done`,
  {stdio: 'inherit'});)");
  const auto leaves_it = [this](const std::string& output) {
    std::string path = run(fmt::format("{}-o {} node a.js", kRecord, output));
    BOOST_TEST_REQUIRE(path.ends_with(".dump\n"));
    path.pop_back();
    return ::unlink(path.c_str()) == 0;
  };
  BOOST_TEST(leaves_it("a.data"));
  BOOST_TEST(!leaves_it("a.folded"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
