#include "pipeline/binaries/debug_file_finder.h"

#include <fmt/core.h>

#include <filesystem>

namespace pipex::pipeline {

using formats::BuildId;

namespace {
// Two files may have one build ID, but hardly the same size of code too.
bool has_code_of(const formats::ElfFile& debug, const formats::ElfFile* binary) {
  const formats::ElfSection* wanted = binary != nullptr ? binary->section(".text") : nullptr;
  const formats::ElfSection* code = debug.section(".text");
  return wanted == nullptr || code == nullptr || code->size == wanted->size;
}
}  // namespace

ElfRef DebugFileFinder::find_debug_file(const Dso& dso, const formats::ElfFile* binary) {
  if (dso.found && dso.found->miss == Miss::replaced_while_recording) return nullptr;
  if (dso.shares_build_id) {
    if (ElfRef own = store_.find_own_copy(dso, "debug")) return own;
    if (binary == nullptr) return nullptr;
  }
  const BuildId id = binary != nullptr ? binary->build_id() : dso.build_id;
  const auto [link, crc] = binary != nullptr ? binary->debug_link() : std::pair<std::string, u32>();
  const std::string directory = directory_of(dso.path);
  std::vector<std::string> roots{binaries_.root_of(dso)};
  if (dso.found && !dso.found->container_root.empty()) roots.push_back(dso.found->container_root);
  for (const std::string& root : roots) {
    std::vector<std::string> paths;
    if (!link.empty())
      paths = {fmt::format("{}/{}", directory, link), fmt::format("{}/.debug/{}", directory, link),
               fmt::format("/usr/lib/debug{}/{}", directory, link)};
    if (!id.empty())
      paths.insert(paths.end(),
                   {fmt::format("/usr/lib/debug/{}.debug", build_id_path(id)),
                    fmt::format("/usr/lib/debug{}.debug", dso.path), "/usr/lib/debug" + dso.path,
                    fmt::format("{}/.debug/{}", directory, base_name_of(dso.path))});
    for (const auto& path : paths) {
      ElfRef elf = opener_.open_path(under_root(root, path)).elf;
      // A link may name the binary itself.
      if (!elf || (elf->section(".symtab") == nullptr && elf->section(".debug_info") == nullptr) ||
          (binary != nullptr && elf->source().size() == binary->source().size()) ||
          !has_code_of(*elf, binary))
        continue;
      if (id.empty() ? formats::crc32_of(elf->source()) == crc : elf->build_id().matches(id))
        return elf;
    }
  }
  if (ElfRef here = link.empty() ? nullptr : opener_.open_with_id(link, id)) return here;
  const ElfRef by_id = store_.find_by_id(id, "debug", dso.path);
  return by_id && has_code_of(*by_id, binary) ? by_id : nullptr;
}

ElfRef DebugFileFinder::find_shared_debug_file(const formats::ElfFile& user) {
  const auto [path, id] = user.shared_debug_link();
  if (path.empty()) return nullptr;
  const auto* file = dynamic_cast<const PooledFile*>(&user.source());
  std::error_code ignored;
  const std::string directory =
      file != nullptr ? directory_of(std::filesystem::canonical(file->path(), ignored)) : ".";
  const ElfRef linked = opener_.open_with_id(
      path.starts_with('/') ? under_root(binaries_.options().symfs, path) : directory + '/' + path,
      id);
  return linked ? linked : store_.find_by_id(id, "debug", path);
}

ElfRef DebugFileFinder::find_split_file(const Dso& dso, const std::string& name,
                                        const std::string& directory) {
  const std::string beside = directory_of(dso.path);
  for (const auto& path :
       {name.starts_with('/') ? name : fmt::format("{}/{}", directory, name),
        fmt::format("{}/{}", beside, name), fmt::format("{}/{}", beside, base_name_of(name))}) {
    if (ElfRef elf = opener_.open_path(under_root(binaries_.root_of(dso), path)).elf) return elf;
  }
  return nullptr;
}

ElfRef DebugFileFinder::find_package(const Dso& dso, const formats::ElfFile& debug) {
  const auto* file = dynamic_cast<const PooledFile*>(&debug.source());
  for (const std::string& path :
       {under_root(binaries_.root_of(dso), dso.path + ".dwp"),
        file != nullptr ? file->path() + ".dwp" : "",
        under_root(binaries_.root_of(dso), "/usr/lib/debug" + dso.path + ".dwp"),
        store_.cached(debug.build_id(), "dwp")}) {
    if (ElfRef elf = opener_.open_path(path).elf; elf && elf->section(".debug_cu_index") != nullptr)
      return elf;
  }
  return nullptr;
}

bool DebugFileFinder::fetch_ahead(const Dso& dso, bool wants_sources) {
  return store_.start_downloads([&] {
    const FoundBinary found = dso.found ? *dso.found : binaries_.find_binary(dso);
    if (!found.file) return;
    const formats::ElfFile binary(found.file);
    if (binary.section(wants_sources ? ".debug_info" : ".symtab") == nullptr)
      find_debug_file(dso, &binary);
  });
}

}  // namespace pipex::pipeline
