#pragma once

#include "pipeline/profile/reshaper.h"
#include "pipeline/recording/reader.h"
#include "stages/chains/plan.h"

namespace pipex::stages {

// One pass of a chain over one recording. The commands and <pipex/pipex.h> both run their chains
// this way.
class Pass {
 public:
  explicit Pass(const pipeline::Services& services)
      : services_(services), recording_(services.budget) {}

  // One of these is called, once. They throw as read_recording does.
  void read(const pipeline::Input& input, Plan plan, const pipeline::ReadOptions& options = {});
  void read(const pipeline::Input& input, const Planner& planner,
            const pipeline::ReadOptions& options = {});
  // Says what the recording lost, and which names are missing.
  void warn() const;

  const pipeline::Recording& recording() const { return recording_; }
  // Unless the plan has a stage that counts samples, all samples are reported as selected.
  pipeline::SampleCounts sample_counts() const;
  // The names of the stages, in order.
  std::vector<std::string_view> stage_names() const;
  // The name and CPU seconds of the busiest serial stage, which more workers cannot speed up. Empty
  // if there is none.
  std::pair<std::string_view, double> busiest_stage_in_order() const;
  pipeline::DsoCache::Counts dso_counts() const;
  // For a plan with profiling and no windows, once it has been read.
  pipeline::Profile take_profile() { return std::move(builder_->profile()); }

 private:
  void read_chain(const pipeline::Input& input, const pipeline::ReadOptions& options);
  std::optional<pipeline::WantedFrames> wanted_frames(const Plan& plan) const;
  void build(Plan plan);
  void add_tracking(const StageParts& parts, bool names_addresses);
  void add_sample_stages(const StageParts& parts,
                         const std::optional<pipeline::WantedFrames>& frames);
  void add_batcher(const StageParts& parts);

  pipeline::Services services_;
  const pipeline::Input* input_ = nullptr;
  pipeline::Recording recording_;
  std::optional<const Plan> plan_;
  std::optional<pipeline::Context> context_;
  std::optional<pipeline::SampleCounts> counts_;
  std::optional<pipeline::ProfileBuilder> builder_;
  pipeline::SampleChain sample_chain_{services_.budget, services_.workers};
  pipeline::Chain chain_;
};

}  // namespace pipex::stages
