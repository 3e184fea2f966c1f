#include "stages/unwinder.h"

#include <fmt/core.h>

#include <numeric>

namespace pipex::stages {

using pipeline::StackEnding;

namespace {
// A hundred dumps or so, which take far longer to unwind than a worker takes to wake.
constexpr u64 kJobBytes = kMiB;
constexpr u64 kJobCacheBytes = 256 * kKiB;
}  // namespace

Unwinder::Unwinder(const Parts& parts, IfUnable if_unable)
    : parts_(parts), if_unable_(if_unable), out_(parts.budget) {
  const u64 count =
      std::min<u64>(2 * parts.workers.jobs(), parts.budget.share(pipeline::shares::kUnwinding) /
                                                  (kJobBytes + kJobCacheBytes));
  while (parts.workers.has_workers() && count >= 2 && jobs_.size() < count)
    jobs_.emplace_back(parts.budget, kJobCacheBytes);
}

bool Unwinder::has_dump(const pipeline::Event& event) const {
  return event.is_sample() && parts_.recording.events()[event.attr].attr.has_stack_dumps();
}

void Unwinder::on_batch(const pipeline::Batch& batch) {
  if (std::ranges::none_of(parts_.recording.events(), &formats::Attr::has_stack_dumps,
                           &pipeline::EventType::attr))
    return Stage::on_batch(batch);
  for (const auto& event : batch.events) {
    // A record need not wait, unless samples before it do.
    if (jobs_.empty() || (!event.is_sample() && started_jobs_ == 0 && open_job().items().empty())) {
      take(event);
    } else {
      hold(event);
    }
  }
  out_.send(*this);
}

Unwinder::Job::Dump Unwinder::dump_of(const pipeline::Event& sample,
                                      const formats::SampleTail& tail) {
  const std::string& architecture = parts_.recording.architecture();
  const formats::Abi* abi = formats::Abi::find(architecture, tail.user_registers.abi);
  if (abi == nullptr && tail.user_registers.mask != 0) {
    const auto problem = fmt::format(
        "stack dumps of {}{} tasks cannot be unwound",
        tail.user_registers.abi == formats::Registers::kAbi32 ? "32-bit " : "", architecture);
    if (if_unable_ == IfUnable::refuse) throw std::runtime_error(problem);
    parts_.messages.warn(problem);
  }
  return {formats::is_guest(sample.mode()) ? nullptr : abi, tail.user_registers, tail.user_stack};
}

void Unwinder::take(const pipeline::Event& event, std::optional<Walked> walked) {
  if (!event.is_sample()) {
    out_.send(*this);
    return Stage::on_batch({{&event, 1}});
  }
  if (has_dump(event)) {
    unwind(event, walked);
  } else {
    out_.pass(event);
  }
  if (out_.is_full()) out_.send(*this);
}

void Unwinder::unwind(const pipeline::Event& sample, std::optional<Walked> walked) {
  const auto& layout = parts_.recording.layout(sample);
  const auto tail = layout.tail(sample.bytes());
  const Job::Dump dump = walked ? Job::Dump() : dump_of(sample, tail);
  const auto state = dump.abi != nullptr
                         ? formats::FrameState::from_sample(*dump.abi, dump.registers, dump.stack)
                         : std::nullopt;
  chain_.clear();
  for (std::size_t i = 0; i < tail.callchain.size(); ++i) {
    if ((walked || state) && tail.callchain[i] == formats::context::kUser) break;
    chain_.push_back(tail.callchain[i]);
  }
  if (walked) {
    chain_.insert(chain_.end(), walked->frames.begin(), walked->frames.end());
    ++endings_[static_cast<u8>(walked->ending)];
  } else if (state) {
    const auto& maps = parts_.tasks.thread_of(sample).process->maps;
    ++endings_[static_cast<u8>(
        pipeline::walk_stack(*state, *dump.abi, maps, parts_.unwind_rules, chain_))];
  }
  layout.replace_callchain(sample.bytes(), chain_, true, record_);
  out_.make(record_, sample).unwound = true;
}

void Unwinder::hold(const pipeline::Event& event) {
  if (has_dump(event)) {
    open_job().add(event, dump_of(event, parts_.recording.layout(event).tail(event.bytes())),
                   parts_.tasks.thread_of(event).process->maps);
  } else {
    open_job().add(event);
  }
  start_job_if_full();
}

void Unwinder::start_job_if_full() {
  if (open_job().size_in_bytes() < kJobBytes) return;
  parts_.unwind_rules.keep_to_budget();
  open_job().start(parts_.workers, parts_.unwind_rules);
  if (++started_jobs_ == jobs_.size()) release_oldest();
}

// What no worker could walk, because a file had yet to be opened, is walked here.
void Unwinder::release(Job& job) {
  for (const Job::Item& item : job.items()) {
    if (!item.event) {
      out_.send(*this);
      Stage::on_round();
    } else if (item.ending) {
      take(*item.event, Walked{*item.ending, job.frames_of(item)});
    } else {
      take(*item.event);
    }
  }
  out_.send(*this);
  job.clear();
}

void Unwinder::release_oldest() {
  Job& oldest = jobs_[oldest_job_];
  // Rather than wait for the worker that has it, take on later ones.
  for (std::size_t later = 0; later < started_jobs_ && !oldest.task().is_done(); ++later)
    jobs_[(oldest_job_ + later) % jobs_.size()].task().help();
  oldest.task().finish();
  release(oldest);
  oldest_job_ = (oldest_job_ + 1) % jobs_.size();
  --started_jobs_;
}

void Unwinder::release_all() {
  while (started_jobs_ > 0) release_oldest();
  if (!jobs_.empty()) release(open_job());
}

void Unwinder::before_change(pipeline::Change change) {
  release_all();
  Stage::before_change(change);
}

void Unwinder::on_round() {
  if (jobs_.empty() || (started_jobs_ == 0 && open_job().items().empty())) return Stage::on_round();
  open_job().add_round();
  start_job_if_full();
}

void Unwinder::on_pause() {
  release_all();
  Stage::on_pause();
}

void Unwinder::on_end() {
  release_all();
  jobs_.clear();
  warn_of_short_stacks();
  Stage::on_end();
}

void Unwinder::warn_of_short_stacks() const {
  constexpr std::array kCauses{
      "", "the stack dump is too short (record with a larger --call-graph dwarf,SIZE)",
      "a binary is missing (see --symfs and --buildid-dir)",
      "code has no unwind tables and no frame pointer"};
  const auto total = static_cast<double>(std::accumulate(endings_.begin(), endings_.end(), u64{0}));
  const double early = total - static_cast<double>(endings_[0]);
  // Every run has a few, while a program is being loaded.
  if (early > 0 &&
      (early >= total / 200 || endings_[static_cast<u8>(StackEnding::file_missing)] > 0)) {
    std::string text =
        fmt::format("{:.1f}% of {} user stacks end early:", 100 * early / total, total);
    for (std::size_t cause = 1; cause < endings_.size(); ++cause) {
      if (endings_[cause] > 0)
        text += fmt::format(" {} because {};", endings_[cause], kCauses[cause]);
    }
    parts_.messages.warn(text.substr(0, text.size() - 1));
  }
}

}  // namespace pipex::stages
