#pragma once

#include <condition_variable>
#include <thread>

#include "pipeline/core/memory_budget.h"
#include "pipeline/core/messages.h"
#include "pipeline/store/window_sender.h"

namespace pipex::pipeline {

// Keeps windows in a directory until a thread of its own has sent them, the oldest first. It also
// sends those that earlier runs have left there.
class WindowQueue {
 public:
  struct Options {
    std::string directory = {};  // Each database has a folder in it. If empty, the user's own.
    u64 most_bytes = 1024 * kMiB;
  };

  // Throws if the directory cannot be written.
  WindowQueue(const StoreUrl& url, const Options& options, MemoryBudget& budget,
              Messages& messages);
  ~WindowQueue() { stop(Clock::now()); }

  void start();
  // Never waits for the server. Over the limit, it drops the oldest windows.
  void add(int window_file);
  // Goes on sending for as long as the server takes windows, and then says what is left.
  void finish();

 private:
  using Clock = std::chrono::steady_clock;

  std::vector<std::string> waiting_files() const;
  void keep_to_limit();
  void send_all();
  // Returns false if the server did not take it.
  bool send(const std::string& path);
  void stop(Clock::time_point deadline);

  std::string directory_;
  u64 most_bytes_;
  MemoryBudget& budget_;
  Messages& messages_;
  StoreConnection connection_;
  WindowSender sender_;
  enum class Problem : u8 { none, refusal, other } last_problem_ = Problem::none;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool has_news_ = true;
  std::optional<Clock::time_point> deadline_;  // Set at the end.
  std::thread thread_;
};

}  // namespace pipex::pipeline
