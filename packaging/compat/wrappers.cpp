// The released functions and members that only pass their arguments on.
#include "packaging/compat/reader.h"
#include "packaging/compat/sample_text.h"
#include "pipeline/profile/call_tree.h"
#include "pipeline/profile/pruning.h"
#include "pipeline/recording/record_inflater.h"
#include "pipeline/symbols/trace_text.h"

namespace pipex::pipeline {
namespace {
// Stands before a released program's chain, which has no DsoSweeper.
class SweepingHead final : public Stage {
 public:
  SweepingHead(Stage& head, DsoCache& dsos) : head_(head), dsos_(dsos) {}
  void on_batch(const Batch& batch) override { head_.on_batch(batch); }
  void on_round() override {
    head_.on_round();
    dsos_.end_round();
  }
  void on_pause() override { head_.on_pause(); }
  void on_end() override { head_.on_end(); }

 private:
  Stage& head_;
  DsoCache& dsos_;
};
}  // namespace

void read_recording(const Input& input, Session& session, Stage& head, const ReadOptions& options) {
  SweepingHead first(head, session.dsos);
  read_recording(input, session.services, session.recording, first, options);
}

RecordSplitter::RecordSplitter(const Surroundings& surroundings, bool is_inflated)
    : RecordSplitter(surroundings) {
  is_inflated_ = is_inflated;
}

Profile Profile::pruned_to(u64 bytes, std::vector<u32>& new_ids) const {
  return prune(*this, bytes, {}, new_ids);
}

std::string Session::trace_text(const Event& sample) {
  return pipeline::trace_text(sample, recording, machines.host(), locations);
}

std::string closing_fields_text(const Session& session, const Sample& sample,
                                const formats::SampleTail& tail, u32 fields) {
  return closing_fields_text(session.recording.architecture(), session.locations, sample, tail,
                             fields);
}

u64 MemoryBudget::share(Owner owner) const {
  constexpr std::array<u64, kOwnerCount> kPercent{25, 25, 50, 100, 15, 40, 15};
  return usable_ / 100 * kPercent[static_cast<std::size_t>(owner)];
}

// The first in the list is the one that no Evictor owns.
void MemoryBudget::set_evictor(Evict evict) {
  const std::lock_guard lock(evictors_mutex_);
  evictors_.front() = std::move(evict);
}

ProfileBuilder::ProfileBuilder(const Parts& parts, u32 details, bool keeps_timeline)
    : ProfileBuilder(parts, Options{details, keeps_timeline}) {}

const Profile& ProfileBuilder::profile() const {
  return const_cast<ProfileBuilder*>(this)->described_profile();
}

void CallTree::add(const Profile& profile, const EventChoice& events, Side side, bool as_folded) {
  add(profile, events, side, as_folded ? Spelling::folded : Spelling::exact);
}
}  // namespace pipex::pipeline

namespace pipex::stages {
BuildIdLister::BuildIdLister(const Parts& parts, bool hits_only, pipeline::Output& output)
    : BuildIdLister(parts, hits_only ? Listed::hits : Listed::known_ids, output) {}

TaskLister::TaskLister(const Parts& parts, bool with_maps, pipeline::Output& output)
    : TaskLister(parts, with_maps ? Shown::tasks_and_maps : Shown::tasks, output) {}

Unwinder::Unwinder(const Parts& parts, bool is_required)
    : Unwinder(parts, is_required ? IfUnable::refuse : IfUnable::warn) {}

}  // namespace pipex::stages
