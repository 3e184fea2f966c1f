#include <fmt/core.h>
#include <unistd.h>

#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(stacks_test, Workspace)

namespace {
namespace sampled_field = formats::field;
constexpr u64 kStackTop = 0x7ffc0000;
constexpr u64 kDumps =
    sampled_field::kCallchain | sampled_field::kRegsUser | sampled_field::kStackUser;

// Samples carry BP, SP and IP.
StreamBuilder amd64_stream() {
  return StreamBuilder({.fields = kDumps, .user_registers = 0x1c0})
      .feature(formats::feature::kArch, "x86_64");
}

constexpr const char* kAmd64Code = R"(
.macro function name
.globl \name; .type \name,@function; \name: .cfi_startproc
.endm
function leaf; call other@PLT; ret; .cfi_endproc
function middle; sub $8,%rsp; .cfi_def_cfa_offset 16; call leaf; .cfi_endproc
function interrupted; .fill 8,1,0x90; .cfi_endproc
.cfi_startproc simple; .cfi_signal_frame; .cfi_def_cfa %rsp,16; .cfi_offset %rip,-8; nop
.globl trampoline; trampoline: .fill 8,1,0x90; .cfi_endproc
.globl no_tables; no_tables: .fill 8,1,0x90
function root; .cfi_undefined %rip; .fill 8,1,0x90; .cfi_endproc
)";

constexpr const char* kInlinedCode = R"(static volatile int sink;
static inline __attribute__((always_inline)) void inner(void) { __asm__ volatile(".globl spot; .hidden spot; spot: .fill 8,1,0x90"); }
static inline __attribute__((always_inline)) void outer(void) { inner(); sink++; }
void host(void) { outer(); sink++; }
)";
}  // namespace

#ifdef __x86_64__
BOOST_AUTO_TEST_CASE(unwinding_crosses_every_kind_of_frame) {
  const Binary a = compile("a.so", kAmd64Code, "gcc -x assembler -shared -nostdlib");
  const u64 stub =
      kBase + std::stoull(run("objdump -d a.so | awk '/<other@plt>:/ {print $1}'"), nullptr, 16);
  const auto stack_of = [&](u64 ip, const std::vector<u64>& stack) {
    const std::string stream =
        amd64_stream()
            .map(a.code())
            .sample({.ip = ip, .registers = {kStackTop + 8, kStackTop, ip}, .stack = stack})
            .pipe();
    BOOST_TEST(stacks(run("pipex inject -B --unwind", stream)) == stacks(stream));
    return stacks(stream);
  };
  // The call in `middle` is its last instruction, so it returns to the start of the next function.
  const u64 after_middle = a.at("interrupted") - 4;
  BOOST_TEST(stack_of(a.at("leaf"), {after_middle, 0, a.at("root")}) == "1 root;middle;leaf");
  BOOST_TEST(stack_of(a.at("leaf"), {a.at("trampoline") - 4, 0, a.at("interrupted") - 4,
                                     a.at("root")}) == "1 root;interrupted;trampoline;leaf");
  BOOST_TEST(stack_of(stub, {a.at("leaf"), a.at("root")}) == "1 root;leaf;other@plt");
  BOOST_TEST(stack_of(stub + 11, {0, a.at("leaf"), a.at("root")}) == "1 root;leaf;other@plt");
  BOOST_TEST(stack_of(a.at("no_tables"), {0, 0, a.at("root")}) == "1 root;no_tables");

  const std::string cut = amd64_stream()
                              .map(a.code())
                              .sample({.ip = a.at("leaf"),
                                       .registers = {0, kStackTop, a.at("leaf")},
                                       .stack = {after_middle}})
                              .pipe();
  BOOST_TEST(contains(shell("pipex script", cut).err,
                      "100.0% of 1 user stacks end early: 1 because the stack dump is too short"));
}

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
    const std::string stream = StreamBuilder({.fields = sampled_field::kCallchain})
                                   .map(a.code())
                                   .sample({.ip = a.at("spot")})
                                   .pipe();
    BOOST_TEST(run("pipex script -F ip,sym,srcline | sed 's/^\\t *[0-9a-f]* //' | xargs", stream) ==
                   "inner source:2 (inlined) outer source:3 (inlined) host source:4\n",
               flags << ' ' << after);
    BOOST_TEST(rows(stream, "-s sym,srcline") == "1 host source:2");
    BOOST_TEST(stacks(stream, "--no-inline") == "1 host");
    if (!contains(flags, "split")) continue;
    const Outcome without = shell("rm *.dwo; pipex export --format folded", stream);
    BOOST_TEST(without.out == ":7;host 1\n");
    BOOST_TEST(contains(without.err, ".dwo is missing"));
  }
}
#endif

BOOST_AUTO_TEST_CASE(arm64_is_unwound_on_any_host) {
  const Binary a =
      compile("a.so",
              "static __attribute__((noipa)) int leaf(int x) { return x * x + 3; } static "
              "__attribute__((noipa)) int middle(int x) { return leaf(x) + 1; } int root(int x) { "
              "return middle(x) + 2; }",
              "aarch64-linux-gnu-gcc -x c -O2 -shared -fPIC -nostdlib -mbranch-protection=pac-ret");
  const auto after_call = [&](const std::string& callee) {
    return kBase + 4 +
           std::stoull(
               run("aarch64-linux-gnu-objdump -d a.so | awk '/bl.*<" + callee + ">/ {print $1}'"),
               nullptr, 16);
  };
  const std::vector<u64> registers{kStackTop, after_call("leaf"), kStackTop,
                                   a.at("leaf")};  // X29, LR, SP and PC.
  const u64 signed_return = after_call("middle") | u64{0x2a} << 48;
  StreamBuilder dumps({.fields = kDumps, .user_registers = u64{0xf} << 29});
  dumps.feature(formats::feature::kArch, "aarch64")
      .map(a.code())
      .sample({.ip = a.at("leaf"),
               .registers = registers,
               .stack = {kStackTop + 16, signed_return, 0, 0}});
  BOOST_TEST(stacks(dumps.pipe()) == "1 root;middle;leaf");

  StreamBuilder chains({.fields = sampled_field::kCallchain | sampled_field::kRegsUser,
                        .user_registers = u64{1} << 30});
  chains.feature(formats::feature::kArch, "aarch64")
      .map(a.code())
      .sample({.ip = a.at("leaf"),
               .callers = {after_call("middle")},
               .registers = {after_call("leaf")}});
  BOOST_TEST(stacks(chains.pipe()) == "1 root;middle;leaf");
}

BOOST_AUTO_TEST_CASE(powerpc_drops_the_entry_that_is_stale) {
  write("p.s", R"(.macro function name
.globl \name; .type \name,@function; \name: .cfi_startproc
.endm
function frameless; nop; nop; .cfi_endproc
function saver; .cfi_def_cfa_offset 32; .cfi_offset 65,16; nop; nop; .cfi_endproc
function framed; .cfi_def_cfa_offset 32; nop; nop; .cfi_endproc
function second; nop; nop; .cfi_endproc
function third; nop; nop; .cfi_endproc
)");
  run("powerpc64le-linux-gnu-as -o p.o p.s; powerpc64le-linux-gnu-ld -shared --eh-frame-hdr -o "
      "p.so p.o");
  const Binary p = inspect("p.so");
  StreamBuilder stream({.fields = sampled_field::kCallchain});
  stream.feature(formats::feature::kArch, "ppc64le").map(p.code());
  for (const char* leaf : {"frameless", "saver", "framed"})
    stream.sample({.ip = p.at(leaf), .callers = {p.at("second"), p.at("third")}});
  BOOST_TEST(stacks(stream.pipe()) == "1 second;framed; 1 third;saver; 1 third;second;frameless");
}

BOOST_AUTO_TEST_CASE(deferred_frames_and_lbr_calls_join_their_samples) {
  const Binary a = library("a.so", {"leaf", "root"});
  StreamBuilder deferred({.fields = sampled_field::kCallchain, .flags = u64{1} << 38});
  deferred.map(a.code()).sample(
      {.mode = CpuMode::kernel,
       .chain = {formats::context::kKernel, 8, formats::context::kUserDeferred, 99}});
  deferred.side(RecordType::callchain_deferred, 2,
                deferred.fields().put(u64{99}).put(u64{2}).put(a.at("leaf")).put(a.at("root")));
  BOOST_TEST(stacks(run("pipex inject -B", deferred.pipe())) == "1 root;leaf;[unknown]");

  StreamBuilder calls({.fields = sampled_field::kCallchain | sampled_field::kBranchStack,
                       .branch_type = formats::branch_type::kCallStack});
  BOOST_TEST(stacks(calls.map(a.code())
                        .sample({.ip = a.at("leaf"), .branches = {a.at("root"), a.at("leaf"), 0}})
                        .pipe()) == "1 root;leaf");
}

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
