#include <fmt/core.h>

#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(stacks_test, Workspace)

namespace {
constexpr const char* kInlinedCode = R"(static volatile int sink;
static inline __attribute__((always_inline)) void inner(void) { __asm__ volatile(".globl spot; .hidden spot; spot: .fill 8,1,0x90"); }
static inline __attribute__((always_inline)) void outer(void) { inner(); sink++; }
void host(void) { outer(); sink++; }
)";
}  // namespace

#ifdef __x86_64__
BOOST_AUTO_TEST_CASE(every_form_of_debug_data_gives_the_same_inlines_and_lines) {
  const std::string zstd = "objcopy --compress-debug-sections=zstd ";
  const std::vector<std::pair<std::string, std::string>> forms{
      {"-gdwarf-4", "true"},
      {"-gdwarf-5 -gz", "true"},
      {"-g", zstd + "a.so"},
      {"-gdwarf-4 -gsplit-dwarf", "true"},
      {"-g -gsplit-dwarf", zstd + "a.so; " + zstd + "*.dwo"},
      {"-g",
       "objcopy --only-keep-debug a.so a.debug; strip a.so; objcopy --add-gnu-debuglink=a.debug "
       "a.so"},
      {"-g", "cp a.so b.so; dwz -m common a.so b.so"}};
  for (const auto& [flags, after] : forms) {
    const Binary a = compile("a.so", kInlinedCode, "gcc -x c -O2 -shared -fPIC " + flags);
    run(after);
    const std::string stream = StreamBuilder({.fields = formats::field::kCallchain})
                                   .map(a.code())
                                   .sample({.ip = a.at("spot")})
                                   .pipe();
    BOOST_TEST(run("pipex script -F ip,sym,srcline | sed 's/^\\t *[0-9a-f]* //' | xargs", stream) ==
                   "inner source:2 (inlined) outer source:3 (inlined) host source:4\n",
               fmt::format("{} {}", flags, after));
    BOOST_TEST(rows(stream, "-s sym,srcline") == "1 host source:2");
    BOOST_TEST(rows(stream, "-s sym,srcline --no-inline") == "1 host source:2");
    BOOST_TEST(stacks(stream, "--no-inline") == "1 host");
    if (!contains(flags, "split")) continue;
    const Outcome without = shell("rm *.dwo; pipex export --format folded", stream);
    BOOST_TEST(without.out == ":7;host 1\n");
    BOOST_TEST(contains(without.err, ".dwo is missing"));
  }
}
#endif

BOOST_AUTO_TEST_CASE(a_cut_line_of_a_perf_map_waits_for_its_rest) {
  run("mkdir -p root/tmp; printf '0x1000 40 JS:~first app.js\\n1040 0x40 sec' "
      ">root/tmp/perf-4000007.map");
  StreamBuilder stream;
  stream.map({4000007, 0x1000, 0x1000, 0, "//anon"})
      .sample({.pid = 4000007, .ip = 0x1004})
      .sample({.pid = 4000007, .ip = 0x1044})
      .round()
      .round();
  write("early", stream.pipe());
  write("late",
        StreamBuilder().sample({.pid = 4000007, .ip = 0x1044, .time = 2'000'000'000}).records());
  BOOST_TEST(run("touch out; { cat early; until grep -q unknown out; do sleep 0.05; done; echo ond "
                 ">>root/tmp/perf-4000007.map; cat late; } | pipex script --symfs root -F ip,sym "
                 ">out; xargs <out") == "1004 JS:~first app.js 1044 [unknown] 1044 second\n");
}

BOOST_AUTO_TEST_CASE(jitdump_code_is_named_as_of_each_samples_time) {
  formats::FieldWriter dump;
  dump.put(0x4a695444).put(1).put(40).put_zeros(28);
  for (const auto& [second, name] : {std::pair(u64{2}, "old"), {4, "new"}}) {
    dump.put(0)
        .put(64)
        .put(second * 1'000'000'000)
        .put(7)
        .put(7)
        .put(u64{0x1000})
        .put(u64{0x1000})
        .put(u64{64})
        .put(second)
        .put_name(name);
  }
  write("jit-7.dump", std::string(formats::as_text(dump.bytes())));
  StreamBuilder stream({.flags = 1U << 25});
  stream.map({7, kBase, 4096, 0, path("jit-7.dump")}).map({7, 0x1000, 4096, 0, "//anon"});
  for (const u64 second : {3, 5, 6}) stream.sample({.ip = 0x1004, .time = second * 1'000'000'000});
  BOOST_TEST(rows(run("pipex inject -B", stream.pipe())) == "2 new; 1 old");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
