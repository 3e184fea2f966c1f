#pragma once
#include "formats/elf/elf_file.h"
#include "test/support/checks.h"
#include "test/support/workspace.h"

namespace pipex::test {
inline std::shared_ptr<const formats::ElfFile> elf_of(std::string_view contents) {
  return std::make_shared<formats::ElfFile>(
      std::make_shared<formats::MemoryImage>(buffer_of(contents)));
}

inline std::shared_ptr<const formats::ElfFile> elf_at(const std::string& path) {
  return elf_of(Workspace::read(path));
}

// Where objdump, which knows PLTs by its own means, puts the stub with this label.
inline u64 stub_address(const Workspace& workspace, const std::string& file,
                        const std::string& label, const std::string& objdump = "objdump") {
  return std::stoull(
      workspace.run(objdump + " -d " + file + " | awk '/<" + label + "@plt>:/ {print $1}'"),
      nullptr, 16);
}
}  // namespace pipex::test
