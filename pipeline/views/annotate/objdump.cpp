#include "pipeline/views/annotate/objdump.h"

#include <elf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <system_error>

#include "formats/errors.h"
#include "formats/text/lines.h"
#include "pipeline/io/child_process.h"
#include "pipeline/io/temporary_file.h"

namespace pipex::pipeline {

namespace {
std::string tool_prefix_of(u16 machine) {
  for (const auto& [known, prefix] : {std::pair(EM_X86_64, "x86_64-linux-gnu-"),
                                      {EM_386, "x86_64-linux-gnu-"},
                                      {EM_AARCH64, "aarch64-linux-gnu-"},
                                      {EM_ARM, "arm-linux-gnueabihf-"},
                                      {EM_PPC64, "powerpc64le-linux-gnu-"},
                                      {EM_RISCV, "riscv64-linux-gnu-"},
                                      {EM_S390, "s390x-linux-gnu-"}}) {
    if (machine == known) return prefix;
  }
  return "";
}

// The file that was verified, which may have left its path or exist only in memory.
UniqueFd descriptor_of(formats::RandomAccess& source) {
  constexpr int kAboveStandardStreams = 3;
  if (const int open = source.descriptor(); open >= 0)
    return UniqueFd(::fcntl(open, F_DUPFD_CLOEXEC, kAboveStandardStreams));
  TemporaryFile copy;
  for (u64 offset = 0; offset < source.size(); offset += kMiB)
    copy.append(source.read(offset, std::min(kMiB, source.size() - offset)));
  return copy.release();
}

struct Disassembly {
  std::vector<formats::Instruction> instructions;
  std::string complaint;
};

Disassembly run_objdump(const std::vector<std::string>& words, int binary, u64 start, u64 end) {
  constexpr std::size_t kLongestComplaint = 200;
  Disassembly result;
  Pipe pipe;
  // It needs no debug data, and so no server.
  ChildProcess child(words, {.descriptors = {{pipe.write_end.get(), STDOUT_FILENO},
                                             {pipe.write_end.get(), STDERR_FILENO},
                                             {binary, binary}},
                             .variables = {"LC_ALL=C", "DEBUGINFOD_URLS="}});
  pipe.write_end = UniqueFd();
  formats::LineSplitter lines([&](std::string_view line) {
    auto instruction = formats::Instruction::parse(line);
    if (!instruction && !line.empty()) result.complaint = line.substr(0, kLongestComplaint);
    const u64 least = result.instructions.empty() ? start : result.instructions.back().address + 1;
    if (instruction && instruction->address >= least && instruction->address < end)
      result.instructions.push_back(std::move(*instruction));
  });
  for_each_piece(pipe.read_end.get(), [&lines](std::string_view piece) { lines.feed(piece); });
  lines.finish();
  const int status = child.wait();
  if (status != 0) result.instructions.clear();
  result.complaint = status == 0
                         ? words[0] + " found no instructions there"
                         : fmt::format("{} ended with status {}{}{}", words[0], status,
                                       result.complaint.empty() ? "" : ": ", result.complaint);
  return result;
}
}  // namespace

std::vector<formats::Instruction> Objdump::disassemble(const formats::ElfFile& file, u64 start,
                                                       u64 end) const {
  const UniqueFd binary = descriptor_of(file.source());
  std::vector<std::string> words{"",
                                 "-d",
                                 "-z",
                                 "--no-show-raw-insn",
                                 fmt::format("--start-address={:#x}", start),
                                 fmt::format("--stop-address={:#x}", end)};
  if (!style.empty()) words.insert(words.end(), {"-M", style});
  words.push_back(fmt::format("/dev/fd/{}", binary.get()));
  const std::string own_tool = tool_prefix_of(file.machine()) + "objdump";
  std::string complaint;
  for (const std::string& name : program.empty()
                                     ? std::vector<std::string>{own_tool, "objdump", "llvm-objdump"}
                                     : std::vector{program}) {
    words[0] = name;
    try {
      Disassembly result = run_objdump(words, binary.get(), start, end);
      if (!result.instructions.empty()) return std::move(result.instructions);
      if (complaint.empty())
        complaint = result.complaint + (name == own_tool || name == program
                                            ? ""
                                            : "; install " + own_tool + ", or see --objdump");
    } catch (const std::system_error& error) {
      if (!program.empty()) throw std::runtime_error(std::string("--objdump: ") + error.what());
    }
  }
  throw formats::UnusableFile(
      complaint.empty() ? "there is no objdump; install binutils, or see --objdump" : complaint);
}

}  // namespace pipex::pipeline
