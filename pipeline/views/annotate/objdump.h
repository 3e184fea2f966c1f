#pragma once

#include "formats/elf/elf_file.h"
#include "formats/text/instruction.h"

namespace pipex::pipeline {

// Disassembles with GNU's or LLVM's objdump, as a child process.
struct Objdump {
  // If empty, those that know the file's machine are tried in turn.
  std::string program = {};
  std::string style = {};  // Such as "intel".

  // Throws UnusableFile with the reason if none gives an instruction, and std::runtime_error if the
  // named program cannot be run.
  std::vector<formats::Instruction> disassemble(const formats::ElfFile& file, u64 start,
                                                u64 end) const;
};

}  // namespace pipex::pipeline
