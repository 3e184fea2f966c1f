#include "formats/dwarf/call_frames.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace pipex::formats {
namespace {
std::vector<std::string> names_of(CallFrames::Section section) {
  if (section == CallFrames::Section::debug_frame) return {".debug_frame"};
  // libdw uses the search table only if it meets that first.
  return {".eh_frame_hdr", ".eh_frame"};
}

DwarfExpression copy_of(std::span<const Dwarf_Op> operations) {
  DwarfExpression copy;
  copy.reserve(operations.size());
  for (const auto& operation : operations)
    copy.push_back({operation.atom, operation.number, operation.number2, operation.offset});
  return copy;
}

void add_register(Dwarf_Frame* frame, unsigned number, FrameRule& rule) {
  std::array<Dwarf_Op, 3> room{};
  Dwarf_Op* first = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_register(frame, static_cast<int>(number), room.data(), &first, &count) != 0)
    return;
  if (count == 0) {
    // "Undefined" matters only for the return address: libdw also says it of some registers that a
    // function merely never mentions.
    if (first != nullptr && number == rule.return_register) rule.is_outermost = true;
    return;
  }
  const std::span operations(first, count);
  // This only says that the caller's stack pointer is the frame address, which always holds.
  if (count == 2 && operations[0].atom == DW_OP_call_frame_cfa &&
      operations[1].atom == DW_OP_stack_value)
    return;
  FrameRule::Saved saved{static_cast<u8>(number), 0, {}};
  const bool at_offset = operations[0].atom == DW_OP_call_frame_cfa &&
                         (count == 1 || (count == 2 && operations[1].atom == DW_OP_plus_uconst));
  if (!at_offset) {
    saved.expression = copy_of(operations);
  } else if (count == 2) {
    saved.offset = static_cast<i32>(operations[1].number);
  }
  rule.saved.push_back(std::move(saved));
}
}  // namespace

bool FrameRule::saves(unsigned number) const { return contains(saved, number, &Saved::number); }

std::size_t FrameRule::memory_use() const {
  std::size_t operations = frame_address.size();
  for (const auto& entry : saved) operations += entry.expression.size();
  return sizeof(*this) + 16 + saved.capacity() * sizeof(Saved) +
         operations * sizeof(DwarfOperation);
}

u64 CallFrames::size_for(const ElfFile& file, Section section) {
  const auto names = names_of(section);
  return file.section(names.back()) == nullptr ? 0 : SectionImage::size_for(file, names);
}

CallFrames::CallFrames(const ElfFile& file, Section section) : image_(file, names_of(section)) {
  open(section);
  // With no search table, libdw decodes and keeps every entry up to the one that it needs.
  if (section == Section::debug_frame || file.section(".eh_frame_hdr") == nullptr)
    decoded_bytes_ += 2 * image_.bytes().size();
}

CallFrames::CallFrames(const SectionImage::Kind& kind, Section section, u64 address, Bytes entries)
    : image_(kind,
             {.name = names_of(section).back(),
              .flags = section == Section::eh_frame ? u64{SHF_ALLOC} : 0,
              .address = address},
             entries) {
  open(section);
}

void CallFrames::open(Section section) {
  if (section == Section::eh_frame) {
    cfi_ = dwarf_getcfi_elf(image_.elf());
  } else if (dwarf_ = dwarf_begin_elf(image_.elf(), DWARF_C_READ, nullptr); dwarf_ != nullptr) {
    cfi_ = dwarf_getcfi(dwarf_);
  }
}

CallFrames::~CallFrames() {
  if (dwarf_ != nullptr) {
    dwarf_end(dwarf_);
  } else if (cfi_ != nullptr) {
    dwarf_cfi_end(cfi_);
  }
}

std::optional<FrameRule> CallFrames::rule_at(u64 address, unsigned register_count) {
  Dwarf_Frame* found = nullptr;
  if (cfi_ == nullptr || dwarf_cfi_addrframe(cfi_, address, &found) != 0) return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> frame(found, std::free);
  decoded_bytes_ += 32;

  FrameRule rule;
  const int return_register = dwarf_frame_info(found, nullptr, nullptr, &rule.is_signal_frame);
  Dwarf_Op* first = nullptr;
  std::size_t count = 0;
  if (return_register < 0 || return_register > 255 || dwarf_frame_cfa(found, &first, &count) != 0 ||
      count == 0)
    return std::nullopt;
  rule.return_register = static_cast<u8>(return_register);
  if (count == 1 && first->atom == DW_OP_bregx && first->number < 256) {
    rule.base_register = static_cast<u8>(first->number);
    rule.base_offset = static_cast<i64>(first->number2);
  } else {
    rule.frame_address = copy_of({first, count});
  }
  rule.saved.reserve(7);  // The most that an ordinary x86-64 frame saves.
  for (unsigned number = 0; number < register_count; ++number) add_register(found, number, rule);
  if (rule.return_register >= register_count) add_register(found, rule.return_register, rule);
  return rule;
}
}  // namespace pipex::formats
