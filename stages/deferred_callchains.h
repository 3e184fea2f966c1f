#pragma once

#include <map>

#include "pipeline/recording/event_arena.h"
#include "pipeline/recording/event_spool.h"
#include "pipeline/recording/recording.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Newer kernels send the user part of a callchain later, in a record of its own. This holds the
// stream from such a sample on, so that all stays in order, until that record comes; or until the
// thread exits, the input ends, or too much waits.
class DeferredCallchains final : public pipeline::Stage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::MemoryBudget& budget;
    pipeline::ScratchFile& scratch;
  };

  explicit DeferredCallchains(const Parts& parts);
  pipeline::Contract contract() const override {
    return {"deferred callchain joiner", pipeline::Contract::Tracking::invalidated};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void on_round() override;
  void on_end() override;

 private:
  enum class Waiting : u8 { allowed, over };

  bool is_deferred(const pipeline::Event& event) const;
  // For a deferred callchain record or an exit, the TID whose held samples can now be released.
  std::optional<i32> thread_settled_by(const pipeline::Event& event) const;
  void release(Waiting waiting);
  void join(const pipeline::Event& sample, i32 tid, std::optional<u64> settled_at);

  Parts parts_;
  pipeline::EventSpool held_;
  // Key: the TID and spool position of each held deferred callchain or exit record. Value: the
  // position of the first of the map records just before it that have the same timestamp. `inject
  // -B` writes the maps for the user frames there, and the joined sample needs them.
  std::map<std::pair<i32, u64>, u64> settling_;
  struct Maps {
    u64 first_place, time;
  };
  std::optional<Maps> latest_maps_;
  std::optional<i32> awaited_;  // The thread that the first held event waits for.
  Buffer record_, user_part_, joined_record_;
  pipeline::EventArena out_;
  pipeline::Charge charge_;
};
}  // namespace pipex::stages
