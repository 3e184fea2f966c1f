#include "pipeline/store/window_queue.h"

#include <fmt/core.h>
#include <unistd.h>
#include <filesystem>

#include "formats/errors.h"
#include "pipeline/io/target.h"
#include "pipeline/io/this_machine.h"

namespace pipex::pipeline {
namespace {

constexpr std::string_view kWindowEnding = ".window1";  // With the schema's version.
constexpr std::chrono::seconds kTimeoutAtEnd(5);

std::string queue_directory(const StoreUrl& url, std::string parent) {
  if (parent.empty()) {
    const std::string state = environment_value("XDG_STATE_HOME");
    const std::string home = environment_value("HOME");
    if (state.empty() && home.empty())
      throw std::runtime_error(
          "HOME is not set; name a directory for unsent windows with --queue-dir");
    parent = (state.empty() ? home + "/.local/state" : state) + "/pipex/queue";
  }
  std::string directory = fmt::format("{}/{}-{:016x}", parent, url.database,
                                      schema::id_of(formats::as_bytes(url.server + url.database)));
  std::error_code ignored;
  std::filesystem::create_directories(parent, ignored);
  if ((::mkdir(directory.c_str(), 0700) != 0 && errno != EEXIST) ||
      ::access(directory.c_str(), W_OK) != 0)
    formats::throw_errno(
        fmt::format("name another --queue-dir, since {} cannot be written", parent));
  return directory;
}

}  // namespace

WindowQueue::WindowQueue(const StoreUrl& url, const Options& options, MemoryBudget& budget,
                         Messages& messages)
    : directory_(queue_directory(url, options.directory)),
      most_bytes_(options.most_bytes),
      budget_(budget),
      messages_(messages),
      connection_(url, 60,
                  [this] {
                    const std::scoped_lock lock(mutex_);
                    return !deadline_ || Clock::now() < *deadline_;
                  }),
      sender_(connection_, budget.quota(quotas::kSentRows)) {}

void WindowQueue::start() { thread_ = std::thread(&WindowQueue::send_all, this); }

std::vector<std::string> WindowQueue::waiting_files() const {
  std::vector<std::string> paths;
  for (const std::string& name : names_in(directory_)) {
    if (name.ends_with(kWindowEnding)) paths.push_back(directory_ + '/' + name);
  }
  std::ranges::sort(paths);
  return paths;
}

void WindowQueue::add(int window_file) {
  try {
    Target target(fmt::format("{}/{:020}-{}{}", directory_, time_on(CLOCK_REALTIME), ::getpid(),
                              kWindowEnding),
                  budget_, nullptr, 0600);
    target.output().copy_from(window_file, 0, static_cast<u64>(::lseek(window_file, 0, SEEK_END)));
    target.commit();
  } catch (const std::system_error& error) {
    messages_.say(fmt::format("a window is lost: {}", error.what()));
  }
  keep_to_limit();
  const std::scoped_lock lock(mutex_);
  has_news_ = true;
  changed_.notify_one();
}

// The newest stays, whatever its size.
void WindowQueue::keep_to_limit() {
  const std::vector<std::string> paths = waiting_files();
  u64 bytes = 0;
  for (auto path = paths.rbegin(); path != paths.rend(); ++path) {
    std::error_code error;
    if (const u64 size = std::filesystem::file_size(*path, error); !error) bytes += size;
    if (bytes <= most_bytes_ || path == paths.rbegin() || !std::filesystem::remove(*path, error))
      continue;
    messages_.warn("the unsent windows exceed --queue-limit, so the oldest are dropped");
    messages_.warn_of_many("dropped window",
                           fmt::format("the window that ended at @{} was dropped unsent",
                                       base_name_of(*path).substr(1, 10)));
  }
}

bool WindowQueue::send(const std::string& path) {
  std::error_code ignored;
  const UniqueFd file = open_regular_file(path);
  if (!file) return true;  // Another run has sent it.
  try {
    sender_.send(file.get(), WindowSender::Age::fresh);
    std::filesystem::remove(path, ignored);
    last_problem_ = Problem::none;
  } catch (const formats::DecodeError&) {
    std::filesystem::rename(path, path + ".damaged", ignored);
    messages_.warn(path + " is damaged, and is not sent");
  } catch (const std::exception& error) {
    const auto own = dynamic_cast<const StoreConnection::Refusal*>(&error) != nullptr
                         ? Problem::refusal
                         : Problem::other;
    if (std::exchange(last_problem_, own) != own)
      messages_.warn(fmt::format("{}; the windows wait in {}", error.what(), directory_));
    return false;
  }
  return true;
}

void WindowQueue::send_all() {
  constexpr std::chrono::seconds kFirstPause(1), kLongestPause(30);
  std::unique_lock lock(mutex_);
  for (auto pause = kFirstPause;;) {
    changed_.wait(lock, [this] { return has_news_ || deadline_; });
    const bool is_last_try = deadline_.has_value();
    has_news_ = false;
    lock.unlock();
    const bool has_sent_all = std::ranges::all_of(waiting_files(), [this](const std::string& path) {
      if (!send(path)) return false;
      const std::scoped_lock inner(mutex_);
      if (deadline_ && Clock::now() < *deadline_) deadline_ = Clock::now() + kTimeoutAtEnd;
      return !deadline_ || Clock::now() < *deadline_;
    });
    lock.lock();
    if (is_last_try) return;
    if (!has_sent_all) {
      changed_.wait_for(lock, pause, [this] { return deadline_.has_value(); });
      has_news_ = true;
    }
    pause = has_sent_all ? kFirstPause : std::min(2 * pause, kLongestPause);
  }
}

void WindowQueue::stop(Clock::time_point deadline) {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    deadline_ = deadline;
    changed_.notify_one();
  }
  thread_.join();
}

void WindowQueue::finish() {
  stop(Clock::now() + kTimeoutAtEnd);
  if (const std::size_t left = waiting_files().size(); left > 0)
    messages_.say(fmt::format("{} not sent yet; the next `pipex record` to {} sends what is in {}",
                              counted(left, "window"), connection_.name(), directory_));
}

}  // namespace pipex::pipeline
