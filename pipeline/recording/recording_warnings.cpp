#include "pipeline/recording/recording_warnings.h"

#include <fmt/core.h>

namespace pipex::pipeline {

void warn_of_recording(const Recording& recording, Messages& messages) {
  const Tally& tally = recording.tally;
  const u64 samples = tally.of(RecordType::sample);
  if (const u64 lost = tally.lost_samples(); lost > 0) {
    // Not a warning, since --quiet must not hide it.
    messages.say(
        fmt::format("{} lost while recording ({:.2f}%); record with a larger -m or a lower -F",
                    counted(lost, "sample"), tally.lost_percent()));
  }
  if (samples == 0) messages.warn(recording.origin.name + " has no samples");
  if (const u64 count = tally.of(RecordType::throttle); count > 0)
    messages.warn(fmt::format("the kernel throttled sampling {}; record with a lower -F",
                              counted(count, "time")));
  if (const u64 count = tally.of(RecordType::unknown); count > 0)
    messages.warn(fmt::format("{} of unknown type, not interpreted", counted(count, "record")));
  if (const auto count =
          std::distance(recording.features().lower_bound(formats::feature::kFirstUnknown),
                        recording.features().end());
      count > 0) {
    messages.warn(fmt::format("{} of unknown kind, not interpreted",
                              counted(static_cast<std::size_t>(count), "header feature")));
  }
  if (tally.cut_map_lists > 0)
    messages.warn(
        fmt::format("perf stopped reading the maps of {} early, so names are missing; record with "
                    "a larger --proc-map-timeout",
                    counted(tally.cut_map_lists, "task")));
  if (tally.of(RecordType::auxtrace) > 0)
    messages.warn(
        "pipex does not decode AUX trace data (such as Intel PT); inject and filter copy it "
        "unchanged");
  if (tally.of(RecordType::stat) > 0)
    messages.warn("the counts of `perf stat record` are not reported; inject passes them on");
  for (const auto& event : recording.events()) {
    if ((event.attr.get(formats::Attr::kSampleType) & ~formats::field::kAllKnown) != 0)
      messages.warn("samples have fields from a newer kernel, which are not interpreted");
  }
  if (tally.early_flushes > 0) {
    messages.warn(
        fmt::format("the stream has too few FINISHED_ROUND records to be sorted within the "
                    "--memory-limit; {} came out of order",
                    counted(tally.late_events, "event")));
  }
}

}  // namespace pipex::pipeline
