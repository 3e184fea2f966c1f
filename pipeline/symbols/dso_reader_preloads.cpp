// The part of DsoReader that has workers read tables before they are needed.
#include "pipeline/symbols/dso_preloads.h"
#include "pipeline/symbols/dso_reader.h"

namespace pipex::pipeline {
namespace {
constexpr long kMostPreloadsUnderWay = 4;     // Each holds descriptors beyond the file pool's.
constexpr u64 kLeastPreloadedSymbols = 4096;  // Fewer are read sooner than a worker wakes.

template <class T>
bool is_untried(const OnDemand<T>& part) {
  return part.state() == OnDemand<T>::State::not_tried;
}

// The file pool belongs to the chain's thread. Null stays null.
ElfRef copy_for_worker(const ElfRef& file) {
  auto* pooled = file ? dynamic_cast<PooledFile*>(&file->source()) : nullptr;
  return pooled != nullptr ? std::make_shared<formats::ElfFile>(pooled->private_copy()) : file;
}
}  // namespace

bool DsoReader::may_preload(u64 bytes) const {
  const MemoryBudget& budget = storage_.budget;
  return workers_ != nullptr && workers_->size() > 0 &&
         preloads_under_way_.use_count() <= kMostPreloadsUnderWay &&
         budget.available() >= bytes + budget.quota(quotas::kFreeBesidePreloads);
}

void DsoReader::preload(Dso& dso) {
  if (dso.kind == DsoKind::kernel) return preload_kallsyms(dso);
  if (dso.kind != DsoKind::file || dso.was_evicted || (dso.contents && dso.contents->preloads))
    return;
  try {
    dso.is_being_fetched =
        !dso.contents && finder_.fetch_ahead(dso, options_.inlines || options_.lines);
    if (dso.is_being_fetched || !may_preload(0)) return;
    const auto contents = contents_of(dso);
    contents->preloads = std::make_shared<DsoPreloads>();
    if (is_untried(contents->symbols)) preload_symbols(dso, *contents);
    if (is_untried(contents->sources) && (options_.inlines || options_.lines))
      preload_sources(dso, *contents);
  } catch (const formats::UnusableFile&) {
    // Naming an offset will meet the same error, and report it.
  }
}

bool DsoReader::is_preloading(const Dso& dso) const {
  if (dso.is_in_kernel()) {
    return std::ranges::any_of(kallsyms_preloads_,
                               [](const auto& entry) { return !entry.second.is_ready(); });
  }
  if (dso.is_being_fetched) return true;
  const DsoPreloads* preloads = dso.contents ? dso.contents->preloads.get() : nullptr;
  return preloads != nullptr && ((preloads->symbols && !preloads->symbols->is_ready()) ||
                                 (preloads->sources && !preloads->sources->is_ready()));
}

void DsoReader::preload_kallsyms(const Dso& kernel) {
  // A listing that is never hit cannot be evicted, so there is one at most.
  if (!kallsyms_preloads_.empty() || !kallsyms_.empty() || !may_preload(2 * Kallsyms::kUsualSize))
    return;
  if (!options_.vmlinux.empty() && options_.kallsyms.empty()) return;
  const std::string path = finder_.kallsyms_path(kernel);
  const auto file = std::make_shared<UniqueFd>(open_regular_file(path));
  if (!*file) return;
  kallsyms_preloads_.try_emplace(path, *workers_, storage_.budget, Kallsyms::kUsualSize,
                                 preloads_under_way_, [file](const std::stop_token& stop) {
                                   return Kallsyms::Listing::read(file->get(),
                                                                  2 * Kallsyms::kUsualSize, stop);
                                 });
}

void DsoReader::preload_symbols(Dso& dso, DsoContents& contents) {
  if (!contents.binary || contents.binary->section(".gnu_debugdata") != nullptr) return;
  const ElfRef debug = symbol_file_of(dso, contents);
  const u64 count = ElfSymbols::count_symbols(contents.binary, debug);
  // Sorting takes half as much again.
  const u64 bytes = std::min(count, kGiB) * sizeof(AddressEntry) * 3 / 2;
  if (count < kLeastPreloadedSymbols || !may_preload(bytes)) return;
  contents.preloads->symbols.emplace(
      *workers_, storage_.budget, bytes, preloads_under_way_,
      [binary = copy_for_worker(contents.binary), debug = copy_for_worker(debug)](
          const std::stop_token&) { return ElfSymbols::read_entries(binary, debug); });
}

void DsoReader::preload_sources(Dso& dso, DsoContents& contents) {
  const DebugFiles files = debug_files_of(dso, contents);
  if (!files.debug || !files.debug->is_compressed(*files.debug->section(".debug_info"))) return;
  constexpr u64 kInflaterBytes = 4 * kMiB;
  if (!may_preload(kInflaterBytes)) return;
  contents.preloads->sources.emplace(
      *workers_, storage_.budget, kInflaterBytes, preloads_under_way_,
      [storage = storage_,
       copies =
           SourceTables::Files{copy_for_worker(files.debug), copy_for_worker(files.shared), {}, {}},
       with_lines = options_.lines](const std::stop_token&) {
        return SourceTables::inflate(storage, copies, with_lines);
      });
}

}  // namespace pipex::pipeline
