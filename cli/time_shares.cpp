#include "cli/time_shares.h"

#include <cmath>

namespace pipex::cli {

namespace {
class SampleTimeFinder final : public pipeline::Stage {
 public:
  explicit SampleTimeFinder(pipeline::TimeSpan& span) : span_(span) {}

  void on_batch(const pipeline::Batch& batch) override {
    for (const pipeline::Event& event : batch.events) {
      if (event.is_sample() && event.time != 0 && event.time < pipeline::kFirstDummyTime)
        span_.cover({event.time, event.time});
    }
  }

 private:
  pipeline::TimeSpan& span_;
};
}  // namespace

std::vector<pipeline::Selection::Range> times_of_shares(const pipeline::Selection& selection,
                                                        const pipeline::Input& input,
                                                        const pipeline::Services& services) {
  if (!input.is_regular_file() && input.directory.empty())
    throw std::runtime_error(
        "--time in percent needs a file, since the length of a stream is not known before its end; "
        "give seconds, or save it first");
  pipeline::TimeSpan span;
  pipeline::Messages unheard;  // The main pass gives the same warnings.
  unheard.silence_warnings();
  try {
    pipeline::Recording recording(services.budget);
    SampleTimeFinder finder(span);
    pipeline::read_recording(input, {services.budget, unheard, services.workers}, recording,
                             finder);
  } catch (const formats::DecodeError&) {
    // The shares are of what comes before the damage.
  }
  span.first = std::min(span.first, span.last);
  const auto time_at = [&span](u64 share) {
    return span.first +
           static_cast<u64>(std::llround(static_cast<long double>(span.last - span.first) * share /
                                         pipeline::Selection::kWholeTime));
  };
  std::vector<pipeline::Selection::Range> times;
  for (const auto [first, last] : selection.times) {
    const u64 start = time_at(first);
    const u64 end = time_at(last);
    // Slices that meet share no sample.
    times.push_back({start, end > start && end != span.last ? end - 1 : end});
  }
  return times;
}

}  // namespace pipex::cli
