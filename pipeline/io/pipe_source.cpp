#include "pipeline/io/pipe_source.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>

#include "formats/errors.h"

namespace pipex::pipeline {
namespace {
constexpr auto kStall = std::chrono::milliseconds(50);
// `on_pause` is called after kLeastGap with no input, but at most once per kPauseInterval. Once
// kLongestPauseInterval has passed, any gap counts, so that a steady trickle also gets pauses.
constexpr auto kLeastGap = std::chrono::milliseconds(3);
constexpr auto kPauseInterval = std::chrono::milliseconds(20);
constexpr auto kLongestPauseInterval = std::chrono::milliseconds(250);
// Together these make 100 MiB a second, above what a recorder of stack dumps writes for a few CPUs.
constexpr auto kGrowthInterval = std::chrono::milliseconds(10);
constexpr u64 kGrowthStep = kMiB;
}  // namespace

PipeSource::PipeSource(int fd, const std::string& name, MemoryBudget& budget, u64 offset)
    : budget_(budget),
      input_(fd, name),
      stop_event_(::eventfd(0, EFD_CLOEXEC)),
      pool_(budget),
      usual_capacity_(budget.quota(quotas::kUsualPipeQueue)),
      capacity_(usual_capacity_) {
  if (!stop_event_) formats::throw_errno("cannot read " + name);
  input_.enlarge_pipe();
  thread_ = std::jthread([this, offset] {
    std::exception_ptr error;
    try {
      drain(offset);
    } catch (...) {
      error = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    error_ = error;
    ended_ = true;
    filled_.notify_one();
  });
}

PipeSource::~PipeSource() { stop(); }

void PipeSource::stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  ::eventfd_write(stop_event_.get(), 1);
  emptied_.notify_one();
}

void PipeSource::drain(u64 offset) {
  ChunkFiller filler(pool_, offset);
  while (wait_for_room() && wait_for_input()) {
    const std::size_t count = input_.read_some(filler.room());
    if (count == 0) return;
    enqueue(filler.cut(count));
  }
}

bool PipeSource::wait_for_room() {
  std::unique_lock lock(mutex_);
  while (!stopped_ && queued_bytes_ >= capacity_) {
    const auto now = Clock::now();
    const bool affordable = capacity_ + kGrowthStep <= budget_.quota(quotas::kStalledPipeQueue) &&
                            budget_.available() > budget_.quota(quotas::kFreeBesidePipeQueue);
    if (affordable && now - taken_at_ >= kStall && now - grown_at_ >= kGrowthInterval) {
      capacity_ += kGrowthStep;
      grown_at_ = now;
    } else {
      emptied_.wait_for(lock, affordable ? kGrowthInterval : kStall);
    }
  }
  return !stopped_;
}

bool PipeSource::wait_for_input() {
  std::array<pollfd, 2> watched{{{input_.get(), POLLIN, 0}, {stop_event_.get(), POLLIN, 0}}};
  while (::poll(watched.data(), watched.size(), -1) < 0) {
    if (errno != EINTR) formats::throw_errno("cannot wait for input");
  }
  return watched[1].revents == 0;
}

void PipeSource::enqueue(Piece piece) {
  std::unique_lock lock(mutex_);
  queued_bytes_ += piece.bytes.size();
  if (!queue_.empty() && queue_.back().chunk == piece.chunk) {
    auto& bytes = queue_.back().bytes;
    bytes = {bytes.data(), bytes.size() + piece.bytes.size()};
  } else {
    queue_.push_back(std::move(piece));
  }
  lock.unlock();
  filled_.notify_one();
}

std::optional<Piece> PipeSource::next(const std::function<void()>& on_pause,
                                      const std::function<void(u64)>& on_silence) {
  std::unique_lock lock(mutex_);
  const auto is_ready = [this] { return !queue_.empty() || ended_; };
  const auto deadline = std::clamp(Clock::now() + kLeastGap, paused_at_ + kPauseInterval,
                                   paused_at_ + kLongestPauseInterval);
  if (!filled_.wait_until(lock, deadline, is_ready)) {
    lock.unlock();
    on_pause();
    paused_at_ = Clock::now();
    lock.lock();
    while (!filled_.wait_for(lock, kLongestPauseInterval, is_ready)) {
      lock.unlock();
      if (on_silence)
        on_silence(static_cast<u64>(std::chrono::nanoseconds(Clock::now() - paused_at_).count()));
      lock.lock();
    }
  }
  if (queue_.empty()) {
    if (error_) std::rethrow_exception(error_);
    return std::nullopt;
  }
  Piece piece = std::move(queue_.front());
  queue_.pop_front();
  queued_bytes_ -= piece.bytes.size();
  taken_at_ = Clock::now();
  // A grown queue shrinks by half of what is taken, so the writer goes on while it empties.
  capacity_ = std::max(usual_capacity_, capacity_ - piece.bytes.size() / 2);
  // Waking the thread for every piece would cost two context switches each.
  const bool has_room = queued_bytes_ + usual_capacity_ / 4 <= capacity_;
  lock.unlock();
  if (has_room) emptied_.notify_one();
  return piece;
}
}  // namespace pipex::pipeline
