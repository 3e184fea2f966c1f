// The part of DsoReader that chooses and relocates the symbols of kernels and modules.
#include <fcntl.h>
#include <fmt/core.h>

#include "formats/errors.h"
#include "pipeline/symbols/dso_reader.h"
#include "pipeline/symbols/elf_symbols.h"

namespace pipex::pipeline {

std::shared_ptr<Kallsyms> DsoReader::kallsyms_of(Dso& kernel) {
  const auto load = [this](const std::string& path) -> std::shared_ptr<Kallsyms> {
    const auto preload = kallsyms_preloads_.find(path);
    if (auto listing = preload != kallsyms_preloads_.end() ? preload->second.take() : std::nullopt)
      return std::make_shared<Kallsyms>(storage_, std::move(*listing));
    // What the user named may be a pipe, as in --kallsyms <(ssh host cat /proc/kallsyms).
    const UniqueFd file = path == options_.kallsyms || path == options_.guest_kallsyms
                              ? UniqueFd(::open(path.c_str(), O_RDONLY | O_CLOEXEC))
                              : open_regular_file(path);
    return file ? std::make_shared<Kallsyms>(storage_, file.get()) : nullptr;
  };
  std::string problem = kernel.machine == -1 ? "another kernel; see --kallsyms and --vmlinux"
                                             : "in a guest; see --guestkallsyms";
  // The cache may show what the running kernel hides. A file that the user named has no stand-in.
  const std::string first = finder_.kallsyms_path(kernel);
  const bool is_running = first == "/proc/kallsyms" && options_.kallsyms.empty();
  for (const std::string& path :
       {first, is_running ? finder_.cached(finder_.build_id_of(kernel), "kallsyms") : ""}) {
    if (path.empty()) continue;
    try {
      if (auto listing = kallsyms_[path].get_or_load([&] { return load(path); })) return listing;
    } catch (const formats::UnusableFile& error) {
      problem = fmt::format("{}: {}", path, error.what());
    } catch (const std::system_error& error) {
      problem = fmt::format("{}: {}", path, error.what());
    }
  }
  name_problems_.note(kernel.path, problem);
  return nullptr;
}

std::shared_ptr<SymbolTable> DsoReader::load_kernel_symbols(Dso& dso, DsoContents& contents) {
  const std::string reference = dso.reference_symbol.empty() ? "_text" : dso.reference_symbol;
  const auto undo_relocation = [&](std::optional<u64> listed_at) {
    if (listed_at && dso.reference_address != 0)
      contents.kernel_bias = *listed_at - dso.reference_address;
  };
  if (contents.binary && options_.kallsyms.empty()) {
    const auto table = std::make_shared<ElfSymbols>(storage_, contents.binary, nullptr);
    undo_relocation(table->find_label(reference));
    if (table->is_complete()) return table;
  }
  contents.binary = nullptr;  // Its addresses may differ from those in kallsyms.
  contents.kernel_bias = 0;
  const auto listing = kallsyms_of(dso);
  if (!listing) return nullptr;
  undo_relocation(listing->reference(reference));
  return Kallsyms::table_of(listing, "");
}

std::shared_ptr<SymbolTable> DsoReader::load_module_symbols(Dso& dso, DsoContents& contents,
                                                            Dso* kernel) {
  // A module is placed anew at each boot. If the kernel has moved, this is another boot's listing.
  Dso& owner = kernel != nullptr ? *kernel : dso;
  const auto listing = finder_.kallsyms_path(owner).empty() ? nullptr : kallsyms_of(owner);
  const auto listed_at = listing ? listing->reference(owner.reference_symbol) : std::nullopt;
  const bool is_other_boot = listed_at && owner.reference_address != 0 &&
                             *listed_at != owner.reference_address &&
                             finder_.kallsyms_path(owner) == "/proc/kallsyms";
  if (listing && !is_other_boot && listing->lists_module(dso.short_name()))
    return Kallsyms::table_of(listing, dso.short_name());

  const auto* text = contents.binary ? contents.binary->section(".text") : nullptr;
  contents.kernel_bias = (text != nullptr ? text->address : 0) - dso.start;
  return load_elf_symbols(dso, contents);
}

}  // namespace pipex::pipeline
