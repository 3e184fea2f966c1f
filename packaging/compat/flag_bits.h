#pragma once

#include "pipeline/views/report/columns.h"
#include "pipeline/views/script/script_fields.h"

namespace pipex::pipeline {

// The numbers that release 0.1 had in place of Details, FrameParts and ScriptFieldSet.
namespace compat {
template <class... Enum>
constexpr u32 bits_of(Enum... flags) {
  return ((u32{1} << static_cast<unsigned>(flags)) | ...);
}
}  // namespace compat

namespace detail {
constexpr u32 kComm = compat::bits_of(Detail::comm);
constexpr u32 kThread = compat::bits_of(Detail::thread);
constexpr u32 kCpu = compat::bits_of(Detail::cpu);
constexpr u32 kStacks = compat::bits_of(Detail::stacks);
constexpr u32 kAddresses = compat::bits_of(Detail::addresses);
constexpr u32 kLines = compat::bits_of(Detail::lines);
constexpr u32 kBranches = compat::bits_of(Detail::branches);
constexpr u32 kBranchFlags = compat::bits_of(Detail::branch_flags);
constexpr u32 kDataAddress = compat::bits_of(Detail::data_address);
constexpr u32 kWeight = compat::bits_of(Detail::weight);
constexpr u32 kTrace = compat::bits_of(Detail::trace);
constexpr u32 kNamesOnly = compat::bits_of(Detail::names_only);
}  // namespace detail

namespace frame_part {
constexpr u32 kModule = compat::bits_of(FramePart::module);
constexpr u32 kFunction = compat::bits_of(FramePart::function);
constexpr u32 kFile = compat::bits_of(FramePart::file);
constexpr u32 kLine = compat::bits_of(FramePart::line);
constexpr u32 kAddress = compat::bits_of(FramePart::address);
}  // namespace frame_part

namespace script_field {
constexpr u32 kComm = compat::bits_of(ScriptField::comm);
constexpr u32 kPid = compat::bits_of(ScriptField::pid);
constexpr u32 kTid = compat::bits_of(ScriptField::tid);
constexpr u32 kCpu = compat::bits_of(ScriptField::cpu);
constexpr u32 kMisc = compat::bits_of(ScriptField::misc);
constexpr u32 kTime = compat::bits_of(ScriptField::time);
constexpr u32 kPeriod = compat::bits_of(ScriptField::period);
constexpr u32 kEvent = compat::bits_of(ScriptField::event);
constexpr u32 kTrace = compat::bits_of(ScriptField::trace);
constexpr u32 kAddr = compat::bits_of(ScriptField::addr);
constexpr u32 kDataSource = compat::bits_of(ScriptField::data_source);
constexpr u32 kWeight = compat::bits_of(ScriptField::weight);
constexpr u32 kInstructionLatency = compat::bits_of(ScriptField::instruction_latency);
constexpr u32 kIp = compat::bits_of(ScriptField::ip);
constexpr u32 kSymbol = compat::bits_of(ScriptField::symbol);
constexpr u32 kSymbolOffset = compat::bits_of(ScriptField::symbol_offset);
constexpr u32 kDso = compat::bits_of(ScriptField::dso);
constexpr u32 kDsoOffset = compat::bits_of(ScriptField::dso_offset);
constexpr u32 kSourceLine = compat::bits_of(ScriptField::source_line);
constexpr u32 kInterruptRegisters = compat::bits_of(ScriptField::interrupt_registers);
constexpr u32 kUserRegisters = compat::bits_of(ScriptField::user_registers);
constexpr u32 kBranches = compat::bits_of(ScriptField::branches);
constexpr u32 kBranchSymbols = compat::bits_of(ScriptField::branch_symbols);
constexpr u32 kBranchOffsets = compat::bits_of(ScriptField::branch_offsets);
constexpr u32 kPhysicalAddress = compat::bits_of(ScriptField::physical_address);
constexpr u32 kDataPageSize = compat::bits_of(ScriptField::data_page_size);
constexpr u32 kCodePageSize = compat::bits_of(ScriptField::code_page_size);
constexpr u32 kOfPlace = kSymbol | kSymbolOffset | kDso | kDsoOffset | kSourceLine;
constexpr u32 kAnyBranches = kBranches | kBranchSymbols | kBranchOffsets;
constexpr u32 kOfTail = kDataSource | kWeight | kInstructionLatency | kInterruptRegisters |
                        kUserRegisters | kAnyBranches | kPhysicalAddress | kDataPageSize |
                        kCodePageSize;
}  // namespace script_field

}  // namespace pipex::pipeline
