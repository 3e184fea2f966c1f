#pragma once

#include <array>

#include "formats/pprof_reader.h"
#include "pipeline/profile/profile.h"

namespace pipex::pipeline {

// What pipex says in a pprof file's comments, since the format has no fields for it.
namespace pprof_comment {
constexpr std::string_view kEvent = "perf event: ", kLost = "lost samples: ",
                           kKept = "kept samples: ", kCut = "cut stacks: ",
                           kDamaged = "the recording was damaged",
                           kThrottled = "the kernel throttled sampling",
                           kEstimated = "sample counts are estimates";
}  // namespace pprof_comment

// The labels that pipex gives to samples.
namespace pprof_label {
constexpr std::string_view kComm = "comm", kPid = "pid", kTid = "tid", kState = "thread_state";
inline constexpr std::array kAll{kComm, kPid, kTid, kState};
}  // namespace pprof_label

// The sample type and unit under which pprof's tools know an event.
std::pair<std::string, std::string> pprof_type_of(const ProfileEvent& event);

// Turns the sample types of a pprof file into events, with its default one first.
class PprofEvents {
 public:
  // Also gives the profile what else the file's header says.
  PprofEvents(const formats::PprofReader& reader, Profile& profile);
  // By event. Throws UnusableFile.
  std::span<const Weight> weights_of(std::span<const i64> values);

 private:
  struct Source {
    std::size_t value = 0;
    std::size_t sampled = 0;
    u64 factor = 1;
    u64 period = 0;  // If set, the count is the value at `sampled` divided by it.
  };
  void add_event(const formats::PprofReader& reader, std::size_t value, Profile& profile);

  std::optional<std::size_t> count_;  // Which value.
  std::vector<Source> sources_;
  std::vector<Weight> weights_;
};

}  // namespace pipex::pipeline
