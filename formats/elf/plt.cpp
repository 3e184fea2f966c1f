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
    const auto word = [&] { return reader.number(file_.word_size(), "word"); };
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
  u64 entry_size() const { return u64{file_.word_size()} * (has_addends_ ? 3 : 2); }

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

// A stub, and the table slot that it jumps through. Linkers order the relocations as they like.
using DecodedStub = std::optional<std::pair<PltStub, u64>>;

DecodedStub decode_x86_stub(const ElfFile& file, const ElfSection& section, u64 address) {
  // Stubs that are never bound lazily are a jump and a two-byte nop, and may state no size.
  const Buffer first = file.read_at_address(section, section.address, 8);
  const u64 size = section.entry_size == 8 || (as_text(first).starts_with("\xff") &&
                                               as_text(first).ends_with("\x66\x90"))
                       ? 8
                       : 16;
  const PltStub stub{address - (address - section.address) % size, size};
  // A retpoline loads its slot into r11, and takes up to twice the room.
  for (const u64 start : {stub.start, stub.start - size}) {
    const Buffer load = section.holds(start) ? file.read_at_address(section, start, 7) : Buffer();
    if (load.size() == 7 && as_text(load).starts_with("\x4c\x8b\x1d"))
      return {{{start, stub.start + size - start},
               start + 7 +
                   static_cast<u64>(
                       FieldReader(Bytes(load).last(4), 0, file.is_foreign()).read<i32>("load"))}};
  }
  const Buffer bytes = file.read_at_address(section, stub.start, size);
  const auto code = as_text(bytes);
  std::size_t at = code.size() >= 4 && code.starts_with("\xf3\x0f\x1e") ? 4 : 0;  // endbr
  if (code.substr(at).starts_with("\x41\xbb")) at += 6;  // mold loads the index first.
  if (at < code.size() && code[at] == '\xf2') ++at;      // bnd
  if (at + 6 > code.size()) return std::nullopt;
  const auto operand = static_cast<u64>(
      FieldReader(Bytes(bytes).subspan(at + 2), 0, file.is_foreign()).read<i32>("jump"));
  if (code.substr(at, 2) == "\xff\x25")
    return {
        {stub, file.machine() == EM_X86_64 ? stub.start + at + 6 + operand : operand & 0xffffffff}};
  // 32-bit code that can be moved counts from the table, which is in ebx.
  const ElfSection* table =
      file.section(".got.plt") != nullptr ? file.section(".got.plt") : file.section(".got");
  if (code.substr(at, 2) == "\xff\xa3" && table != nullptr)
    return {{stub, table->address + operand}};
  return std::nullopt;
}

// "adrp x16, PAGE; ldr x17, [x16, OFFSET]", perhaps after "bti c".
DecodedStub decode_arm64_stub(const ElfFile& file, const ElfSection& section, u64 address) {
  constexpr u32 kBti = 0xd503245f, kBranch = 0xd61f0220;
  constexpr u64 kLongestStub = 24;
  const auto instruction = [&](u64 at) {
    return section.holds(at) && section.holds(at + 3)
               ? FieldReader(file.read_at_address(section, at, 4), 0, kHostIsBigEndian)
                     .read<u32>("code")
               : 0;
  };
  const u64 last = address / 4 * 4 + (instruction(address / 4 * 4) == kBti ? 4 : 0);
  for (u64 back = 0; back < kLongestStub; back += 4) {
    const u64 at = last - back;
    const u32 page = instruction(at);
    const u32 load = instruction(at + 4);
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) continue;
    const auto pages =
        static_cast<i32>(((page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3)) << 11) >> 11;
    const u64 start = instruction(at - 4) == kBti ? at - 4 : at;
    // With either extension, the branch is followed by padding.
    const u64 size = start != at || instruction(at + 12) != kBranch ? kLongestStub : 16;
    if (address - start >= size) return std::nullopt;
    return {{{start, size},
             at / 4096 * 4096 + static_cast<u64>(pages) * 4096 + u64{load >> 10 & 0xfff} * 8}};
  }
  return std::nullopt;
}

// With no addend, an indirect function's resolver is in the slot itself.
u64 word_in_slot(const ElfFile& file, u64 slot) {
  for (const ElfSection& section : file.sections()) {
    if (section.type == SHT_PROGBITS && section.holds(slot) && section.holds(slot + 3))
      return FieldReader(file.read_at_address(section, slot, 4), 0, file.is_foreign())
          .read<u32>("slot");
  }
  return 0;
}

std::optional<PltStub> stub_by_slot(const ElfFile& file, const ElfSection& section, u64 address) {
  const u16 machine = file.machine();
  const DecodedStub decoded = machine == EM_X86_64 || machine == EM_386
                                  ? decode_x86_stub(file, section, address)
                              : machine == EM_AARCH64 ? decode_arm64_stub(file, section, address)
                                                      : std::nullopt;
  if (!decoded) return std::nullopt;
  for (const char* suffix : {".plt", ".iplt", ".dyn"}) {
    const auto relocation = Relocations(file, suffix).for_slot(decoded->second);
    if (!relocation) continue;
    return PltStub{decoded->first.start, decoded->first.size, relocation->symbol,
                   machine == EM_386 && relocation->symbol == 0
                       ? word_in_slot(file, relocation->slot)
                       : relocation->addend};
  }
  return std::nullopt;
}
}  // namespace

const ElfSection* find_plt_section(const ElfFile& file, u64 address) {
  const auto section = std::ranges::find_if(file.sections(), [address](const ElfSection& entry) {
    return entry.holds(address) && entry.type == SHT_PROGBITS &&
           (entry.name == ".plt" || entry.name == ".plt.sec" || entry.name == ".plt.got" ||
            entry.name == ".iplt");
  });
  return section != file.sections().end() ? &*section : nullptr;
}

std::optional<PltStub> find_plt_stub(const ElfFile& file, u64 address) {
  const ElfSection* section = find_plt_section(file, address);
  if (section == nullptr) return std::nullopt;
  if (const auto stub = stub_by_slot(file, *section, address)) return stub;

  // A stub that only calls the dynamic linker has no GOT slot. Its index in the PLT identifies it.
  const Relocations lazy(file, ".plt");
  const auto shape = shape_of(file, *section, lazy.size());
  if (!shape || address - section->address < shape->header_size ||
      (section->name != ".plt" && section->name != ".plt.sec"))
    return std::nullopt;
  const u64 index = (address - section->address - shape->header_size) / shape->stub_size;
  if (index >= lazy.size()) return std::nullopt;
  const u64 start = section->address + shape->header_size + index * shape->stub_size;
  const bool is_x86 = file.machine() == EM_X86_64 || file.machine() == EM_386;
  if (is_x86 && !as_text(file.read_at_address(*section, start, 4)).starts_with("\xf3\x0f\x1e"))
    return std::nullopt;
  const Relocation relocation = lazy.read(index, 1)[0];
  return PltStub{start, shape->stub_size, relocation.symbol, relocation.addend};
}
}  // namespace pipex::formats
