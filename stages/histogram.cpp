#include "stages/histogram.h"

namespace pipex::stages {
void Histogram::on_batch(const pipeline::Batch& batch) {
  auto rest = batch.samples;
  for (std::size_t at = 0; window_ns_ != 0 && at < rest.size(); ++at) {
    if (!first_time_) first_time_ = rest[at].time;
    // A sample that comes late joins the current window, since its own is written.
    const u64 window = (rest[at].time - std::min(rest[at].time, *first_time_)) / window_ns_;
    if (window <= window_) continue;
    builder_.add(rest.first(at));
    deliver_(builder_.profile(), builder_.timeline(), std::exchange(window_, window));
    builder_.clear();
    rest = rest.subspan(std::exchange(at, 0));
  }
  if (!rest.empty()) builder_.add(rest);
  Stage::on_batch(batch);
}

void Histogram::on_end() {
  session_.release_caches();
  builder_.forget_conversions();
  deliver_(builder_.profile(), builder_.timeline(), window_);
  Stage::on_end();
}
}  // namespace pipex::stages
