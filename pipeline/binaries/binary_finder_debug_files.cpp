// The part of BinaryFinder that goes by build ID or by link: debug files, the cache and debuginfod.
#include <fmt/core.h>

#include <filesystem>

#include "pipeline/binaries/binary_finder.h"

namespace pipex::pipeline {
using formats::BuildId;

namespace {
std::string build_id_path(const BuildId& id) {
  const std::string hex = id.hex();
  return fmt::format(".build-id/{}/{}", hex.substr(0, 2), hex.substr(2));
}

// Two files may have one build ID, but hardly the same size of code too.
bool has_code_of(const formats::ElfFile& debug, const formats::ElfFile* binary) {
  const formats::ElfSection* wanted = binary != nullptr ? binary->section(".text") : nullptr;
  const formats::ElfSection* code = debug.section(".text");
  return wanted == nullptr || code == nullptr || code->size == wanted->size;
}
}  // namespace

ElfRef BinaryFinder::find_own_copy(const Dso& dso, const std::string& member) {
  if (options_.build_id_directory.empty()) return nullptr;
  const std::string folder = under_root(options_.build_id_directory, dso.path);
  return open_with_id(fmt::format("{}/{}/{}", folder, dso.build_id.hex(), member), dso.build_id);
}

ElfRef BinaryFinder::find_by_id(const BuildId& id, const std::string& member,
                                const std::string& path) {
  if (id.empty()) return nullptr;
  if (ElfRef elf = open_with_id(cached(id, member), id)) return elf;
  const bool is_debug = member == "debug";
  if (ElfRef elf = open_with_id(fmt::format("{}/usr/lib/debug/{}{}", options_.symfs,
                                            build_id_path(id), is_debug ? ".debug" : ""),
                                id))
    return elf;
  Downloads* servers = downloads();
  if (servers == nullptr) return nullptr;
  const auto kind = is_debug ? Downloads::Kind::debug_file : Downloads::Kind::binary;
  if (fetching_ == Fetching::awaited) {
    const std::string name(base_name_of(path));
    const std::string fetched = servers->wait_for(kind, id, name);
    ElfRef elf = open_with_id(fetched, id);
    if (!elf && !fetched.empty()) servers->note_wrong_file(name);
    return elf;
  }
  if (servers->start(kind, id)) fetching_ = Fetching::under_way;
  return nullptr;
}

bool BinaryFinder::fetch_ahead(const Dso& dso, bool wants_sources) {
  if (!options_.use_debuginfod) return false;
  fetching_ = Fetching::started;
  const std::shared_ptr<void> restore(nullptr, [this](void*) { fetching_ = Fetching::awaited; });
  const FoundBinary found = dso.found ? *dso.found : find_binary(dso);
  if (found.file) {
    const formats::ElfFile binary(found.file);
    if (binary.section(wants_sources ? ".debug_info" : ".symtab") == nullptr)
      find_debug_file(dso, &binary);
  }
  return fetching_ == Fetching::under_way;
}

void BinaryFinder::warn_of_servers() const {
  if (downloads_.get()) downloads_.get()->warn_of_failures(messages_);
}

ElfRef BinaryFinder::find_debug_file(const Dso& dso, const formats::ElfFile* binary) {
  if (dso.found && dso.found->miss == Miss::replaced_while_recording) return nullptr;
  if (dso.shares_build_id) {
    if (ElfRef own = find_own_copy(dso, "debug")) return own;
    if (binary == nullptr) return nullptr;
  }
  const BuildId id = binary != nullptr ? binary->build_id() : dso.build_id;
  const auto [link, crc] = binary != nullptr ? binary->debug_link() : std::pair<std::string, u32>();
  const std::string directory = directory_of(dso.path);
  std::vector<std::string> roots{root_of(dso)};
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
      ElfRef elf = open_path(under_root(root, path)).elf;
      // A link may name the binary itself.
      if (!elf || (elf->section(".symtab") == nullptr && elf->section(".debug_info") == nullptr) ||
          (binary != nullptr && elf->source().size() == binary->source().size()) ||
          !has_code_of(*elf, binary))
        continue;
      if (id.empty() ? formats::crc32_of(elf->source()) == crc : elf->build_id().matches(id))
        return elf;
    }
  }
  if (ElfRef here = link.empty() ? nullptr : open_with_id(link, id)) return here;
  const ElfRef by_id = find_by_id(id, "debug", dso.path);
  return by_id && has_code_of(*by_id, binary) ? by_id : nullptr;
}

ElfRef BinaryFinder::find_shared_debug_file(const formats::ElfFile& user) {
  const auto [path, id] = user.shared_debug_link();
  if (path.empty()) return nullptr;
  const auto* file = dynamic_cast<const PooledFile*>(&user.source());
  std::error_code ignored;
  const std::string directory =
      file != nullptr ? directory_of(std::filesystem::canonical(file->path(), ignored)) : ".";
  const ElfRef linked = open_with_id(
      path.starts_with('/') ? under_root(options_.symfs, path) : directory + '/' + path, id);
  return linked ? linked : find_by_id(id, "debug", path);
}

ElfRef BinaryFinder::find_split_file(const Dso& dso, const std::string& name,
                                     const std::string& directory) {
  const std::string beside = directory_of(dso.path);
  for (const auto& path :
       {name.starts_with('/') ? name : fmt::format("{}/{}", directory, name),
        fmt::format("{}/{}", beside, name), fmt::format("{}/{}", beside, base_name_of(name))}) {
    if (ElfRef elf = open_path(under_root(root_of(dso), path)).elf) return elf;
  }
  return nullptr;
}

ElfRef BinaryFinder::find_package(const Dso& dso, const formats::ElfFile& debug) {
  const auto* file = dynamic_cast<const PooledFile*>(&debug.source());
  for (const std::string& path :
       {under_root(root_of(dso), dso.path + ".dwp"), file != nullptr ? file->path() + ".dwp" : "",
        under_root(root_of(dso), "/usr/lib/debug" + dso.path + ".dwp"),
        cached(debug.build_id(), "dwp")}) {
    if (ElfRef elf = open_path(path).elf; elf && elf->section(".debug_cu_index") != nullptr)
      return elf;
  }
  return nullptr;
}

std::string BinaryFinder::cached(const BuildId& id, const std::string& member) const {
  if (id.empty() || options_.build_id_directory.empty()) return "";
  // A recording may pad a short ID with zeros, and the cache may not.
  for (const std::size_t size :
       {id.bytes().size(), BuildId::kMaxSize, std::size_t{16}, std::size_t{8}}) {
    const BuildId spelled(id.padded().first(size));
    std::string entry = fmt::format("{}/{}", options_.build_id_directory, build_id_path(spelled));
    std::error_code ignored;
    if (!spelled.matches(id) || !std::filesystem::exists(entry, ignored)) continue;
    // In old caches the link leads straight to the file.
    return std::filesystem::is_directory(entry, ignored) ? fmt::format("{}/{}", entry, member)
           : member == "debug"                           ? ""
                                                         : entry;
  }
  return "";
}

std::string BinaryFinder::fetch_source(const formats::BuildId& id, const std::string& path) {
  Downloads* servers = !id.empty() && path.starts_with('/') ? downloads() : nullptr;
  return servers != nullptr ? servers->wait_for(Downloads::Kind::source, id, path) : "";
}

Downloads* BinaryFinder::downloads() {
  try {
    return downloads_
        .get_or_load([this] {
          return options_.use_debuginfod ? std::make_shared<Downloads>(Downloads::Options{
                                               std::chrono::seconds(options_.debuginfod_timeout_s),
                                               options_.shows_downloads})
                                         : nullptr;
        })
        .get();
  } catch (const formats::UnusableFile& error) {
    messages_.warn(error.what());
    return nullptr;
  }
}
}  // namespace pipex::pipeline
