#include "pipeline/binaries/build_id_store.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace pipex::pipeline {

using formats::BuildId;

std::string build_id_path(const BuildId& id) {
  const std::string hex = id.hex();
  return fmt::format(".build-id/{}/{}", hex.substr(0, 2), hex.substr(2));
}

std::string BuildIdStore::cached(const BuildId& id, const std::string& member) const {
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

ElfRef BuildIdStore::find_own_copy(const Dso& dso, const std::string& member) {
  if (options_.build_id_directory.empty()) return nullptr;
  const std::string folder = under_root(options_.build_id_directory, dso.path);
  return opener_.open_with_id(fmt::format("{}/{}/{}", folder, dso.build_id.hex(), member),
                              dso.build_id);
}

bool BuildIdStore::has_link_of_another_build(const Dso& dso,
                                             const ElfOpener::Opened& opened) const {
  if (options_.build_id_directory.empty()) return false;
  const std::string folder = under_root(options_.build_id_directory, dso.path);
  const formats::FileIdentity& own = opened.file->state().identity;
  return std::ranges::any_of(names_in(folder), [&](const std::string& id) {
    const auto linked = file_state(fmt::format("{}/{}/elf", folder, id)).identity;
    return std::tie(linked.major, linked.minor, linked.inode) ==
               std::tie(own.major, own.minor, own.inode) &&
           !id.starts_with(opened.elf->build_id().hex());
  });
}

ElfRef BuildIdStore::find_by_id(const BuildId& id, const std::string& member,
                                const std::string& path) {
  if (id.empty()) return nullptr;
  if (ElfRef elf = opener_.open_with_id(cached(id, member), id)) return elf;
  const bool is_debug = member == "debug";
  if (ElfRef elf = opener_.open_with_id(fmt::format("{}/usr/lib/debug/{}{}", options_.symfs,
                                                    build_id_path(id), is_debug ? ".debug" : ""),
                                        id))
    return elf;
  Downloads* servers = downloads();
  if (servers == nullptr) return nullptr;
  const auto kind = is_debug ? Downloads::Kind::debug_file : Downloads::Kind::binary;
  if (fetching_ == Fetching::awaited) {
    const std::string name(base_name_of(path));
    const std::string fetched = servers->wait_for(kind, id, name);
    ElfRef elf = opener_.open_with_id(fetched, id);
    if (!elf && !fetched.empty()) servers->note_wrong_file(name);
    return elf;
  }
  if (servers->start(kind, id)) fetching_ = Fetching::under_way;
  return nullptr;
}

std::string BuildIdStore::fetch_source(const formats::BuildId& id, const std::string& path) {
  Downloads* servers = !id.empty() && path.starts_with('/') ? downloads() : nullptr;
  return servers != nullptr ? servers->wait_for(Downloads::Kind::source, id, path) : "";
}

void BuildIdStore::warn_of_servers() const {
  if (downloads_.get()) downloads_.get()->warn_of_failures(messages_);
}

Downloads* BuildIdStore::downloads() {
  if (!options_.use_debuginfod) return nullptr;
  try {
    return downloads_.get_or_load([this] { return std::make_shared<Downloads>(options_); }).get();
  } catch (const formats::UnusableFile& error) {
    messages_.warn(error.what());
    return nullptr;
  }
}

bool BuildIdStore::start_downloads(const std::function<void()>& search) {
  if (!options_.use_debuginfod) return false;
  fetching_ = Fetching::started;
  const std::shared_ptr<void> restore(nullptr, [this](void*) { fetching_ = Fetching::awaited; });
  search();
  return fetching_ == Fetching::under_way;
}

}  // namespace pipex::pipeline
