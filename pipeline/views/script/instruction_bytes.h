#pragma once
#include "formats/x86_length.h"
#include "pipeline/binaries/binary_finder.h"
#include "pipeline/samples/sample_batch.h"

namespace pipex::pipeline {
// Reads the instruction at which a sample fell from its binary.
class InstructionBytes {
 public:
  // Whether the length of an instruction is known on a machine that uname calls so.
  static bool knows(std::string_view architecture);

  InstructionBytes(BinaryFinder& finder, MemoryBudget& budget) : finder_(finder), budget_(budget) {}

  // Empty for the kernel, for generated code, and without the file. It lasts until the next call.
  Bytes of(const SampledThread& thread, const Sample& sample);

 private:
  struct Instruction {
    u64 dso_serial = 0, offset = ~u64{0};
    std::array<std::byte, formats::kLongestX86Instruction> bytes{};
    u8 length = 0;
  };
  static void read(formats::RandomAccess& file, Instruction& instruction);

  BinaryFinder& finder_;
  MemoryBudget& budget_;
  std::array<Instruction, 1024> recent_;
};
}  // namespace pipex::pipeline
