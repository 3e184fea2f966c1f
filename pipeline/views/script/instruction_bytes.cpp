#include "pipeline/views/script/instruction_bytes.h"

#include <elf.h>

#include "formats/errors.h"

namespace pipex::pipeline {
bool InstructionBytes::knows(std::string_view architecture) {
  return architecture == "x86_64" || architecture.ends_with("86") || architecture == "aarch64";
}

Bytes InstructionBytes::of(const SampledThread& thread, const Sample& sample) {
  const Map* map = formats::is_user(sample.mode()) ? thread.maps.find(sample.address) : nullptr;
  if (map == nullptr) return {};
  const u64 offset = map->offset_of(sample.address);
  Instruction& instruction = recent_[(offset + map->dso->serial) % recent_.size()];
  if (instruction.dso_serial != map->dso->serial || instruction.offset != offset) {
    instruction = {map->dso->serial, offset};
    try {
      const auto lock = budget_.lock_evictable();
      if (const auto file = finder_.open(*map->dso).file) read(*file, instruction);
    } catch (const formats::UnusableFile&) {
      instruction.length = 0;
    }
  }
  return Bytes(instruction.bytes).first(instruction.length);
}

void InstructionBytes::read(formats::RandomAccess& file, Instruction& instruction) {
  if (instruction.offset >= file.size()) return;
  const auto code =
      MutableBytes(instruction.bytes)
          .first(std::min<u64>(instruction.bytes.size(), file.size() - instruction.offset));
  file.read(instruction.offset, code);
  // All the machines that are known keep this field with its low byte first.
  const auto machine = std::to_integer<u8>(file.read(offsetof(Elf64_Ehdr, e_machine), 1)[0]);
  if (machine == EM_X86_64 || machine == EM_386)
    instruction.length =
        static_cast<u8>(formats::x86_instruction_length(code, machine == EM_X86_64));
  if (machine == EM_AARCH64 && code.size() >= 4) instruction.length = 4;
}
}  // namespace pipex::pipeline
