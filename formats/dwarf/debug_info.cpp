#include "formats/dwarf/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <sys/mman.h>

#include <algorithm>
#include <unordered_map>

#include "formats/errors.h"
#include "formats/unique_fd.h"

namespace pipex::formats {
namespace {
std::vector<std::string> entry_section_names(const std::string& suffix = "") {
  std::vector<std::string> names{".debug_info",        ".debug_abbrev",  ".debug_str",
                                 ".debug_str_offsets", ".debug_addr",    ".debug_ranges",
                                 ".debug_rnglists",    ".debug_line_str"};
  for (auto& name : names) name += suffix;
  return names;
}

std::vector<std::string> entry_and_line_section_names() {
  auto names = entry_section_names();
  names.emplace_back(".debug_line");
  return names;
}

std::vector<std::string> debug_section_names(bool with_lines) {
  return with_lines ? entry_and_line_section_names() : entry_section_names();
}

const char* text_attribute(Dwarf_Die& entry, std::initializer_list<unsigned> names) {
  Dwarf_Attribute attribute;
  for (const unsigned name : names) {
    if (const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute)))
      return text;
  }
  return nullptr;
}

u64 number_attribute(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number) == 0 ? number : 0;
}

void add_range(std::vector<AddressEntry>& ranges, u64 start, u64 end, std::size_t ref) {
  if (start < end)
    ranges.push_back(
        {start, static_cast<u32>(std::min<u64>(end - start, ~u32{0})), static_cast<u32>(ref)});
}

// Returns whether the entry has code. The linker leaves code that it discarded at address zero or
// one.
bool add_ranges_of(Dwarf_Die& entry, std::vector<AddressEntry>& ranges, std::size_t ref) {
  const std::size_t before = ranges.size();
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&entry, at, &base, &start, &end)) > 0;) {
    if (start > 1) add_range(ranges, start, end, ref);
  }
  return ranges.size() > before;
}

// Cuts nested ranges into disjoint ones, each belonging to the innermost. Inner ones have larger
// refs.
std::vector<AddressEntry> innermost_ranges(std::vector<AddressEntry> nested) {
  std::ranges::sort(nested, {},
                    [](const AddressEntry& range) { return std::pair(range.start, range.ref); });
  std::vector<AddressEntry> flat;
  std::vector<AddressEntry> open;  // A heap by ref.
  u64 done = 0;
  const auto emit_up_to = [&](u64 limit) {
    while (!open.empty() && done < limit) {
      const u64 end = open[0].start + open[0].size;
      add_range(flat, done, std::min(end, limit), open[0].ref);
      done = std::max(done, std::min(end, limit));
      if (end > limit) break;
      std::ranges::pop_heap(open, {}, &AddressEntry::ref);
      open.pop_back();
    }
    done = limit;
  };
  for (const AddressEntry& range : nested) {
    emit_up_to(range.start);
    open.push_back(range);
    std::ranges::push_heap(open, {}, &AddressEntry::ref);
  }
  emit_up_to(~u64{0});
  return flat;
}

class UnitReader {
 public:
  explicit UnitReader(UnitTables& tables) : tables_(tables) {}

  // Returns how many rows libdw now keeps.
  std::size_t read_lines(Dwarf_Die& unit) {
    Dwarf_Lines* rows = nullptr;
    std::size_t count = 0;
    if (dwarf_getsrclines(&unit, &rows, &count) != 0) return 0;
    dwarf_getsrcfiles(&unit, &files_, nullptr);
    for (std::size_t i = 0; i + 1 < count; ++i) {
      Dwarf_Line* row = dwarf_onesrcline(rows, i);
      Dwarf_Addr start = 0;
      Dwarf_Addr end = 0;
      bool ends_sequence = false;
      int number = 0;
      dwarf_lineaddr(row, &start);
      dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &end);
      dwarf_lineendsequence(row, &ends_sequence);
      if (ends_sequence || start >= end || dwarf_lineno(row, &number) != 0) continue;
      add_range(tables_.line_ranges, start, end, tables_.lines.size());
      tables_.lines.push_back(
          {intern(dwarf_linesrc(row, nullptr, nullptr)), static_cast<u32>(number)});
    }
    return count;
  }

  void read_calls(Dwarf_Die& unit) {
    visit_children(unit, UnitTables::kNoCaller, 0, Scope::declarations);
    tables_.call_ranges = innermost_ranges(std::move(ranges_));
  }

 private:
  enum class Scope : u8 { declarations, code };

  void visit_children(Dwarf_Die& parent, u32 caller, int depth, Scope scope) {
    constexpr int kDeepest = 512;
    Dwarf_Die entry;
    if (depth > kDeepest || dwarf_child(&parent, &entry) != 0) return;
    do {
      switch (dwarf_tag(&entry)) {
        case DW_TAG_inlined_subroutine:
          if (scope == Scope::code) visit_call(entry, caller, depth);
          break;
        case DW_TAG_subprogram: {
          std::vector<AddressEntry> own_code;
          visit_children(entry, UnitTables::kNoCaller, depth + 1,
                         add_ranges_of(entry, own_code, 0) ? Scope::code : Scope::declarations);
          break;
        }
        case DW_TAG_lexical_block:
        case DW_TAG_try_block:
        case DW_TAG_catch_block:
        case DW_TAG_namespace:
        case DW_TAG_module:
        case DW_TAG_class_type:
        case DW_TAG_structure_type:
        case DW_TAG_union_type:
        case DW_TAG_enumeration_type:
          visit_children(entry, caller, depth + 1, scope);
          break;
        default:
          break;
      }
    } while (dwarf_siblingof(&entry, &entry) == 0);
  }

  void visit_call(Dwarf_Die& entry, u32 caller, int depth) {
    const auto index = static_cast<u32>(tables_.calls.size());
    add_ranges_of(entry, ranges_, index);
    const char* file =
        files_ == nullptr
            ? nullptr
            : dwarf_filesrc(files_, number_attribute(entry, DW_AT_call_file), nullptr, nullptr);
    const char* name =
        text_attribute(entry, {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name});
    tables_.calls.push_back({intern(name), intern(file),
                             static_cast<u32>(number_attribute(entry, DW_AT_call_line)), caller});
    visit_children(entry, index, depth + 1, Scope::code);
  }

  u32 intern(const char* text) {
    if (text == nullptr) return 0;
    const auto [place, is_new] = offsets_.try_emplace(text, static_cast<u32>(tables_.texts.size()));
    if (is_new) tables_.texts.insert(tables_.texts.end(), text, text + std::strlen(text) + 1);
    return place->second;
  }

  UnitTables& tables_;
  Dwarf_Files* files_ = nullptr;
  std::vector<AddressEntry> ranges_;
  std::unordered_map<const char*, u32> offsets_;
};

// libdw can join a split unit only to a file that it opens itself, by the name in the skeleton. So
// that name is briefly replaced with the name of our own, inflated copy. Returns the copy's size.
u64 join_split_unit(Dwarf_Die& skeleton, MutableBytes name, const ElfFile& file, Dwarf_Die& split) {
  const SectionImage image(file, entry_section_names(".dwo"));
  const UniqueFd copy(::memfd_create("dwo", MFD_CLOEXEC));
  const std::string path = "/proc/self/fd/" + std::to_string(copy.get());
  if (!copy || name.size() <= path.size() ||
      ::write(copy.get(), image.bytes().data(), image.bytes().size()) != std::ssize(image.bytes()))
    return 0;
  const Buffer original(name.begin(), name.begin() + std::ssize(path) + 1);
  std::memcpy(name.data(), path.c_str(), original.size());
  dwarf_cu_info(skeleton.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
  std::ranges::copy(original, name.begin());
  return image.bytes().size();
}
}  // namespace

void DebugInfo::Closer::operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }

u64 DebugInfo::size_for(const ElfFile& file, const ElfFile* shared, bool with_lines) {
  const auto names = debug_section_names(with_lines);
  return SectionImage::size_for(file, names) +
         (shared != nullptr ? SectionImage::size_for(*shared, names) : 0);
}

DebugInfo::DebugInfo(const ElfFile& file, const ElfFile* shared, bool with_lines)
    : with_lines_(with_lines),
      memory_use_(size_for(file, shared, with_lines)),
      image_(file, debug_section_names(with_lines)),
      dwarf_(dwarf_begin_elf(image_.elf(), DWARF_C_READ, nullptr)) {
  if (!dwarf_) throw UnusableFile(dwarf_errmsg(-1));
  if (shared == nullptr) return;
  shared_image_.emplace(*shared, entry_and_line_section_names());
  shared_dwarf_.reset(dwarf_begin_elf(shared_image_->elf(), DWARF_C_READ, nullptr));
  dwarf_setalt(dwarf_.get(), shared_dwarf_.get());
}

std::vector<AddressEntry> DebugInfo::list_units(std::vector<u64>& unit_offsets) {
  // .debug_aranges would be quicker, but clang leaves it out.
  std::vector<AddressEntry> ranges;
  Dwarf_Die unit;
  for (Dwarf_CU* at = nullptr;
       dwarf_get_units(dwarf_.get(), at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
    memory_use_ += 1536;
    if (unit.addr != nullptr && add_ranges_of(unit, ranges, unit_offsets.size()))
      unit_offsets.push_back(dwarf_dieoffset(&unit));
  }
  return ranges;
}

UnitTables DebugInfo::read_unit(u64 offset, const FindSplitFile& find_split_file) {
  UnitTables tables;
  Dwarf_Die unit;
  if (dwarf_offdie(dwarf_.get(), offset, &unit) == nullptr) return tables;
  UnitReader reader(tables);
  memory_use_ += 16 * kKiB + (with_lines_ ? 56 * reader.read_lines(unit) : 0);
  if (const char* name = text_attribute(unit, {DW_AT_dwo_name, DW_AT_GNU_dwo_name})) {
    const char* directory = text_attribute(unit, {DW_AT_comp_dir});
    Dwarf_Die split{};
    if (const auto file = find_split_file(name, directory != nullptr ? directory : ".")) {
      memory_use_ +=
          join_split_unit(unit, image_.rest_of_section(".debug_str", name), *file, split);
    }
    if (split.addr == nullptr) {
      tables.missing_split_file = name;
      return tables;
    }
    unit = split;
  }
  reader.read_calls(unit);
  return tables;
}
}  // namespace pipex::formats
