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
  // All samples are selected ones, unless the plan resolves them and counts.
  SampleCounts sample_counts() const;
  pipeline::DsoCache::Counts dso_counts() const;
  // For a plan with profiling and no windows, once it has been read.
  pipeline::Profile take_profile() { return std::move(builder_->described_profile()); }

 private:
  static std::optional<Symbolizer::Needs> needs_of(const Plan& plan);
  void build(Plan plan);
  void add_tracking(const StageParts& parts, const std::optional<Symbolizer::Needs>& needs);
  void add_resolving(const StageParts& parts, const Symbolizer::Needs& needs);

  pipeline::Services services_;
  const pipeline::Input* input_ = nullptr;
  pipeline::Recording recording_;
  std::optional<const Plan> plan_;
  std::optional<pipeline::Context> context_;
  std::optional<SampleCounts> counts_;
  std::shared_ptr<pipeline::Reshaper> reshaper_;
  std::shared_ptr<pipeline::ProfileBuilder> builder_;
  pipeline::CurrentUnwindJob unwind_job_;
  pipeline::Chain chain_;
};

}  // namespace pipex::stages
