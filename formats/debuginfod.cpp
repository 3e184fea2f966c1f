#include "formats/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "formats/errors.h"
#include "formats/unique_fd.h"

namespace pipex::formats {
namespace {
constexpr const char* kLibrary = "libdebuginfod.so.1";

template <class Function>
Function* entry_point(void* library, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(library, name));
}

struct Transfer {
  const Debuginfod::GoOn& go_on;
  bool was_called_off = false;
};

// NOLINTNEXTLINE(google-runtime-int): the library's signature.
int on_progress(debuginfod_client* client, long done, long size) {
  // The library is loaded by now, and stays so.
  void* library = ::dlopen(kLibrary, RTLD_NOW | RTLD_NOLOAD);
  auto& transfer = *static_cast<Transfer*>(
      entry_point<decltype(debuginfod_get_user_data)>(library, "debuginfod_get_user_data")(client));
  // Until a server sends the file, `done` counts the library's own turns.
  const bool has_begun =
      entry_point<decltype(debuginfod_get_url)>(library, "debuginfod_get_url")(client) != nullptr;
  transfer.was_called_off =
      transfer.go_on && !transfer.go_on(has_begun ? static_cast<u64>(done) : 0,
                                        has_begun ? static_cast<u64>(size) : 0);
  return transfer.was_called_off ? 1 : 0;
}

// elfutils 0.188 caches a cancelled download as "not found", by writing an empty file, and would
// not retry for ten minutes. This removes that file.
void forget_miss(const BuildId& id, const char* name) {
  const std::array<std::pair<const char*, const char*>, 4> caches{
      {{"DEBUGINFOD_CACHE_PATH", ""},
       {"HOME", "/.debuginfod_client_cache"},
       {"XDG_CACHE_HOME", "/debuginfod_client"},
       {"HOME", "/.cache/debuginfod_client"}}};
  for (const auto& [variable, folder] : caches) {
    const char* start = std::getenv(variable);
    if (start == nullptr) continue;
    const auto note = std::filesystem::path(std::string(start) + folder) / id.hex() / name;
    std::error_code ignored;
    if (std::filesystem::file_size(note, ignored) == 0) std::filesystem::remove(note, ignored);
  }
}
}  // namespace

Debuginfod::Debuginfod() : library_(::dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL)) {
  if (library_ != nullptr)
    client_ = entry_point<decltype(debuginfod_begin)>(library_, "debuginfod_begin")();
  if (client_ == nullptr)
    throw UnusableFile("DEBUGINFOD_URLS is set, but libdebuginfod.so.1 cannot be loaded");
}

Debuginfod::~Debuginfod() {
  entry_point<decltype(debuginfod_end)>(library_, "debuginfod_end")(client_);
}

Debuginfod::Fetched Debuginfod::fetch(Kind kind, const BuildId& id, const GoOn& go_on,
                                      const std::string& source) {
  Transfer transfer{go_on};
  entry_point<decltype(debuginfod_set_user_data)>(library_, "debuginfod_set_user_data")(client_,
                                                                                        &transfer);
  entry_point<decltype(debuginfod_set_progressfn)>(library_, "debuginfod_set_progressfn")(
      client_, on_progress);
  char* path = nullptr;
  const auto* bytes = reinterpret_cast<const unsigned char*>(id.bytes().data());
  const auto size = static_cast<int>(id.bytes().size());
  const int result =
      kind == Kind::source
          ? entry_point<decltype(debuginfod_find_source)>(library_, "debuginfod_find_source")(
                client_, bytes, size, source.c_str(), &path)
          : entry_point<decltype(debuginfod_find_debuginfo)>(
                library_, kind == Kind::binary
                              ? "debuginfod_find_executable"
                              : "debuginfod_find_debuginfo")(client_, bytes, size, &path);
  const UniqueFd file(result);
  const std::unique_ptr<char, decltype(&std::free)> owned(path, std::free);
  if (file && path != nullptr) return {path};
  if (!transfer.was_called_off) return {"", -result};
  if (kind != Kind::source) forget_miss(id, kind == Kind::binary ? "executable" : "debuginfo");
  return {"", ECANCELED};
}
}  // namespace pipex::formats
