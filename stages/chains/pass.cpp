#include "stages/chains/pass.h"

#include "pipeline/recording/header_gate.h"
#include "pipeline/recording/recording_warnings.h"
#include "stages/dso_sweeper.h"
#include "stages/sample_refuser.h"

namespace pipex::stages {

using pipeline::Detail;

void Pass::read(const pipeline::Input& input, Plan plan, const pipeline::ReadOptions& options) {
  input_ = &input;
  build(std::move(plan));
  pipeline::read_recording(input, services_, recording_, chain_.head(), options);
}

void Pass::read(const pipeline::Input& input, const Planner& planner,
                const pipeline::ReadOptions& options) {
  input_ = &input;
  chain_.add<pipeline::HeaderGate>(services_.budget,
                                   [this, planner] { build(planner(recording_)); });
  pipeline::read_recording(input, services_, recording_, chain_.head(), options);
}

std::optional<Symbolizer::Needs> Pass::needs_of(const Plan& plan) {
  std::optional<Symbolizer::Needs> needs = plan.needs;
  if (plan.profiling) {
    const pipeline::Details details = plan.profiling->histogram.details;
    needs = {.leaf = true,
             .stack = details.has(Detail::stacks) || (needs && needs->stack),
             .branches = details.has(Detail::branches) || (needs && needs->branches),
             .data = details.has(Detail::data_address) || (needs && needs->data),
             .most_frames = plan.profiling->most_frames};
  }
  if (!plan.counts_unnamed && !plan.selection.needs_locations()) return needs;
  if (!needs) needs = {.stack = false};
  needs->leaf = true;
  return needs;
}

void Pass::build(Plan plan) {
  if (plan.profiling) {
    Histogram::Options& histogram = plan.profiling->histogram;
    reshaper_ = pipeline::Reshaper::take_part(plan.reshaping, histogram.details, histogram.pruning,
                                              plan.selection);
  }
  const auto needs = needs_of(plan);
  const pipeline::Details details =
      plan.profiling ? plan.profiling->histogram.details : pipeline::Details();
  plan.symbols.lines |= details.has_any({Detail::lines, Detail::origins});
  plan.symbols.revises_names = plan.profiling && !plan.profiling->windows && !plan.add_own_stages;
  plan.symbols.sizes = details.has(Detail::symbol_extents);
  plan.symbols.origins = details.has(Detail::origins);
  if (!plan.symbols.lines && !(needs && needs->stack)) plan.symbols.inlines = false;
  if (needs && plan.tracking == Plan::Tracking::none) plan.tracking = Plan::Tracking::for_records;
  plan_.emplace(std::move(plan));

  const StageParts parts(context_.emplace(services_, recording_, plan_->symbols));
  if (plan_->lend_context) plan_->lend_context(*context_);
  chain_.add<DsoSweeper>(context_->dsos);
  if (!plan_->refusal.empty()) chain_.add<SampleRefuser>(plan_->refusal);
  if (plan_->tracking != Plan::Tracking::none) add_tracking(parts, needs);
  if (plan_->record_dump != nullptr) chain_.add<RecordDumper>(parts, *plan_->record_dump);
  if (plan_->rewrites_stack_dumps)
    chain_.add<Unwinder>(parts, Unwinder::IfUnable::refuse, &unwind_job_);
  if (needs) add_resolving(parts, *needs);
  if (plan_->add_own_stages) plan_->add_own_stages(chain_, parts);
  if (const auto& profiling = plan_->profiling)
    chain_.add<Histogram>(parts, profiling->histogram, profiling->deliver, builder_);
}

void Pass::add_tracking(const StageParts& parts, const std::optional<Symbolizer::Needs>& needs) {
  chain_.add<FileOpener>(parts);
  const auto windows = plan_->profiling ? plan_->profiling->windows : std::nullopt;
  auto& order = chain_.add<OrderedEvents>(parts);
  if (windows) order.give_up_after(windows->patience);
  if (needs && !plan_->symbols.revises_names) chain_.add<ExitFinder>(parts, *input_);
  if (plan_->profiling) chain_.add<DummyTimes>(parts, !plan_->selection.times.empty());
  if (plan_->tracking == Plan::Tracking::for_samples) chain_.add<DeferredCallchains>(parts);
  if (plan_->rewrites_stack_dumps || (needs && needs->stack))
    chain_.add<UnwindLookahead>(parts, unwind_job_);
  if (windows) chain_.add<WindowCutter>(parts, *windows, plan_->selection);
  chain_.add<ProcessTracker>(parts);
  if (plan_->keeps_waits && !plan_->selection.is_everything())
    chain_.add<SwitchKeeper>(parts, plan_->selection);
}

void Pass::add_resolving(const StageParts& parts, const Symbolizer::Needs& needs) {
  pipeline::Selection selection = plan_->selection;
  const bool weighs_waits = plan_->weighing != pipeline::Weighing::periods;
  if (needs.leaf || needs.stack) chain_.add<KernelPreloader>(parts);
  if (needs.stack) {
    chain_.add<Unwinder>(parts, Unwinder::IfUnable::warn, &unwind_job_);
    chain_.add<LinkRegisterRepair>(parts);
    if (needs.most_frames > 1) chain_.add<ChainChecker>(parts);
  }
  if (weighs_waits)
    chain_.add<WaitWeigher>(parts, plan_->weighing, std::exchange(selection.times, {}));
  SampleCounts& counts = counts_.emplace(SampleCounts{.counts_unnamed = plan_->counts_unnamed});
  if (const auto& profiling = plan_->profiling) {
    const Histogram::Options& histogram = profiling->histogram;
    builder_ = std::make_shared<pipeline::ProfileBuilder>(
        parts.builder_parts(),
        pipeline::ProfileBuilder::Options{histogram.details, histogram.keeps_timeline,
                                          histogram.pruning, plan_->weighing});
    // A timeline of waits, and stages of the planner's own, need each sample in its turn.
    if (profiling->may_count_first && AddressCounter::can_count(histogram.details) &&
        !(weighs_waits && histogram.keeps_timeline) && !plan_->add_own_stages)
      chain_.add<AddressCounter>(parts, AddressCounter::Options{selection, needs.most_frames},
                                 builder_, counts);
  }
  chain_.add<Symbolizer>(parts, needs);
  if (!selection.is_everything()) chain_.add<Selector>(parts, selection);
  if (plan_->counts_samples()) chain_.add<SampleCounter>(parts, counts);
}

SampleCounts Pass::sample_counts() const {
  if (reshaper_) return reshaper_->counts();
  return counts_ && plan_->counts_samples()
             ? *counts_
             : SampleCounts{.selected = recording_.tally.of(formats::RecordType::sample)};
}

pipeline::DsoCache::Counts Pass::dso_counts() const {
  return context_ ? context_->dsos.counts() : pipeline::DsoCache::Counts();
}

void Pass::warn() const {
  pipeline::warn_of_recording(recording_, services_.messages);
  if (!plan_) return;
  if (recording_.tally.of(formats::RecordType::sample) > 0 &&
      (reshaper_ || !plan_->selection.is_everything()) && sample_counts().selected == 0)
    services_.messages.warn("the selection matches no samples");
  context_->dso_reader.warn_of_problems();
  context_->finder.warn_of_servers();
  services_.messages.say_gathered();
}

}  // namespace pipex::stages
