#include "test/fuzz/binary_targets.h"

#include <fmt/core.h>
#include <cstdio>
#include <set>

#include "formats/dwarf/paged_call_frames.h"
#include "formats/dwarf/unwind_step.h"
#include "formats/elf/go_functions.h"
#include "formats/errors.h"
#include "pipeline/io/inflated.h"
#include "pipeline/symbols/elf_symbols.h"
#include "pipeline/symbols/source_tables.h"

namespace pipex::test {
namespace {
struct FuzzedBinary {
  // Addresses all over its code.
  std::vector<u64> addresses() const {
    std::vector<u64> found;
    for (const formats::ElfSection& section : file->sections()) {
      for (u64 at = 0; (section.name == ".text" || section.name == ".plt") &&
                       at < std::min<u64>(section.size, 96) && found.size() < 128;
           at += 2)
        found.push_back(section.address + at);
    }
    return found;
  }
  void note(const std::string& text) {
    outcome.digest = outcome.digest * 31 + std::hash<std::string>()(text);
  }
  void note_name(const std::string& name) {
    if (!name.empty() && names.insert(name).second) ++outcome.items;
    note(name);
  }

  pipeline::MemoryBudget budget{32 * kMiB};
  pipeline::ScratchFile scratch;
  pipeline::Storage storage{budget, scratch};
  std::shared_ptr<const formats::ElfFile> file;
  std::set<std::string> names;
  FuzzOutcome outcome;
};

FuzzOutcome fuzz_binary(Bytes input, const std::function<void(FuzzedBinary&)>& read) {
  FuzzedBinary binary;
  try {
    binary.file = std::make_shared<formats::ElfFile>(
        std::make_shared<formats::MemoryImage>(Buffer(input.begin(), input.end())));
    read(binary);
  } catch (const formats::UnusableFile& error) {
    return {FuzzOutcome::Kind::refused, error.what()};
  } catch (const pipeline::NoRoomOnDisk& error) {
    return {FuzzOutcome::Kind::refused, error.what()};
  }
  return binary.outcome;
}

void step_by(const formats::FrameRule& rule, FuzzedBinary& binary) {
  const std::vector<u64> values(24, 0x1000);
  const std::vector<u64> stack(64, 0x1010);
  const auto& abi = *formats::Abi::find("x86_64", 2);
  auto state = formats::FrameState::from_sample(abi, {2, 0xffffff, formats::Words(values)},
                                                std::as_bytes(std::span(stack)))
                   .value();
  binary.note(fmt::format("{} {}", static_cast<int>(state.step(rule)), rule.base_offset));
  binary.outcome.items = 1;
}

std::string built_with(const std::string& flags) {
  const std::string command = fmt::format(R"sh(d=$(mktemp -d) && cd "$d" && echo '
void far(int);
static inline __attribute__((always_inline)) void inner(int n) {{ far(n); if (n) far(2); }}
void outer(int n) {{ inner(n + 1); far(3); }}' >a.c &&
gcc -O2 -g -fPIC -shared -nostdlib -Wl,-z,noseparate-code,-z,norelro -fdebug-prefix-map="$d"=. {} a.c && cat a.out; rm -r "$d")sh",
                                          flags);
  const std::unique_ptr<FILE, decltype(&::pclose)> pipe(::popen(command.c_str(), "r"), ::pclose);
  std::string image(64 * kKiB, '\0');
  image.resize(std::fread(image.data(), 1, image.size(), pipe.get()));
  return image;
}
}  // namespace

FuzzOutcome fuzz_elf(Bytes input) {
  return fuzz_binary(input, [](FuzzedBinary& binary) {
    binary.note(binary.file->debug_link().first + binary.file->shared_debug_link().first +
                binary.file->build_id().hex());
    const auto go = formats::GoFunctions::of(*binary.file);
    const pipeline::ElfSymbols symbols(binary.storage, binary.file, nullptr);
    for (const u64 address : binary.addresses()) {
      if (symbols.start_of(address)) binary.note_name(symbols.name_of(address, true));
      if (const auto function = go ? go->function_at(address) : std::nullopt)
        binary.note(go->name_of(*function) + go->line_at(*function, address).first);
      binary.note(std::to_string(binary.file->address_of(address).value_or(0)));
    }
  });
}

FuzzOutcome fuzz_dwarf(Bytes input) {
  return fuzz_binary(input, [](FuzzedBinary& binary) {
    const auto itself = [&binary](const std::string&, const std::string&) { return binary.file; };
    pipeline::SourceTables tables(
        binary.storage,
        {binary.file, binary.file, itself, [](const std::string&) {},
         [&binary] {
           return binary.file->section(".debug_cu_index") != nullptr ? binary.file : nullptr;
         }},
        true);
    for (const u64 address : binary.addresses()) {
      for (const pipeline::SourcePlace& place : tables.places_at(address)) {
        binary.note_name(place.function);
        binary.note(fmt::format("{}:{}", place.file, place.line));
      }
      if (address % 32 == 0) tables.spill();
    }
  });
}

FuzzOutcome fuzz_call_frames(Bytes input) {
  return fuzz_binary(input, [](FuzzedBinary& binary) {
    using Section = formats::CallFrames::Section;
    for (const Section section : {Section::eh_frame, Section::debug_frame}) {
      const u64 size = formats::CallFrames::size_for(*binary.file, section);
      if (size == 0) continue;
      formats::PagedCallFrames paged(*binary.file, section,
                                     pipeline::inflater_to_scratch(binary.storage));
      paged.for_each_entry([&](u64 entry, u64, u64 end) {
        if (const auto rule = paged.rule_at(entry, end - 1, 16)) step_by(*rule, binary);
      });
      if (size > kMiB) continue;
      formats::CallFrames whole(*binary.file, section);
      for (const u64 address : binary.addresses()) {
        if (const auto rule = whole.rule_at(address, 16)) step_by(*rule, binary);
      }
    }
  });
}

std::vector<std::string> binary_seeds() {
  return {built_with("-gdwarf-5"),
          built_with("-gdwarf-4 -fno-asynchronous-unwind-tables -fno-unwind-tables"),
          built_with("-gz")};
}

}  // namespace pipex::test
