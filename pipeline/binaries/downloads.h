#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <set>

#include "formats/debuginfod.h"
#include "pipeline/binaries/symbol_options.h"
#include "pipeline/core/messages.h"
#include "pipeline/io/descriptor.h"

namespace pipex::pipeline {

// Fetches files from the debuginfod servers, one at a time on a thread of its own. Once a server
// has been silent for the timeout, or has failed a few times, nothing more is asked.
class Downloads {
 public:
  using Kind = formats::Debuginfod::Kind;

  // Throws UnusableFile if the client library is not installed.
  explicit Downloads(const SymbolOptions& options)
      : timeout_(options.debuginfod_timeout_s), shows_progress_(options.shows_downloads) {}
  ~Downloads() { is_closing_ = true; }

  // Starts on a file unless it has, and returns whether that is still under way.
  bool start(Kind kind, const formats::BuildId& id, const std::string& source = "");
  // The path of the file, or empty. `name` is for the user, and of a source it is the path.
  std::string wait_for(Kind kind, const formats::BuildId& id, const std::string& name);
  void note_wrong_file(const std::string& name) { failures_[kWrongFile].insert(name); }
  void warn_of_failures(Messages& messages) const;

 private:
  struct Request {
    formats::Debuginfod::Fetched fetched = {};
    std::future<void> done = {};
  };
  static constexpr int kNotAsked = -1, kStoppedByCache = -2, kWrongFile = -3;

  void fetch(Kind kind, const formats::BuildId& id, const std::string& source, Request& request);

  std::chrono::seconds timeout_;
  bool shows_progress_;
  formats::Debuginfod client_;
  std::map<std::tuple<Kind, formats::BuildId, std::string>, Request> requests_;
  // The names of files, by error. Sorted, since the order of the requests varies with the threads.
  std::map<int, std::set<std::string>> failures_;
  int errors_in_a_row_ = 0;  // For the fetching thread.
  std::atomic<bool> has_given_up_ = false, is_closing_ = false;
  std::atomic<u64> bytes_done_ = 0, bytes_in_all_ = 0;
  Worker worker_;  // Last, so that it ends first.
};

}  // namespace pipex::pipeline
