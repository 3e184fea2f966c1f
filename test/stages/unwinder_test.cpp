#include "test/support/workspace.h"

#include "test/support/needs.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(unwinder_test, Workspace)

namespace {
constexpr u64 kStackTop = 0x7ffc0000;
constexpr u64 kDumps =
    formats::field::kCallchain | formats::field::kRegsUser | formats::field::kStackUser;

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
.globl clone; clone: nop; syscall; test %rax,%rax; jl 1f; jz 1f; ret; 1: .fill 4,1,0x90
syscall; test %rax,%rax; jl 1b; .fill 16,1,0x90
function root; .cfi_undefined %rip; .fill 8,1,0x90; .cfi_endproc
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
  BOOST_TEST(run("pipex script 2>&1", cut).starts_with(run("pipex script", cut)));
}

BOOST_AUTO_TEST_CASE(a_stripped_files_debug_frame_is_found_in_its_debug_file) {
  const Binary a =
      compile("a.so", std::string(".cfi_sections .debug_frame") + kAmd64Code,
              "gcc -x assembler -shared -nostdlib -Wl,--build-id,--no-ld-generated-unwind-info");
  run("objcopy --only-keep-debug a.so a.debug; strip a.so; objcopy --add-gnu-debuglink=a.debug "
      "a.so");
  // A stub with no unwind table has no frame either.
  const u64 stub =
      kBase + std::stoull(run("objdump -d a.so | awk '/<other@plt>:/ {print $1}'"), nullptr, 16);
  BOOST_TEST(stacks(amd64_stream()
                        .map(a.code())
                        .sample({.ip = stub,
                                 .registers = {1, kStackTop, stub},
                                 .stack = {a.at("leaf"), a.at("root")}})
                        .pipe()) == "1 root;leaf;other@plt");
}

BOOST_AUTO_TEST_CASE(a_thread_that_creates_another_keeps_its_callers) {
  const Binary a = compile("a.so", kAmd64Code, "gcc -x assembler -shared -nostdlib");
  const auto stack_at = [&](u64 offset, u64 rax) {
    const u64 ip = a.at("clone") - 4 + offset;
    return stacks(StreamBuilder({.fields = kDumps, .user_registers = 0x1c1})
                      .feature(formats::feature::kArch, "x86_64")
                      .map(a.code())
                      .sample({.ip = ip,
                               .registers = {rax, 1, kStackTop, ip},
                               .stack = {a.at("leaf"), a.at("root")}})
                      .pipe());
  };
  for (const u64 offset : {1, 3, 10}) BOOST_TEST(stack_at(offset, 435) == "1 root;leaf;clone");
  for (const u64 offset : {0, 11, 17}) BOOST_TEST(stack_at(offset, 435) == "1 clone");
  BOOST_TEST(stack_at(3, 0) == "1 clone");
}
#endif

BOOST_AUTO_TEST_CASE(kernel_frames_stay_and_the_recorded_user_frames_are_replaced) {
  namespace context = formats::context;
  StreamBuilder stream = amd64_stream();
  stream.map({7, 0x1000, 0x1000, 0, "//anon"});
  stream.sample({.mode = CpuMode::kernel,
                 .chain = {context::kKernel, 0xa, 0xb, context::kUser, 0xbad},
                 .registers = {kStackTop, kStackTop, 0x1010},
                 .stack = {0, 0x1020}});
  BOOST_TEST(run("pipex script -F ip | xargs", stream.pipe()) == "a b 1010 1020\n");
  const std::string unwound = run("pipex inject --unwind", stream.pipe());
  BOOST_TEST(run("pipex script -F ip | xargs", unwound) == "a b 1010 1020\n");
  BOOST_TEST(contains(run("pipex report --header-only", unwound),
                      "sample_type = IP|TID|TIME|CALLCHAIN|PERIOD|IDENTIFIER,"));
}

BOOST_AUTO_TEST_CASE(an_empty_dump_does_not_make_the_kernels_callers_trusted) {
  StreamBuilder stream = amd64_stream();
  stream.map({7, 0x1000, 0x1000, 0, "//anon"});
  stream.sample(
      {.chain = {formats::context::kUser, 0x1010, 0xbad}, .registers = {0x500, kStackTop, 0x1010}});
  BOOST_TEST(run("pipex script -F ip | xargs", stream.pipe()) == "1010\n");
}

BOOST_AUTO_TEST_CASE(a_sample_in_an_exec_is_not_blamed_on_unwind_tables) {
  const std::string stream =
      amd64_stream().sample({.registers = {1, kStackTop, 0x1010}, .stack = {0}}).pipe();
  BOOST_TEST(contains(shell("pipex script", stream).err,
                      "end early: 1 because their code is not mapped, as during an exec"));
}

BOOST_AUTO_TEST_CASE(the_warning_gives_each_cause_and_spares_a_rare_one) {
  const auto warning = [&](int whole, int stuck, int missing) {
    StreamBuilder stream = amd64_stream();
    stream.map({7, 0x1000, 0x1000, 0, "//anon"}).map({7, 0x2000, 0x1000, 0, "/gone"});
    for (int i = 0; i < whole + stuck + missing; ++i)
      stream.sample(
          {.registers = {i < whole ? 0U : 1U, kStackTop, i < whole + stuck ? 0x1010U : 0x2010U},
           .stack = {0}});
    return run(
        "pipex inject --unwind 2>&1 >/dev/null | sed -n 's/pipex: warning: \\(.*end "
        "early\\)/\\1/p'",
        stream.pipe());
  };
  BOOST_TEST(warning(200, 1, 0).empty());
  BOOST_TEST(warning(199, 1, 0) ==
             "0.5% of 200 user stacks end early: 1 because code has no unwind tables and no frame "
             "pointer\n");
  BOOST_TEST(warning(997, 2, 1) ==
             "0.3% of 1000 user stacks end early: 1 because a binary is missing (see --symfs and "
             "--buildid-dir); 2 because code has no unwind tables and no frame pointer\n");
}

BOOST_AUTO_TEST_CASE(another_architecture_is_a_warning_unless_unwinding_was_asked_for) {
  StreamBuilder stream({.fields = kDumps, .user_registers = 1});
  stream.feature(formats::feature::kArch, "riscv64")
      .sample({.chain = {formats::context::kUser, 0xa}, .registers = {0}, .stack = {0}});
  const Outcome printed = shell("pipex script -F ip | xargs", stream.pipe());
  BOOST_TEST(printed.out == "a\n");
  BOOST_TEST(printed.err == "pipex: warning: stack dumps of riscv64 tasks cannot be unwound\n");
  const Outcome refused = shell("pipex inject --unwind", stream.pipe());
  BOOST_TEST(refused.status == 2);
  BOOST_TEST(refused.err == "pipex: stack dumps of riscv64 tasks cannot be unwound\n");
}

BOOST_AUTO_TEST_CASE(arm64_is_unwound_on_any_host, *needs_arm64_compiler()) {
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
}

BOOST_AUTO_TEST_CASE(an_arm64_signal_trampoline_is_known_by_its_code, *needs_arm64_compiler()) {
  const Binary vdso =
      compile("vdso", ".globl resume\nnop\nresume: mov x8,#139; svc #0\n",
              "aarch64-linux-gnu-gcc -x assembler -shared -nostdlib -Wl,--build-id=0xabcdef01");
  run("mkdir -p .debug/.build-id/ab/cdef01; mv vdso .debug/.build-id/ab/cdef01");
  std::vector<u64> frame(39 + 31);  // The kernel's rt_sigframe, up to the stack pointer.
  frame.insert(frame.end(), {kStackTop + 0x1000, 0x1010});
  StreamBuilder stream({.fields = kDumps, .user_registers = u64{3} << 31});
  stream.feature(formats::feature::kArch, "aarch64")
      .map({7, kBase, 0x1000, 0, "[vdso]", 5, vdso.build_id})
      .map({7, 0x1000, 0x1000, 0, "//anon"});
  stream.sample({.registers = {kStackTop, vdso.at("resume")}, .stack = frame});
  BOOST_TEST(stacks(stream.pipe()) == "1 [perf-7.map];resume");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
