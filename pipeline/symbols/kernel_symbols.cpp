#include "pipeline/symbols/kernel_symbols.h"

#include <fcntl.h>
#include <fmt/core.h>

namespace pipex::pipeline {

std::shared_ptr<Kallsyms> KernelSymbols::kallsyms_of(Dso& kernel) {
  const auto load = [this](const std::string& path) -> std::shared_ptr<Kallsyms> {
    if (auto listing = preloader_.take_kallsyms(path))
      return std::make_shared<Kallsyms>(files_.storage(), std::move(*listing));
    // What the user named may be a pipe, as in --kallsyms <(ssh host cat /proc/kallsyms).
    const UniqueFd file =
        path == files_.options().kallsyms || path == files_.options().guest_kallsyms
            ? UniqueFd(::open(path.c_str(), O_RDONLY | O_CLOEXEC))
            : open_regular_file(path);
    return file ? std::make_shared<Kallsyms>(files_.storage(), file.get()) : nullptr;
  };
  std::string problem = kernel.machine == -1 ? "another kernel; see --kallsyms and --vmlinux"
                                             : "in a guest; see --guestkallsyms";
  // The cache may show what the running kernel hides. Nothing replaces a file that the user named.
  const std::string first = files_.finder().kallsyms_path(kernel);
  const bool is_running = first == "/proc/kallsyms" && files_.options().kallsyms.empty();
  for (const std::string& path :
       {first, is_running
                   ? files_.finder().store().cached(files_.finder().build_id_of(kernel), "kallsyms")
                   : ""}) {
    if (path.empty()) continue;
    try {
      if (auto listing = kallsyms_[path].get_or_load([&] { return load(path); })) return listing;
    } catch (const formats::UnusableFile& error) {
      problem = fmt::format("{}: {}", path, error.what());
    } catch (const std::system_error& error) {
      problem = fmt::format("{}: {}", path, error.what());
    }
  }
  files_.problems.names.note(kernel.path, problem);
  return nullptr;
}

std::shared_ptr<SymbolTable> KernelSymbols::of_kernel(Dso& dso, DsoContents& contents) {
  const std::string reference = dso.reference_symbol.empty() ? "_text" : dso.reference_symbol;
  const auto undo_relocation = [&](std::optional<u64> listed_at) {
    if (listed_at && dso.reference_address != 0)
      contents.kernel_bias = *listed_at - dso.reference_address;
  };
  if (contents.binary && files_.options().kallsyms.empty()) {
    const auto table = std::make_shared<ElfSymbols>(files_.storage(), contents.binary, nullptr);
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

std::shared_ptr<SymbolTable> KernelSymbols::of_module(Dso& dso, DsoContents& contents,
                                                      Dso* kernel) {
  // A module is placed anew at each boot. If the kernel has moved, this is another boot's listing.
  Dso& owner = kernel != nullptr ? *kernel : dso;
  const auto listing = files_.finder().kallsyms_path(owner).empty() ? nullptr : kallsyms_of(owner);
  const auto listed_at = listing ? listing->reference(owner.reference_symbol) : std::nullopt;
  const bool is_other_boot = listed_at && owner.reference_address != 0 &&
                             *listed_at != owner.reference_address &&
                             files_.finder().kallsyms_path(owner) == "/proc/kallsyms";
  if (listing && !is_other_boot && listing->lists_module(dso.short_name()))
    return Kallsyms::table_of(listing, dso.short_name());

  const auto* text = contents.binary ? contents.binary->section(".text") : nullptr;
  contents.kernel_bias = (text != nullptr ? text->address : 0) - dso.start;
  return nullptr;
}

}  // namespace pipex::pipeline
