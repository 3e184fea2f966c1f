#pragma once
#include <functional>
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

  enum class Kind : u8 { debug_file, binary, source };
  struct Fetched {
    std::string path;  // In the client's cache; empty if there is none.
    int error = 0;     // As errno: ENOENT if no server has it, and ECANCELED if `go_on` said no.
  };
  // Called about once a second with the bytes received and the total size, or with zeros before the
  // download starts. Returning false cancels it.
  using GoOn = std::function<bool(u64 done, u64 size)>;

  // For Kind::source, `source` is the absolute path of the source file.
  Fetched fetch(Kind kind, const BuildId& id, const GoOn& go_on, const std::string& source = "");

 private:
  void* library_;  // Never unloaded: curl leaves handlers behind.
  debuginfod_client* client_ = nullptr;
};
}  // namespace pipex::formats
