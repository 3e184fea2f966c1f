#pragma once
#include <set>

#include "pipeline/core/messages.h"
#include "pipeline/core/string_hash_map.h"
#include "pipeline/io/output.h"
#include "pipeline/processes/first_map_uses.h"
#include "pipeline/processes/task_lookup.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Prints "ID path" once for each DSO whose ID the recording has. With `Listed::hits` it prints the
// DSOs that samples hit instead, and for a recording with no IDs at all it does so too, as perf
// does.
class BuildIdLister final : public pipeline::Stage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
    pipeline::MemoryBudget& budget;
    pipeline::Messages& messages;
  };

  enum class Listed : u8 { known_ids, hits };

  BuildIdLister(const Parts& parts, Listed listed, pipeline::Output& output);
  pipeline::Contract contract() const override {
    return {"build-id lister", pipeline::Contract::Tracking::needed};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void on_end() override;

 private:
  void note(const formats::BuildId& id, const std::string& path);

  Parts parts_;
  bool hits_only_;
  pipeline::Output& output_;
  pipeline::FirstMapUses uses_;
  pipeline::StringHashMap<bool> printed_{parts_.budget};
  std::set<std::string> hit_without_id_;
  pipeline::Charge charge_{parts_.budget, pipeline::Owner::processes};
};
}  // namespace pipex::stages
