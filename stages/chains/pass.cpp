#include "stages/chains/pass.h"

#include "pipeline/recording/header_gate.h"
#include "pipeline/recording/recording_warnings.h"

namespace pipex::stages {

using pipeline::Detail;

void Pass::read(const pipeline::Input& input, Plan plan, const pipeline::ReadOptions& options) {
  // Which stages the samples need depends on the header.
  if (plan.tracking == Plan::Tracking::for_samples)
    return read(input, Planner([&plan](const pipeline::Recording&) { return plan; }), options);
  input_ = &input;
  build(std::move(plan));
  read_chain(input, options);
}

void Pass::read(const pipeline::Input& input, const Planner& planner,
                const pipeline::ReadOptions& options) {
  input_ = &input;
  chain_.add<pipeline::HeaderGate>(services_.budget,
                                   [this, planner] { build(planner(recording_)); });
  read_chain(input, options);
}

void Pass::read_chain(const pipeline::Input& input, const pipeline::ReadOptions& options) {
  // After an error, no worker may go on using the caller's outputs.
  const std::shared_ptr<void> stops_workers(nullptr, [this](void*) { sample_chain_.abandon(); });
  pipeline::read_recording(input, services_, recording_, chain_.head(), options);
}

std::optional<pipeline::WantedFrames> Pass::wanted_frames(const Plan& plan) const {
  if (!plan.frames && !builder_ && !plan.counts_unnamed && !plan.selection.needs_locations())
    return std::nullopt;
  pipeline::WantedFrames frames =
      plan.frames.value_or(pipeline::WantedFrames{.leaf = false, .stack = false});
  frames.leaf |= builder_ || plan.counts_unnamed || plan.selection.needs_locations();
  if (!builder_ || !plan.profiling) return frames;
  frames.stack |= builder_->details().has_any({Detail::stacks, Detail::wakers});
  frames.branches |= builder_->details().has(Detail::branches);
  frames.data |= builder_->details().has(Detail::data_address);
  frames.unmapped_addresses =
      plan.add_sample_stages || !builder_->details().has(Detail::names_only);
  frames.most_frames = plan.profiling->most_frames;
  return frames;
}

void Pass::build(Plan plan) {
  if (plan.selection.time_base == pipeline::Selection::TimeBase::first_sample &&
      !plan.selection.times.empty()) {
    plan.selection.first_sample_time = &recording_.first_sample_time;
    if (!recording_.events().empty() && !recording_.samples_any(formats::field::kTime))
      plan.refusal = "--time needs timestamps, which the samples lack; use `pipex record`";
  }
  if (plan.profiling)
    builder_.emplace(services_.budget, plan.profiling->contents, plan.reshaping, plan.selection);
  const auto frames = wanted_frames(plan);
  const pipeline::Details details = builder_ ? builder_->details() : pipeline::Details();
  plan.symbols.lines |= details.has_any({Detail::lines, Detail::origins});
  plan.symbols.revises_names =
      plan.profiling && !plan.profiling->windows && !plan.add_sample_stages;
  plan.symbols.offsets =
      !plan.profiling || plan.add_sample_stages ||
      details.has_any({Detail::addresses, Detail::lines, Detail::symbol_extents, Detail::trace});
  plan.symbols.sizes = details.has(Detail::symbol_extents);
  plan.symbols.origins = details.has(Detail::origins);
  if (!plan.symbols.lines && !(frames && frames->stack)) plan.symbols.inlines = false;
  if (frames && plan.tracking == Plan::Tracking::none) plan.tracking = Plan::Tracking::for_records;
  plan_.emplace(std::move(plan));

  const StageParts parts(context_.emplace(services_, recording_, plan_->symbols));
  if (plan_->lend_context) plan_->lend_context(*context_);
  if (!plan_->refusal.empty()) chain_.add<SampleRefuser>(plan_->refusal);
  if (plan_->tracking != Plan::Tracking::none) {
    add_tracking(parts, frames && (frames->leaf || frames->stack));
    if (plan_->record_dump != nullptr) chain_.add<RecordDumper>(parts, *plan_->record_dump);
    add_sample_stages(parts, frames);
    // The decoder alone has no use.
    if (sample_chain_.stages().size() > 1) add_batcher(parts);
  }
  if (plan_->add_record_stages) plan_->add_record_stages(chain_, parts);
}

void Pass::add_tracking(const StageParts& parts, bool names_addresses) {
  if (!input_->is_regular_file()) chain_.add<FileOpener>(parts);
  const auto windows = plan_->profiling ? plan_->profiling->windows : std::nullopt;
  auto& order = chain_.add<OrderedEvents>(parts);
  if (windows) order.set_flush_timeout(windows->flush_timeout_ns);
  if (names_addresses && !plan_->symbols.revises_names) chain_.add<ExitFinder>(parts, *input_);
  if (plan_->profiling && recording_.has_off_cpu_event())
    chain_.add<DummyTimeFixer>(services_.messages, !plan_->selection.times.empty());
  if (plan_->tracking == Plan::Tracking::for_samples && recording_.defers_callchains())
    chain_.add<DeferredCallchains>(parts);
  if (windows) chain_.add<WindowCutter>(recording_, *windows, plan_->selection);
  chain_.add<ProcessTracker>(parts, names_addresses);
  if (plan_->writes_selection && !plan_->selection.is_everything())
    chain_.add<SwitchKeeper>(parts, plan_->selection);
}

void Pass::add_sample_stages(const StageParts& parts,
                             const std::optional<pipeline::WantedFrames>& frames) {
  pipeline::SampleChain& chain = sample_chain_;
  pipeline::Selection selection = plan_->selection;
  const pipeline::Selection symbol_filter = selection.take_symbol_filter();
  chain.add<SampleDecoder>(recording_);
  if (plan_->rewrites_stack_dumps)
    chain.add<Unwinder>(parts, Unwinder::Purpose::rewriting, plan_->marks_cut_stacks);
  if (frames && frames->stack)
    chain.add<Unwinder>(parts, Unwinder::Purpose::naming, plan_->marks_cut_stacks);
  if (frames && frames->stack && frames->most_frames > 1) chain.add<FramePointerChecker>(parts);
  const pipeline::Details details = builder_ ? builder_->details() : pipeline::Details();
  if (plan_->weighing == pipeline::Weighing::latency || details.has(Detail::parallelism))
    chain.add<ParallelismCounter>(parts, plan_->weighing);
  if (weighs_waits(plan_->weighing)) {
    chain.add<WaitWeigher>(
        parts, WaitWeigher::Options{plan_->weighing, plan_->selection, details.has(Detail::wakers),
                                    plan_->time_quantum});
    selection.times.clear();
    selection.first_sample_time = nullptr;
  }
  if (!selection.is_everything())
    chain.add<Selector>(parts, selection, plan_->shows_records || plan_->writes_selection);
  if (frames) chain.add<Symbolizer>(parts, *frames);
  if (details.has(Detail::wakers))
    chain.add<WakerNamer>(
        WakerNamer::Options{details.has(Detail::waker_stacks), plan_->reshaping.hide});
  if (!symbol_filter.is_everything()) chain.add<Selector>(parts, symbol_filter);
  if (plan_->counts_samples() && (frames || plan_->writes_selection))
    chain.add<SampleCounter>(counts_.emplace());
  if (plan_->add_sample_stages) plan_->add_sample_stages(chain, parts);
  if (const auto& profiling = plan_->profiling; profiling && builder_) {
    chain.add<SampleAggregator>(parts,
                                SampleAggregator::Options{profiling->deliver, plan_->weighing,
                                                          profiling->delivers_empty_windows},
                                *builder_);
    chain.add<StackInserter>(*builder_);
  }
}

void Pass::add_batcher(const StageParts& parts) {
  RecordEncoder* encoder = plan_->add_record_stages
                               ? &sample_chain_.add<RecordEncoder>(parts, plan_->writes_selection)
                               : nullptr;
  const SampleBatcher::Options options{
      .splits_counters = !weighs_waits(plan_->weighing) && !plan_->rewrites_stack_dumps,
      .passes_rounds = encoder != nullptr,
      .holds_no_records = plan_->record_dump != nullptr};
  auto& batcher = chain_.add<SampleBatcher>(parts, options, sample_chain_);
  if (encoder != nullptr) encoder->send_after(batcher);
}

std::vector<std::string_view> Pass::stage_names() const {
  std::vector<std::string_view> names{"reader"};
  for (const std::string_view name : chain_.names()) {
    names.push_back(name);
    for (const auto& stage : sample_chain_.stages()) {
      if (name == SampleBatcher::kName) names.push_back(stage->contract().name);
    }
  }
  return names;
}

std::pair<std::string_view, double> Pass::busiest_stage_in_order() const {
  const std::vector<double>& seconds = sample_chain_.seconds_in_order();
  const auto most = std::ranges::max_element(seconds);
  if (most == seconds.end() || *most == 0) return {};
  return {sample_chain_.stages()[most - seconds.begin()]->contract().name, *most};
}

pipeline::SampleCounts Pass::sample_counts() const {
  if (builder_ && builder_->reshaper() != nullptr) return builder_->reshaper()->counts();
  return counts_.value_or(
      pipeline::SampleCounts{.selected = recording_.tally.of(formats::RecordType::sample)});
}

pipeline::DsoCache::Counts Pass::dso_counts() const {
  return context_ ? context_->dsos.counts() : pipeline::DsoCache::Counts();
}

void Pass::warn() const {
  pipeline::warn_of_recording(recording_, services_.messages);
  if (!plan_) return;
  if (recording_.tally.of(formats::RecordType::sample) > 0 &&
      ((builder_ && builder_->reshaper() != nullptr) || !plan_->selection.is_everything()) &&
      sample_counts().selected == 0)
    services_.messages.warn("the selection matches no samples");
  context_->files.problems.warn(services_.messages);
  context_->finder.store().warn_of_servers();
  services_.messages.say_gathered();
}

}  // namespace pipex::stages
