#pragma once
#include <string>

#include "formats/build_id.h"

struct debuginfod_client;

namespace pipex::formats {
// Fetches files by build ID from the servers in $DEBUGINFOD_URLS. The library is loaded at run
// time, because with curl and TLS it would cost every run several milliseconds and MiB.
class Debuginfod {
 public:
  // Throws UnusableFile if the library is not installed.
  Debuginfod();
  ~Debuginfod();

  // The path of the file in the client's cache, or empty.
  std::string find_debug_file(const BuildId& id) { return find("debuginfod_find_debuginfo", id); }
  std::string find_binary(const BuildId& id) { return find("debuginfod_find_executable", id); }

 private:
  std::string find(const char* function, const BuildId& id);

  void* library_;  // Never unloaded: curl leaves handlers behind.
  debuginfod_client* client_ = nullptr;
};
}  // namespace pipex::formats
