#include "pipeline/views/annotate/function_code.h"

#include <elf.h>
#include <fmt/core.h>
#include <algorithm>

#include "formats/elf/demangle.h"
#include "formats/errors.h"
#include "formats/text/short_name.h"
#include "pipeline/core/largest_distance.h"

namespace pipex::pipeline {

namespace {
using formats::UnusableFile;

class CodeReader {
 public:
  // `offset` is that of any sample in the function.
  CodeReader(const HotFunction& function, u64 offset, ProfileBinaries& binaries)
      : binaries_(binaries), dso_(usable_dso(function, binaries)) {
    const auto symbol = binaries_.names().symbol_at(dso_, offset, nullptr);
    if (dso_.kind == DsoKind::kernel && !(dso_.contents && dso_.contents->binary))
      throw UnusableFile("the kernel's code needs --vmlinux");
    const FoundBinary& found = binaries_.finder().open(dso_);
    if (!found.file) throw UnusableFile(fmt::format("{}: {}", dso_.path, found.problem));
    if (!symbol) throw UnusableFile("no symbol says where its code starts and ends");
    if (!found.is_verified &&
        binaries_.names().symbol_name(dso_, offset - symbol->offset, nullptr) != function.name)
      throw UnusableFile(dso_.path + " has a different function at that address");
    file_.emplace(found.file);
    start_ = symbol->start;
    shift_ = start_ + symbol->offset - offset;
  }

  u64 address_of(u64 offset) const { return offset + shift_; }

  bool holds(u64 address) {
    const auto symbol = binaries_.names().symbol_at(dso_, address - shift_, nullptr);
    return symbol && symbol->start == start_;
  }

  // Subtracts the memory that the steps need from `room`.
  std::vector<FunctionCode::Step> read(u64 last_sampled, const Objdump& objdump, u64& room) {
    constexpr u64 kBytesPerCodeByte = 64;  // An instruction of four bytes, twice over.
    const u64 end = end_after(last_sampled);
    if (end - start_ > room / kBytesPerCodeByte)
      throw UnusableFile("its code does not fit the --memory-limit");
    std::vector<FunctionCode::Step> steps;

    u64 bytes = (end - start_) * kBytesPerCodeByte;
    for (formats::Instruction& instruction : objdump.disassemble(*file_, start_, end)) {
      if (const auto& target = instruction.target) {
        if (const std::string name = name_of(*target); !name.empty())
          instruction.text.insert(target->place, " <" + name + '>');
      }
      steps.push_back(
          {instruction.address, std::move(instruction.text), {}, places_at(instruction.address)});
      for (const SourcePlace& place : steps.back().places)
        bytes += sizeof(place) + place.function.size() + place.file.size();
      if (bytes > room) throw UnusableFile("its code does not fit the --memory-limit");
    }
    room -= bytes;
    return steps;
  }

 private:
  static Dso& usable_dso(const HotFunction& function, ProfileBinaries& binaries) {
    Dso* dso = binaries.dso_of(function.module);
    if (dso == nullptr ||
        (dso->kind != DsoKind::file && dso->kind != DsoKind::vdso && dso->kind != DsoKind::kernel))
      throw UnusableFile(dso != nullptr && dso->kind == DsoKind::module
                             ? "kernel modules are not disassembled"
                             : "its code does not come from a single binary");
    return *dso;
  }

  u64 end_after(u64 inside) {
    return inside + largest_distance_where([&](u64 further) { return holds(inside + further); }) +
           1;
  }

  std::string readable(const std::string& symbol) const {
    if (!binaries_.finder().options().demangle) return symbol;
    return formats::short_name(formats::demangle(symbol));
  }
  std::string readable_label(const std::string& label) const {
    const std::size_t end = std::min(label.find_first_of("@+"), label.size());
    return readable(label.substr(0, end)) + label.substr(end);
  }
  // objdump lacks the debug file, and so may name code after whatever symbol comes before it.
  std::string name_of(const formats::Instruction::Target& target) {
    const bool is_code =
        std::ranges::any_of(file_->sections(), [&target](const formats::ElfSection& section) {
          return (section.flags & SHF_EXECINSTR) != 0 && section.holds(target.address);
        });
    const bool is_exact = target.label.find("+0x") == std::string::npos;
    const auto symbol = is_code
                            ? binaries_.names().symbol_at(dso_, target.address - shift_, nullptr)
                            : std::nullopt;
    if (!symbol || symbol->start + symbol->offset != target.address)
      return is_exact || (!is_code && target.label.find('@') == std::string::npos)
                 ? readable_label(target.label)
                 : "";
    const std::string name =
        formats::short_name(binaries_.names().symbol_name(dso_, symbol->start - shift_, nullptr));
    if (!name.ends_with(".cold") && target.label.find(".cold") != std::string::npos)
      return fmt::format("{}.cold+{:#x}", name, symbol->offset);
    return symbol->offset == 0 ? name : fmt::format("{}+{:#x}", name, symbol->offset);
  }
  std::vector<SourcePlace> places_at(u64 address) {
    std::vector<SourcePlace> places = binaries_.lines().source_at(dso_, address - shift_);
    std::ranges::reverse(places);
    if (!binaries_.finder().options().inlines && !places.empty()) places.resize(1);
    for (SourcePlace& place : places) {
      const auto [known, is_new] = names_.try_emplace(place.function);
      if (is_new) known->second = readable(place.function);
      place.function = known->second;
    }
    return places;
  }

  ProfileBinaries& binaries_;
  Dso& dso_;
  std::optional<formats::ElfFile> file_;
  u64 start_ = 0, shift_ = 0;
  std::map<std::string, std::string> names_;
};

std::vector<SourcePlace> places_of_entry(const Profile& profile, u32 entry) {
  std::vector<SourcePlace> places;
  for (const FrameId id : profile.frames_of(profile.entries[entry].stack)) {
    const ProfileFrame frame = profile.frames[id];
    places.insert(places.begin(),
                  {frame.is_inlined ? formats::short_name(profile.texts[frame.function]) : "",
                   std::string(profile.texts[frame.file]), frame.file != 0 ? frame.line : 0});
  }
  return places;
}
}  // namespace

FunctionCode::FunctionCode(const Profile& profile, const HotFunction& function,
                           ProfileBinaries& binaries, const Objdump& objdump, u64 most_bytes) {
  struct Sampled {
    Weight weight;
    u32 entry = 0;
  };
  std::map<u64, Sampled> sampled;  // By offset.
  for (const u32 entry : function.entries) {
    const u64 offset = profile.frames[profile.entries[entry].leaf].offset;
    if (offset != 0) sampled[offset].entry = entry;
    (offset != 0 ? sampled[offset].weight : unplaced) += profile.entries.value(entry);
  }
  if (sampled.empty()) return;
  try {
    // A pprof file does not tell apart the symbols of one name, such as a function's cold part.
    for (auto next = sampled.begin(); next != sampled.end();) {
      CodeReader code(function, next->first, binaries);
      const auto end = std::find_if(std::next(next), sampled.end(), [&code](const auto& place) {
        return !code.holds(code.address_of(place.first));
      });
      std::vector<FunctionCode::Step> part =
          code.read(code.address_of(std::prev(end)->first), objdump, most_bytes);
      for (; next != end; ++next) {
        const auto after =
            std::ranges::upper_bound(part, code.address_of(next->first), {}, &Step::address);
        (after != part.begin() ? after[-1] : part.front()).weight += next->second.weight;
      }
      std::ranges::move(part, std::back_inserter(steps));
    }
  } catch (const UnusableFile& error) {
    steps.clear();
    problem = error.what();
    for (const auto& [offset, place] : sampled) {
      const ProfileFrame leaf = profile.frames[profile.entries[place.entry].leaf];
      steps.push_back({profile.elf_address_of(leaf).value_or(offset), "", place.weight,
                       places_of_entry(profile, place.entry)});
    }
  }
}

}  // namespace pipex::pipeline
