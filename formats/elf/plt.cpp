#include "formats/elf/plt.h"

#include <elf.h>

#include <algorithm>

#include "formats/field_reader.h"

namespace pipex::formats {
namespace {
struct Relocation {
  u64 slot = 0;
  u32 symbol = 0;
  u64 addend = 0;
};

class Relocations {
 public:
  Relocations(const ElfFile& file, const std::string& suffix)
      : file_(file), section_(file.section(".rela" + suffix)), has_addends_(section_ != nullptr) {
    if (!has_addends_) section_ = file.section(".rel" + suffix);
  }

  u64 size() const { return section_ == nullptr ? 0 : section_->size / entry_size(); }

  std::vector<Relocation> read(u64 first, u64 count) const {
    const Buffer bytes =
        file_.source().read(section_->offset + first * entry_size(), count * entry_size());
    FieldReader reader(bytes, 0, file_.is_foreign());
    const auto word = [&]() -> u64 {
      return file_.is_64_bit() ? reader.read<u64>("word") : reader.read<u32>("word");
    };
    std::vector<Relocation> relocations(count);
    for (auto& relocation : relocations) {
      relocation = {word(), static_cast<u32>(word() >> (file_.is_64_bit() ? 32 : 8)),
                    has_addends_ ? word() : 0};
    }
    return relocations;
  }

  std::optional<Relocation> for_slot(u64 slot) const {
    constexpr u64 kPiece = 4096;
    for (u64 first = 0; first < size(); first += kPiece) {
      for (const auto& relocation : read(first, std::min(kPiece, size() - first))) {
        if (relocation.slot == slot) return relocation;
      }
    }
    return std::nullopt;
  }

 private:
  u64 entry_size() const { return u64{file_.is_64_bit() ? 8U : 4U} * (has_addends_ ? 3 : 2); }

  const ElfFile& file_;
  const ElfSection* section_;
  bool has_addends_;
};

// In bytes, as each machine's linkers lay a PLT out: one header, then stubs of equal size.
struct PltShape {
  u64 header_size, stub_size;
};

std::optional<PltShape> shape_of(const ElfFile& file, const ElfSection& section, u64 stubs) {
  switch (file.machine()) {
    case EM_X86_64:
    case EM_386:
      return PltShape{section.name == ".plt" ? 16U : 0U, section.entry_size == 8 ? 8U : 16U};
    case EM_AARCH64:
      return PltShape{32, section.size == 32 + 24 * stubs ? 24U : 16U};
    case EM_ARM:
      return PltShape{20, 12};
    case EM_RISCV:
      return PltShape{32, 16};
    case EM_S390:
      return PltShape{32, 32};
    default:
      return std::nullopt;
  }
}

// The table slot that an x86-64 stub jumps through. Linkers order the relocations as they like.
std::optional<u64> slot_of_stub(const ElfFile& file, const ElfSection& section,
                                const PltStub& stub) {
  const Buffer bytes = file.source().read(section.offset + stub.start - section.address, stub.size);
  const auto code = as_text(bytes);
  std::size_t at = code.starts_with("\xf3\x0f\x1e\xfa") ? 4 : 0;  // endbr64
  if (code.substr(at).starts_with("\x41\xbb")) at += 6;           // mold loads the index first.
  if (at < code.size() && code[at] == '\xf2') ++at;               // bnd
  if (at + 6 > code.size() || code.substr(at, 2) != "\xff\x25") return std::nullopt;
  const i64 distance =
      FieldReader(Bytes(bytes).subspan(at + 2), 0, file.is_foreign()).read<i32>("jump");
  return stub.start + at + 6 + static_cast<u64>(distance);
}
}  // namespace

std::optional<PltStub> find_plt_stub(const ElfFile& file, u64 address) {
  const auto section = std::ranges::find_if(file.sections(), [address](const ElfSection& entry) {
    return entry.holds(address) && entry.type == SHT_PROGBITS &&
           (entry.name == ".plt" || entry.name == ".plt.sec" || entry.name == ".plt.got" ||
            entry.name == ".iplt");
  });
  if (section == file.sections().end()) return std::nullopt;
  const Relocations lazy(file, ".plt");
  const auto shape = shape_of(file, *section, lazy.size());
  if (!shape || address - section->address < shape->header_size) return std::nullopt;

  const u64 index = (address - section->address - shape->header_size) / shape->stub_size;
  PltStub stub{section->address + shape->header_size + index * shape->stub_size, shape->stub_size};
  std::optional<Relocation> relocation;
  if (const auto slot =
          file.machine() == EM_X86_64 ? slot_of_stub(file, *section, stub) : std::nullopt) {
    relocation = lazy.for_slot(*slot);
    if (!relocation) relocation = Relocations(file, ".dyn").for_slot(*slot);
  } else if ((section->name == ".plt" || section->name == ".plt.sec") && index < lazy.size()) {
    relocation = lazy.read(index, 1)[0];
  }
  if (!relocation) return std::nullopt;
  stub.symbol = relocation->symbol;
  stub.resolver = relocation->addend;
  return stub;
}
}  // namespace pipex::formats
