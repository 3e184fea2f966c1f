#include "test/support/workspace.h"

#include "test/support/needs.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(chain_repair_test, Workspace)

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
  StreamBuilder stream({.fields = formats::field::kCallchain});
  stream.feature(formats::feature::kArch, "ppc64le").map(p.code());
  for (const char* leaf : {"frameless", "saver", "framed"})
    stream.sample({.ip = p.at(leaf), .callers = {p.at("second"), p.at("third")}});
  BOOST_TEST(stacks(stream.pipe()) == "1 second;framed; 1 third;saver; 1 third;second;frameless");
}

BOOST_AUTO_TEST_CASE(arm64_restores_the_caller_of_a_leaf_only, *needs_arm64_compiler()) {
  const Binary a = compile("a.so", R"(.macro function name
.globl \name; .type \name,@function; \name: .cfi_startproc
.endm
function leaf; nop; nop; .cfi_endproc
function saver; .cfi_def_cfa_offset 16; .cfi_offset 30,-8; nop; nop; .cfi_endproc
function middle; nop; nop; .cfi_endproc
function root; .cfi_undefined 30; nop; nop; .cfi_endproc
no_tables: nop; nop
)",
                           "aarch64-linux-gnu-gcc -x assembler -shared -nostdlib");
  const auto stack_of = [&](const char* top, u64 link, const std::vector<u64>& callers,
                            const char* architecture = "aarch64") {
    return stacks(StreamBuilder({.fields = formats::field::kCallchain | formats::field::kRegsUser,
                                 .user_registers = u64{1} << 30})
                      .feature(formats::feature::kArch, architecture)
                      .map(a.code())
                      .sample({.ip = a.at(top), .callers = callers, .registers = {link}})
                      .pipe());
  };
  const u64 middle = a.at("middle");
  const u64 root = a.at("root");
  BOOST_TEST(stack_of("leaf", middle, {root}) == "1 root;middle;leaf");
  BOOST_TEST(stack_of("leaf", middle | u64{0x2a} << 48, {root}) == "1 root;middle;leaf");
  BOOST_TEST(stack_of("leaf", middle, {middle, root}) == "1 root;middle;leaf");
  BOOST_TEST(stack_of("leaf", 0, {root}) == "1 root;leaf");
  BOOST_TEST(stack_of("saver", middle, {root}) == "1 root;saver");
  BOOST_TEST(stack_of("no_tables", middle, {root}) == "1 root;no_tables");
  BOOST_TEST(stack_of("root", middle, {}) == "1 root");
  BOOST_TEST(stack_of("leaf", middle, {root}, "x86_64") == "1 root;leaf");
}

BOOST_AUTO_TEST_CASE(a_powerpc_chain_in_unknown_code_stays_whole) {
  StreamBuilder stream({.fields = formats::field::kCallchain});
  stream.feature(formats::feature::kArch, "ppc64le").sample({.ip = 0xa, .callers = {0xb, 0xc}});
  BOOST_TEST(run("pipex script -F ip | xargs", stream.pipe()) == "a b c\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
