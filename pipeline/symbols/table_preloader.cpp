#include "pipeline/symbols/table_preloader.h"

namespace pipex::pipeline {

namespace {
constexpr long kMostPreloadsUnderWay = 4;     // Each holds descriptors beyond the file pool's.
constexpr u64 kLeastPreloadedSymbols = 4096;  // Fewer are read sooner than a worker wakes.

// The file pool is guarded by the budget's lock. Null stays null.
ElfRef copy_for_worker(const ElfRef& file) {
  auto* pooled = file ? dynamic_cast<PooledFile*>(&file->source()) : nullptr;
  return pooled != nullptr ? std::make_shared<formats::ElfFile>(pooled->private_copy()) : file;
}
}  // namespace

bool TablePreloader::may_preload(u64 bytes) const {
  const MemoryBudget& budget = files_.storage().budget;
  return workers_.jobs() > 1 && preloads_under_way_.use_count() <= kMostPreloadsUnderWay &&
         budget.available() >= bytes + budget.quota(quotas::kFreeBesidePreloads);
}

void TablePreloader::preload(Dso& dso) {
  if (dso.kind == DsoKind::kernel) return preload_kallsyms(dso);
  if (dso.kind != DsoKind::file || dso.was_evicted || (dso.contents && dso.contents->preloads))
    return;
  try {
    dso.is_being_fetched =
        !dso.contents && files_.debug_finder().fetch_ahead(dso, files_.options().needs_sources());
    if (dso.is_being_fetched || !may_preload(0)) return;
    const auto contents = files_.contents_of(dso);
    contents->preloads = std::make_shared<DsoPreloads>();
    if (!contents->symbols.was_tried()) preload_symbols(dso, *contents);
    if (!contents->sources.was_tried() && files_.options().needs_sources())
      preload_sources(dso, *contents);
  } catch (const formats::UnusableFile&) {
    // Naming an offset will meet the same error, and report it.
  }
}

bool TablePreloader::is_preloading(const Dso& dso) const {
  if (dso.is_in_kernel()) return kallsyms_ && !kallsyms_->is_ready();
  if (dso.is_being_fetched) return true;
  const DsoPreloads* preloads = dso.contents ? dso.contents->preloads.get() : nullptr;
  return preloads != nullptr && ((preloads->symbols && !preloads->symbols->is_ready()) ||
                                 (preloads->sources && !preloads->sources->is_ready()));
}

void TablePreloader::preload_kallsyms(const Dso& kernel) {
  // A listing that is never hit cannot be evicted, so there is one at most.
  if (!kallsyms_path_.empty() || !may_preload(2 * Kallsyms::kUsualSize)) return;
  if (!files_.options().vmlinux.empty() && files_.options().kallsyms.empty()) return;
  const std::string path = files_.finder().kallsyms_path(kernel);
  const auto file = std::make_shared<UniqueFd>(open_regular_file(path));
  if (!*file) return;
  kallsyms_path_ = path;
  kallsyms_.emplace(workers_, files_.storage().budget, Kallsyms::kUsualSize, preloads_under_way_,
                    [file](const std::stop_token& stop) {
                      return Kallsyms::Listing::read(file->get(), 2 * Kallsyms::kUsualSize, stop);
                    });
}

void TablePreloader::preload_symbols(Dso& dso, DsoContents& contents) {
  if (!contents.binary || contents.binary->section(".gnu_debugdata") != nullptr) return;
  const ElfRef debug = files_.symbol_file_of(dso, contents);
  const u64 count = ElfSymbols::count_symbols(contents.binary, debug);
  // Sorting takes half as much again.
  const u64 bytes = std::min(count, kGiB) * sizeof(AddressEntry) * 3 / 2;
  if (count < kLeastPreloadedSymbols || !may_preload(bytes)) return;
  contents.preloads->symbols.emplace(
      workers_, files_.storage().budget, bytes, preloads_under_way_,
      [binary = copy_for_worker(contents.binary), debug = copy_for_worker(debug)](
          const std::stop_token&) { return ElfSymbols::read_entries(binary, debug); });
}

void TablePreloader::preload_sources(Dso& dso, DsoContents& contents) {
  const DsoFiles::DwarfFiles files = files_.dwarf_files_of(dso, contents);
  if (!files.debug || !files.debug->is_compressed(*files.debug->section(".debug_info"))) return;
  constexpr u64 kInflaterBytes = 4 * kMiB;
  if (!may_preload(kInflaterBytes)) return;
  contents.preloads->sources.emplace(
      workers_, files_.storage().budget, kInflaterBytes, preloads_under_way_,
      [storage = files_.storage(),
       copies =
           SourceTables::Files{copy_for_worker(files.debug), copy_for_worker(files.shared), {}, {}},
       with_lines = files_.options().lines](const std::stop_token&) {
        SourceTables::Inflated inflated;
        SourceTables::open(storage, copies, with_lines, inflated);
        return inflated;
      });
}

std::optional<Kallsyms::Listing> TablePreloader::take_kallsyms(const std::string& path) {
  if (kallsyms_path_.empty()) kallsyms_path_ = path;
  return kallsyms_ && path == kallsyms_path_ ? kallsyms_->take() : std::nullopt;
}

}  // namespace pipex::pipeline
