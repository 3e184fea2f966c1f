#include "pipeline/views/script/sample_text.h"

#include <fmt/core.h>

#include "formats/perf/data_source.h"

namespace pipex::pipeline {
namespace {
std::string data_source_text(u64 word) {
  const formats::DataSource source(word);
  return fmt::format("{:16x} |OP {}|LVL {}|SNP {}|TLB {}|LCK {}|BLK  {}", word, source.operation(),
                     source.level(), source.snoop(), source.tlb(), source.lock(),
                     source.blocking());
}

std::string registers_text(const formats::Registers& registers, std::string_view architecture) {
  if (registers.mask == 0) return "";
  auto text = fmt::format(" ABI:{} ", registers.abi);
  for (unsigned number = 0; number < 64; ++number) {
    if (registers.has(number))
      text += fmt::format("{:>5}:{:#x} ", register_name(architecture, number), registers[number]);
  }
  return text;
}

std::string branch_flags_text(const formats::Branch& branch) {
  constexpr std::array kTypes{"",    "COND",    "UNCOND", "IND",       "CALL",     "IND_CALL",
                              "RET", "SYSCALL", "SYSRET", "COND_CALL", "COND_RET", "ERET",
                              "IRQ", "SERROR",  "NO_TX",  ""};
  constexpr std::array kExtendedTypes{"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
                                      "ARCH_2",     "ARCH_3",     "ARCH_4",     "ARCH_5"};
  constexpr std::array kSpeculations{"-", "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH",
                                     "SPEC_CORRECT_PATH"};
  const char* type = branch.type() == 15 && branch.extended_type() < kExtendedTypes.size()
                         ? kExtendedTypes[branch.extended_type()]
                         : kTypes[branch.type()];
  return fmt::format("/{}/{}/{}/{}/{}/{} ",
                     branch.predicted()      ? 'P'
                     : branch.mispredicted() ? 'M'
                                             : '-',
                     branch.in_transaction() ? 'X' : '-', branch.aborted() ? 'A' : '-',
                     branch.cycles(), type, kSpeculations[branch.speculation()]);
}

void write_branches(const FrameWriter& writer, const formats::Branches& branches,
                    std::span<const Frame> ends) {
  const ScriptFieldSet fields = writer.fields;
  const bool by_name =
      fields.has(ScriptField::branch_symbols) && !fields.has(ScriptField::branches);
  TextBuffer place;
  const auto write_end = [&](const Frame& frame) {
    if (by_name) {
      place.clear();
      FrameWriter{place, fields.with({ScriptField::symbol, ScriptField::symbol_offset}),
                  writer.paths}
          .write_place(frame);
      return writer.text.write(place.text().substr(1));
    }
    const bool by_offset = !fields.has(ScriptField::branches) && is_mapped(frame);
    writer.text.write(fmt::format("{:#x}", by_offset ? frame.location->offset : frame.address));
    writer.write_dso(frame);
  };
  for (std::size_t i = 0; i < branches.size(); ++i) {
    // perf runs the first name into the address before it; a blank keeps them apart.
    if (!by_name || i == 0) writer.text.write(" ");
    write_end(ends[2 * i]);
    writer.text.write("/");
    write_end(ends[2 * i + 1]);
    writer.text.write(branch_flags_text(branches[i]));
  }
}

std::string page_size_text(u64 size) {
  std::size_t unit = 0;
  for (; size >= 1024 && unit < 3; ++unit) size /= 1024;
  return size == 0 ? " N/A" : fmt::format(" {}{}", size, "BKMG"[unit]);
}
}  // namespace

std::string register_name(std::string_view architecture, unsigned number) {
  constexpr std::array kIntel{"AX", "BX",    "CX", "DX", "SI", "DI", "BP", "SP",
                              "IP", "FLAGS", "CS", "SS", "DS", "ES", "FS", "GS"};
  constexpr std::array kArm{"lr", "sp", "pc"};
  if (architecture == "x86_64" || architecture.ends_with("86")) {
    return number < 16   ? kIntel[number]
           : number < 32 ? fmt::format("R{}", number - 8)
                         : fmt::format("XMM{}", (number - 32) / 2);
  }
  if (architecture != "aarch64") return fmt::format("r{}", number);
  return number - 30 < kArm.size() ? kArm[number - 30] : fmt::format("x{}", number);
}

std::string misc_text(RecordType type, u16 misc) {
  constexpr std::array kModes{"", "K", "U", "H", "G", "g", "", ""};
  std::string text = kModes[static_cast<u8>(formats::cpu_mode(misc))];
  if ((misc & formats::misc::kExec) != 0) {
    const bool is_switch =
        type == RecordType::context_switch || type == RecordType::context_switch_cpu_wide;
    text += type == RecordType::mmap || type == RecordType::mmap2 ? "M"
            : type == RecordType::comm                            ? "E"
            : !is_switch                                          ? ""
            : (misc & formats::misc::kSwitchPreempt) != 0         ? "Sp"
                                                                  : "S";
  }
  return fmt::format("{:<6}", text);
}

std::string memory_access_text(const formats::SampleTail& tail, ScriptFieldSet fields) {
  std::string text;
  if (fields.has(ScriptField::data_source)) text += data_source_text(tail.data_source);
  if (fields.has(ScriptField::weight)) text += fmt::format("{:16}", tail.weight);
  if (fields.has(ScriptField::instruction_latency))
    text += fmt::format("{:16}", tail.instruction_latency);
  return text;
}

void write_closing_fields(const FrameWriter& writer, std::string_view architecture,
                          const formats::SampleTail& tail, std::span<const Frame> branch_ends,
                          Bytes instruction) {
  const ScriptFieldSet fields = writer.fields;
  TextSink& text = writer.text;
  if (fields.has(ScriptField::interrupt_registers))
    text.write(registers_text(tail.interrupt_registers, architecture));
  if (fields.has(ScriptField::user_registers))
    text.write(registers_text(tail.user_registers, architecture));
  if (fields.has_any(kBranchFields)) write_branches(writer, tail.branches, branch_ends);
  if (fields.has(ScriptField::instruction_length))
    text.write(fmt::format(" ilen: {}", instruction.size()));
  if (fields.has(ScriptField::instruction) && !instruction.empty()) {
    text.write(" insn:");
    for (const std::byte byte : instruction)
      text.write(fmt::format(" {:02x}", std::to_integer<u8>(byte)));
  }
  if (fields.has(ScriptField::physical_address))
    text.write(fmt::format("{:16x}", tail.physical_address));
  if (fields.has(ScriptField::data_page_size)) text.write(page_size_text(tail.data_page_size));
  if (fields.has(ScriptField::code_page_size)) text.write(page_size_text(tail.code_page_size));
}
}  // namespace pipex::pipeline
