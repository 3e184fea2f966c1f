#include "formats/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>

#include <cstdlib>
#include <memory>

#include "formats/errors.h"
#include "formats/unique_fd.h"

namespace pipex::formats {
namespace {
template <class Function>
Function* entry_point(void* library, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(library, name));
}
}  // namespace

Debuginfod::Debuginfod() : library_(::dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL)) {
  if (library_ != nullptr)
    client_ = entry_point<decltype(debuginfod_begin)>(library_, "debuginfod_begin")();
  if (client_ == nullptr)
    throw UnusableFile("DEBUGINFOD_URLS is set, but libdebuginfod.so.1 cannot be loaded");
}

Debuginfod::~Debuginfod() {
  entry_point<decltype(debuginfod_end)>(library_, "debuginfod_end")(client_);
}

std::string Debuginfod::find(const char* function, const BuildId& id) {
  char* path = nullptr;
  const UniqueFd file(entry_point<decltype(debuginfod_find_debuginfo)>(library_, function)(
      client_, reinterpret_cast<const unsigned char*>(id.bytes().data()),
      static_cast<int>(id.bytes().size()), &path));
  const std::unique_ptr<char, decltype(&std::free)> owned(path, std::free);
  return file && path != nullptr ? path : "";
}
}  // namespace pipex::formats
