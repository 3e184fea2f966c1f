#pragma once

#include <functional>

#include "pipeline/io/worker_pool.h"
#include "pipeline/tables/columns.h"

namespace pipex::pipeline {

// Groups a profile's frames into classes that are equal in the given FrameParts. A class is
// identified by the ID of its first frame. Thread-safe.
class FrameClasses {
 public:
  FrameClasses(const Profile& profile, FrameParts parts, WorkerPool& workers);

  FrameId of(FrameId frame) const { return classes_[frame]; }
  void prefetch(FrameId frame) const { formats::prefetch(&classes_[frame]); }
  // Whether these parts give the same classes.
  bool is_the_same_for(FrameParts parts) const { return with_implied(parts) == parts_; }

  // Sort keys for classes, the most significant first. They order by name and address.
  std::vector<std::function<u64(FrameId)>> sort_keys() const;

 private:
  struct Key {
    u64 offset = 0;
    StringId module = 0, function = 0, source = 0;
    u32 function_start = 0, size = 0, is_inlined = 0;
    bool operator==(const Key&) const = default;
  };

  static FrameParts with_implied(FrameParts parts) {
    return parts.has(FramePart::function) ? parts.with(FramePart::module) : parts;
  }
  Key key_of(FrameId id) const;
  void classify(WorkerPool& workers);

  const Profile& profile_;
  FrameParts parts_;
  StringPool source_texts_;
  std::vector<StringId> sources_;  // By frame, if files or lines tell frames apart.
  std::vector<FrameId> classes_;   // By frame.
};

}  // namespace pipex::pipeline
