#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "formats/bytes.h"

namespace pipex::formats {

// Posts to a server through libcurl, over one connection. The library is loaded at run time,
// because with TLS it would cost every run several milliseconds and MiB.
class HttpClient {
 public:
  // No whole reply came.
  struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
  };
  struct Options {
    std::string user = {}, password = {};
    std::string trusted_certificates = {};  // A file. If empty, the system's.
    int silent_seconds = 60;                // A server that is silent for so long has failed.
    std::function<bool()> go_on = {};       // Is asked at least once a second.
  };
  struct Reply {
    int status = 0;
    std::string error_text = {};  // The start of the body, unless the status is 200.
  };

  // Throws std::runtime_error if the library is not installed.
  explicit HttpClient(Options options);
  ~HttpClient();

  // `sink` gets the body of a reply with the status 200, piece by piece.
  Reply post(const std::string& url, Bytes body, const std::function<void(Bytes)>& sink);

 private:
  class Transfer;
  std::unique_ptr<Transfer> transfer_;
};

}  // namespace pipex::formats
