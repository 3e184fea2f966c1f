#include "stages/window_cutter.h"

#include "pipeline/io/this_machine.h"

namespace pipex::stages {

void WindowCutter::on_batch(const pipeline::Batch& batch) {
  std::size_t first = 0;
  for (std::size_t at = 0; at < batch.events.size(); ++at) {
    const pipeline::Event& event = batch.events[at];
    latest_ = std::max(latest_, event.time);
    if (clock_.is_past(event.time)) {
      Stage::on_batch({batch.events.subspan(first, at - first)});
      first = at;
      end_windows_before(event.time);
    }
    if (!event.is_sample() && !pipeline::SwitchSources::is_switch_record(event)) continue;
    if (!clock_.has_begun() && moments_.has_moment(event.time, 0)) clock_.begin(event.time);
    has_records_ = true;
  }
  Stage::on_batch({batch.events.subspan(first)});
}

void WindowCutter::end_windows_before(u64 time) {
  // A damaged time must not make files without end.
  constexpr u64 kMostEmptyWindows = 1000;
  for (u64 count = 0; clock_.is_past(time); ++count) {
    end_window(clock_.current());
    clock_.step();
    if (!options_.ends_empty_ones || count == kMostEmptyWindows) clock_.skip_to(time);
  }
}

void WindowCutter::end_window(pipeline::Window window) {
  guess_clock_offset();
  window.guessed_clock_offset = clock_offset_.value_or(0);
  has_records_ = false;
  has_ended_one_ = true;
  Stage::on_window_end(window);
}

// Estimates the wall clock's offset from the records' clock. Records can only arrive late, so the
// smallest difference is the best estimate. All windows use the same offset.
void WindowCutter::guess_clock_offset() {
  if (has_ended_one_ || latest_ == 0 || !recording_.origin.is_live) return;
  const u64 offset = static_cast<u64>(pipeline::time_on(CLOCK_REALTIME)) - latest_;
  clock_offset_ = std::min(clock_offset_.value_or(offset), offset);
}

void WindowCutter::on_pause() {
  guess_clock_offset();
  Stage::on_pause();
}

void WindowCutter::on_silence(u64 nanoseconds) {
  const u64 now = latest_ + nanoseconds - std::min(nanoseconds, options_.flush_timeout_ns);
  if (clock_.is_past(now) && (has_records_ || options_.trusts_silence)) {
    end_window(clock_.current());
    clock_.step();
    if (options_.trusts_silence) end_windows_before(now);
  }
  Stage::on_silence(nanoseconds);
}

void WindowCutter::on_end() {
  pipeline::Window last = clock_.current();
  last.end = std::clamp(latest_, last.start, last.end);
  last.is_last = true;
  end_window(last);
  Stage::on_end();
}

}  // namespace pipex::stages
