#include "formats/dwarf/call_frames.h"

#include <fmt/core.h>

#include "test/support/elf_files.h"
#include "test/support/needs.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(call_frames_test, Workspace)

using formats::CallFrames;
using Section = CallFrames::Section;

namespace {
// For arm64, so that it is the same on any host. X29 is the frame pointer, X30 the link register
// and 31 the stack pointer.
constexpr const char* kFrames = R"(
entry: .cfi_startproc; nop
.cfi_def_cfa_offset 32; .cfi_offset 29,-32; .cfi_offset 30,-24
saved: nop
.cfi_def_cfa 29,16; .cfi_offset 30,0; .cfi_restore 29
framed: nop; .cfi_endproc
bare: nop
root: .cfi_startproc; .cfi_undefined 30; nop; .cfi_endproc
handler: .cfi_startproc; .cfi_signal_frame; .cfi_register 30,9
.cfi_escape 0x0f,3,0x8f,8,0x06; nop; .cfi_endproc
)";
constexpr const char* kArm64Assembler = "aarch64-linux-gnu-gcc -x assembler -shared -nostdlib";

std::string rule_text(const std::optional<formats::FrameRule>& rule) {
  if (!rule) return "none";
  std::string text = fmt::format("r{}{:+}", rule->base_register, rule->base_offset);
  for (const auto& saved : rule->saved) text += fmt::format(" r{}@{}", saved.number, saved.offset);
  return rule->is_outermost ? "outermost" : text;
}
}  // namespace

BOOST_AUTO_TEST_CASE(either_section_gives_the_rule_of_each_instruction, *needs_arm64_compiler()) {
  for (const auto& [name, section] :
       {std::pair(".eh_frame", Section::eh_frame), {".debug_frame", Section::debug_frame}}) {
    const Binary a =
        compile("a.so", fmt::format(".cfi_sections {}{}", name, kFrames), kArm64Assembler);
    CallFrames frames(*elf_at("a.so"), section);
    const auto rule = [&](const char* label, unsigned registers = 32) {
      return rule_text(frames.rule_at(a.symbols.at(label), registers));
    };
    const u64 unused = frames.memory_use();
    BOOST_TEST(rule("entry") == "r31+0");
    BOOST_TEST(rule("saved") == "r31+32 r29@-32 r30@-24");
    BOOST_TEST(rule("saved", 0) == "r31+32 r30@-24");
    BOOST_TEST(rule("framed") == "r29+16 r30@0");
    BOOST_TEST(rule("bare") == "none");
    BOOST_TEST(rule("root") == "outermost");
    BOOST_TEST(frames.memory_use() > unused);
  }
}

BOOST_AUTO_TEST_CASE(expressions_outlive_the_tables, *needs_arm64_compiler()) {
  const Binary a = compile("a.so", kFrames, kArm64Assembler);
  const auto rule =
      CallFrames(*elf_at("a.so"), Section::eh_frame).rule_at(a.symbols.at("handler"), 32).value();
  BOOST_TEST(rule.is_signal_frame);
  BOOST_TEST(rule.return_register == 30U);
  BOOST_REQUIRE(rule.frame_address.size() == 2U);
  BOOST_TEST(rule.frame_address[0].code == 0x8fU);
  BOOST_TEST(rule.frame_address[0].first == 8U);
  BOOST_TEST(rule.frame_address[1].offset == 2U);
  BOOST_TEST(!rule.saves(29));
  BOOST_REQUIRE(rule.saves(30));
  BOOST_TEST(rule.saved[0].expression.at(0).first == 9U);
}

BOOST_AUTO_TEST_CASE(a_missing_section_has_no_size_and_no_rules, *needs_arm64_compiler()) {
  const Binary a = compile("a.so", kFrames, kArm64Assembler);
  const auto file = elf_at("a.so");
  BOOST_TEST(CallFrames::size_for(*file, Section::eh_frame) > 0U);
  BOOST_TEST(CallFrames::size_for(*file, Section::debug_frame) == 0U);
  BOOST_TEST(!CallFrames(*file, Section::debug_frame).rule_at(a.symbols.at("entry"), 32));
}

BOOST_AUTO_TEST_CASE(program_headers_lead_to_the_rules_of_a_file_with_no_sections,
                     *needs_arm64_compiler()) {
  const Binary a = compile("a.so", kFrames, kArm64Assembler);
  std::string bytes = read("a.so");
  bytes.replace(40, 8, 8, '\0').replace(60, 4, 4, '\0');  // e_shoff, e_shnum and e_shstrndx.
  BOOST_TEST(
      rule_text(CallFrames(*elf_of(bytes), Section::eh_frame).rule_at(a.symbols.at("saved"), 32)) ==
      "r31+32 r29@-32 r30@-24");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
