#pragma once

#include <set>

#include <boost/unordered/unordered_flat_map.hpp>

#include "pipeline/core/memory_budget.h"
#include "pipeline/core/user_label.h"
#include "pipeline/profile/event_choice.h"
#include "pipeline/profile/sample_labels.h"
#include "pipeline/store/window_file.h"

namespace pipex::pipeline {

// Turns one event of a profile into the rows of a window. The profile may come in parts.
class WindowWriter {
 public:
  static constexpr Details kDetails{Detail::comm,  Detail::stacks,  Detail::names_only,
                                    Detail::lines, Detail::origins, Detail::sample_labels};
  static constexpr std::string_view kHost = "host";

  struct Origin {
    UserLabels labels;
    // These two are for a profile that does not say.
    std::string host;
    u64 file_seconds = 0;  // When the input was written, if it is a file.
  };
  struct Facts {
    ProfileEvent event = {};
    TimeSpan span = {};
    u64 wall_clock_offset_ns = 0;
    Quality quality = {};
  };

  WindowWriter(Origin origin, MemoryBudget& budget)
      : origin_(std::move(origin)), budget_(budget), charge_(budget, Owner::results) {}

  void add(const Profile& part, const EventChoice& events);
  void add_last(const Profile& part, const EventChoice& events);
  // Returns the window's file.
  UniqueFd finish(const Facts& facts);

 private:
  bool has_label(std::string_view key) const;
  void take_common_labels(const Profile& profile);
  std::string own_labels(std::string_view encoded);
  u64 add_frame(const Profile& profile, FrameId id);
  void write_window(const Facts& facts);

  Origin origin_;
  MemoryBudget& budget_;
  WindowFileWriter file_;
  boost::unordered_flat_map<u64, Weight> weights_;  // By stack.
  std::set<std::string> sample_keys_;
  bool has_parts_ = false;
  Charge charge_;
};

}  // namespace pipex::pipeline
