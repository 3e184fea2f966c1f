#include "stages/unwind_lookahead.h"

namespace pipex::stages {
namespace {
// A hundred dumps or so, which take far longer to walk than a worker takes to wake. Holding more
// is slower, since the dumps then leave the CPU's caches.
constexpr u64 kJobBytes = kMiB;
constexpr u64 kJobCacheBytes = 256 * kKiB;
}  // namespace

UnwindLookahead::UnwindLookahead(const Parts& parts, pipeline::CurrentUnwindJob& current)
    : parts_(parts),
      current_(current),
      most_jobs_(std::min<u64>(
          parts.workers.has_workers() ? parts.workers.jobs() + 1 : 0,
          parts.budget.quota(pipeline::quotas::kUnwinding) / (kJobBytes + kJobCacheBytes))) {}

void UnwindLookahead::on_batch(const pipeline::Batch& batch) {
  if (jobs_.empty() && (most_jobs_ < 2 || !parts_.recording.has_stack_dumps()))
    return Stage::on_batch(batch);
  while (jobs_.size() < most_jobs_) jobs_.emplace_back(parts_.budget, kJobCacheBytes);
  for (const pipeline::Event& event : batch.events) {
    // These change what the recording says, which earlier events must not come to see late.
    if (!formats::is_from_kernel(event.type) && event.type != formats::RecordType::finished_round) {
      release_all();
      Stage::on_batch({{&event, 1}});
      continue;
    }
    hold(event);
    start_job_if_full();
  }
}

void UnwindLookahead::hold(const pipeline::Event& event) {
  job(started_).add(event);
  if (!event.is_sample() || !parts_.recording.events()[event.attr].attr.has_stack_dumps()) return;
  const auto& layout = parts_.recording.layout(event);
  const pipeline::Thread* thread = parts_.tasks.host().find_thread(layout.tid(event.data));
  const auto dump =
      pipeline::StackDump::of(event, layout.tail(event.bytes()), parts_.recording.architecture());
  if (thread != nullptr && dump.abi != nullptr) job(started_).add_dump(dump, thread->process->maps);
}

void UnwindLookahead::start_job_if_full() {
  if (job(started_).size_in_bytes() < kJobBytes) return;
  parts_.unwind_rules.keep_to_budget();
  job(started_).start(parts_.workers, parts_.unwind_rules);
  if (++started_ == jobs_.size()) release_oldest();
}

void UnwindLookahead::release(pipeline::UnwindJob& done) {
  current_.job = &done;
  std::size_t first = 0;
  for (const std::size_t end : done.round_ends()) {
    Stage::on_batch({done.events().subspan(first, end - first)});
    Stage::on_round();
    first = end;
  }
  Stage::on_batch({done.events().subspan(first)});
  current_.job = nullptr;
  done.clear();
}

void UnwindLookahead::release_oldest() {
  // Rather than wait for the worker that has it, take on later ones.
  for (std::size_t place = 0; place < started_ && !job(0).task().is_done(); ++place)
    job(place).task().help();
  job(0).task().finish();
  release(job(0));
  oldest_ = (oldest_ + 1) % jobs_.size();
  --started_;
}

void UnwindLookahead::release_all() {
  while (started_ > 0) release_oldest();
  if (!jobs_.empty()) release(job(0));
}

void UnwindLookahead::on_round() {
  if (jobs_.empty()) return Stage::on_round();
  job(started_).add_round();
  start_job_if_full();
}

void UnwindLookahead::on_pause() {
  release_all();
  Stage::on_pause();
}

void UnwindLookahead::on_end() {
  release_all();
  jobs_.clear();
  Stage::on_end();
}

}  // namespace pipex::stages
