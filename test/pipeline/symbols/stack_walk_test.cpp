#include <fmt/core.h>

#include "test/support/example.h"

namespace pipex::test {
#ifdef __x86_64__
constexpr u64 kStack = 0x7ffc0000;

// `leaf`, `middle` and `outer` keep a frame pointer. By Go's function table, `switcher` switches
// stacks, `go_root` has no caller, and `stripped` has a frame of 16 bytes.
struct Walked : Workspace {
  const Binary code = compile("a.so", R"(
.macro framed name
.globl \name; .type \name,@function; \name: .cfi_startproc; push %rbp; .cfi_def_cfa_offset 16
.cfi_offset %rbp,-16; mov %rsp,%rbp; .cfi_def_cfa_register %rbp; sub $32,%rsp; .fill 8,1,0x90; .cfi_endproc
.endm
.macro plain name
.globl \name; .type \name,@function; \name: .cfi_startproc; .fill 16,1,0x90; .cfi_endproc
.endm
framed leaf; framed middle; framed outer; plain bare; plain start_thread
.globl root; root: .cfi_startproc; .cfi_undefined %rip; .fill 16,1,0x90; .cfi_endproc
go_text: plain switcher; plain go_root; plain runtime.mcall; plain runtime.morestack
plain runtime.cgocallback; .type stripped,@function; stripped: .fill 16,1,0x90; .size stripped,16
.macro go name, flags, sizes=0
.long \name-go_text, 1f-index; .subsection 1
1: .long 0, 2f-table, 0, 0, \sizes, 0, 0, 0, 0, 0, \flags<<8; 2: .asciz "\name"; .subsection 0
.endm
.section .gopclntab,"aw"; table: .long 0xfffffff1,0x08010000; .quad 6,0,go_text,0,0,0,sizes-table,72
index: go switcher,2; go go_root,1; go runtime.mcall,2; go runtime.morestack,2
go runtime.cgocallback,2; go stripped,0,1; .long 96; sizes: .byte 0,34,16,0
)",
                              "gcc -x assembler -shared -nostdlib");

  u64 in(const std::string& function) const { return code.at(function) + 8; }
  std::string stream_with(const StreamBuilder::SampleFields& sample) const {
    return StreamBuilder({.fields = field::kCallchain | field::kRegsUser | field::kStackUser,
                          .user_registers = 0x1c0})
        .feature(formats::feature::kArch, "x86_64")
        .map(code.code())
        .map({7, 0x1000, 0x1000, 0, "//anon"})
        .sample(sample)
        .pipe();
  }
  Outcome exported(u64 frame_pointer, const std::vector<u64>& stack,
                   const std::vector<u64>& chain) const {
    return shell("pipex export --format folded | cut -d';' -f2- | tr -d '\\n'",
                 stream_with({.ip = in("leaf"),
                              .chain = chain,
                              .registers = {frame_pointer, kStack, in("leaf")},
                              .stack = stack}));
  }
  // The stack of a sample in `leaf`, and whether it is said to end early.
  std::string walked(u64 frame_pointer, const std::vector<u64>& stack,
                     std::vector<u64> chain) const {
    chain.insert(chain.begin(), {formats::context::kUser, in("leaf")});
    const Outcome outcome = exported(frame_pointer, stack, chain);
    return outcome.out + (contains(outcome.err, "end early") ? " cut" : "");
  }
};

BOOST_FIXTURE_TEST_SUITE(stack_walk_test, Walked)

BOOST_AUTO_TEST_CASE(the_kernels_chain_goes_on_where_the_dump_ends) {
  const std::vector stack{kStack + 64, in("middle")};
  BOOST_TEST(walked(kStack, stack, {in("middle"), in("outer"), in("root")}) ==
             "root;outer;middle;leaf 1");
  BOOST_TEST(walked(kStack, stack, {in("middle"), in("start_thread"), in("outer")}) ==
             "start_thread;middle;leaf 1");
}

BOOST_AUTO_TEST_CASE(after_go_switches_stacks_only_the_kernels_chain_gives_callers) {
  // What lies above the frame of `switcher` is stale.
  const std::vector stack{u64{0x1000}, in("switcher"), in("bare"), in("root")};
  BOOST_TEST(walked(kStack, stack, {in("switcher"), in("outer"), in("go_root"), in("bare")}) ==
             "go_root;outer;switcher;leaf 1");
  BOOST_TEST(walked(kStack, stack, {in("outer"), in("go_root")}) ==
             "go_root;outer;switcher;leaf 1");
  BOOST_TEST(walked(kStack, stack, {in("switcher")}) == "switcher;leaf 1");
  BOOST_TEST(walked(kStack, stack, {in("outer")}) == "outer;switcher;leaf 1 cut");
  BOOST_TEST(walked(kStack, stack, {}) == "switcher;leaf 1 cut");
  BOOST_TEST(walked(kStack, stack, {0x1008, in("outer")}) == "switcher;leaf 1 cut");
  BOOST_TEST(walked(kStack, {0, in("go_root"), in("bare"), in("root")}, {}) == "go_root;leaf 1");
}

BOOST_AUTO_TEST_CASE(the_scheduler_of_go_has_no_caller_and_a_callback_has_its_unwind_table) {
  for (const std::string name : {"runtime.mcall", "runtime.morestack"})
    BOOST_TEST(walked(kStack, {0, in(name)}, {in(name), in("outer"), in("go_root")}) ==
               name + ";leaf 1");
  BOOST_TEST(walked(kStack, {0, in("runtime.cgocallback"), in("go_root")}, {in("outer")}) ==
             "go_root;runtime.cgocallback;leaf 1");
  const u64 after_mcall = code.symbols.at("runtime.morestack") + kBase;
  BOOST_TEST(walked(kStack, {0, in("runtime.cgocallback"), after_mcall, in("go_root")}, {}) ==
             "go_root;runtime.morestack;runtime.cgocallback;leaf 1");
}

BOOST_AUTO_TEST_CASE(without_a_kernel_chain_a_stack_ends_where_go_has_switched) {
  const Outcome outcome =
      exported(kStack, {0, in("switcher"), in("root")}, {formats::context::kKernel});
  BOOST_TEST(outcome.out == "switcher;leaf 1");
  BOOST_TEST(contains(outcome.err, "1 because Go had switched stacks"), outcome.err);
}

BOOST_AUTO_TEST_CASE(stripped_go_is_unwound_by_the_frame_sizes_in_its_function_table) {
  BOOST_TEST(walked(kStack, {0, in("stripped"), in("bare"), in("bare"), in("go_root")}, {}) ==
             "go_root;stripped;leaf 1");
}

BOOST_AUTO_TEST_CASE(it_does_not_where_the_two_differ_or_a_caller_may_be_missing) {
  BOOST_TEST(walked(kStack, {kStack + 64, in("middle")}, {in("outer"), in("root")}) ==
             "middle;leaf 1 cut");
  BOOST_TEST(walked(kStack, {kStack + 64, in("bare")}, {in("bare"), in("root")}) ==
             "bare;leaf 1 cut");
  BOOST_TEST(walked(kStack, {kStack + 64, in("middle")}, {in("middle"), in("bare"), in("root")}) ==
             "bare;middle;leaf 1 cut");
  BOOST_TEST(walked(kStack, {kStack + 64, in("middle")}, std::vector(126, in("middle")))
                 .ends_with(" cut"));
}

BOOST_AUTO_TEST_CASE(an_unknown_frame_pointer_is_found_by_the_prologue_and_not_in_a_stale_frame) {
  BOOST_TEST(walked(~u64{0}, {kStack + 32, in("middle"), 0, 0, 0, in("root")}, {}) ==
             "root;leaf 1");
}

BOOST_AUTO_TEST_CASE(a_trampoline_of_python_is_crossed_though_it_keeps_no_frame_pointer) {
  run("mkdir -p root/tmp; echo '1100 b py::work' >root/tmp/perf-7.map; cp --parents $PWD/a.so "
      "root");
  const std::string stream = stream_with(
      {.ip = in("bare"), .registers = {1, kStack, in("bare")}, .stack = {0x1106, 0, in("root")}});
  BOOST_TEST(stacks(stream, "--symfs root") == "1 root;py::work;bare");
}

BOOST_AUTO_TEST_SUITE_END()
#else
BOOST_AUTO_TEST_SUITE(stack_walk_test, *boost::unit_test::disabled())
BOOST_AUTO_TEST_SUITE_END()
#endif
}  // namespace pipex::test
