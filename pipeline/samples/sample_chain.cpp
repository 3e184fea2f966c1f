#include "pipeline/samples/sample_chain.h"

#include <algorithm>
#include <numeric>

#include "pipeline/io/this_machine.h"

namespace pipex::pipeline {
namespace {

// A batch takes up to this many times the bytes of its records, once it has its frames.
constexpr u64 kBatchGrowth = 4;
// This many batches keep the workers busy for longer than the main thread takes to wake up.
constexpr std::size_t kLongQueue = 8;

}  // namespace

using Runs = SampleStage::Runs;

bool SampleChain::uses_main_thread() const { return contains(runs_, Runs::on_main_thread); }

// Larger batches share more stacks. Many jobs need many batches at once, so theirs are smaller.
u64 SampleChain::batch_bytes() const {
  const u64 wanted = (workers_.jobs() <= 2 ? 768 : 512) * kKiB;
  return std::min(wanted, budget_.quota(quotas::kSampleBatches) / kBatchGrowth / 3);
}

SampleChain::BatchPointer SampleChain::new_batch() {
  if (spare_.empty()) return std::make_unique<SampleBatch>(budget_);
  BatchPointer batch = std::move(spare_.back());
  spare_.pop_back();
  return batch;
}

// Stops when `visit` returns false.
template <class Visit>
void SampleChain::for_each_ready(Steps steps, Visit visit) {
  std::size_t slowest = runs_.size();  // The least step of the earlier batches.
  for (auto slot = slots_.begin(); slot != slots_.end() && !slot->error && !is_abandoned_; ++slot) {
    if (slot->step == runs_.size()) continue;
    const Runs runs = runs_[slot->step];
    const bool has_turn = slot->waits_for_earlier
                              ? slowest == runs_.size()
                              : runs == Runs::in_parallel || slot->step < slowest;
    const bool is_wanted =
        steps == Steps::all || (steps == Steps::of_main_thread) == (runs == Runs::on_main_thread);
    if (!slot->is_running && has_turn && is_wanted && !visit(slot)) return;
    slowest = std::min(slowest, slot->step);
  }
}

// Picks the oldest ready batch. When the reader thread helps the workers, it picks a step that only
// it may run, or else the newest batch, whose records are still in its CPU cache.
SampleChain::Slots::iterator SampleChain::next_ready(Steps steps) {
  auto next = slots_.end();
  for_each_ready(steps, [&](Slots::iterator slot) {
    next = slot;
    return steps == Steps::all && runs_[slot->step] != Runs::on_main_thread;
  });
  return next;
}

void SampleChain::run_step(Slots::iterator slot, Lock& lock) {
  slot->is_running = true;
  wake_workers();
  SampleStage& stage = *stages_[slot->step / 2];
  SampleBatch& batch = *slot->batch;
  BatchPointer later_half;
  std::exception_ptr error;
  lock.unlock();
  try {
    const bool is_timed = runs_[slot->step] == Runs::in_order;
    const double start = is_timed ? cpu_seconds() : 0;
    slot->step % 2 == 0 ? stage.prepare(batch) : stage.process(batch);
    if (is_timed) seconds_in_order_[slot->step / 2] += cpu_seconds() - start;
    batch.update_charge();
    if (slot->step + 1 == runs_.size()) batch.locations.reset();
  } catch (const SampleStage::BatchTooLarge&) {
    later_half = std::make_unique<SampleBatch>(budget_);
    batch.split_into(*later_half);
  } catch (...) {
    error = std::current_exception();
  }
  lock.lock();
  slot->is_running = false;
  slot->error = std::move(error);
  if (later_half) {
    --slot->step;
    slot->waits_for_earlier = true;
    slots_.insert(std::next(slot),
                  {.batch = std::move(later_half), .step = slot->step, .waits_for_earlier = true});
  } else if (!slot->error) {
    ++slot->step;
  }
  if (slot->error || slot->step == runs_.size() || runs_[slot->step] == Runs::on_main_thread)
    main_thread_needed_.set();
}

void SampleChain::wake_workers() {
  std::size_t ready = 0;
  for_each_ready(Steps::of_workers, [&ready](Slots::iterator) { return ++ready > 0; });
  for (; starting_tasks_ < ready && !idle_tasks_.empty(); ++starting_tasks_) {
    const std::size_t number = idle_tasks_.back();
    idle_tasks_.pop_back();
    tasks_[number] = Task(workers_, [this, number] { work(number); });
  }
  if (starting_tasks_ < ready) main_thread_needed_.set();
}

void SampleChain::work(std::size_t task) {
  Lock lock(mutex_);
  --starting_tasks_;
  for (Slots::iterator slot; (slot = next_ready(Steps::of_workers)) != slots_.end();)
    run_step(slot, lock);
  idle_tasks_.push_back(task);
}

void SampleChain::wait_until_at_most(std::size_t count, Lock& lock) {
  while (!slots_.empty()) {
    // To finish, this thread has nothing else to do, and unlike a worker it needs no waking.
    const bool helps = count == 0 || (slots_.size() > count && !workers_.has_idle_worker());
    const Steps steps = helps ? Steps::all : Steps::of_main_thread;
    if (slots_.front().error) std::rethrow_exception(slots_.front().error);
    if (slots_.front().step == runs_.size()) {
      spare_.push_back(std::move(slots_.front().batch));
      slots_.pop_front();
      lock.unlock();
      spare_.back()->clear();
      lock.lock();
    } else if (const auto slot = next_ready(steps); slot != slots_.end()) {
      run_step(slot, lock);
    } else {
      main_thread_needed_.clear();
      wake_workers();
      if (slots_.size() <= count) return;
      lock.unlock();
      if (helps || count < kLongQueue)
        workers_.help_until([this] { return main_thread_needed_.is_set(); });
      main_thread_needed_.sleep_until_set();
      lock.lock();
    }
  }
}

void SampleChain::push(BatchPointer batch) {
  const std::size_t jobs = workers_.jobs();
  if (jobs == 1) return finish(std::move(batch));
  const u64 affordable = budget_.quota(quotas::kSampleBatches) / kBatchGrowth / batch_bytes() - 1;
  Lock lock(mutex_);
  if (tasks_.empty()) {
    tasks_.resize(jobs - 1);
    idle_tasks_.resize(jobs - 1);
    std::iota(idle_tasks_.begin(), idle_tasks_.end(), 0);
  }
  slots_.push_back({std::move(batch)});
  wait_until_at_most(std::min<u64>(jobs + 1, affordable), lock);
}

void SampleChain::finish(BatchPointer batch) {
  Lock lock(mutex_);
  if (batch) slots_.push_back({std::move(batch)});
  wait_until_at_most(0, lock);
}

void SampleChain::abandon() {
  Lock lock(mutex_);
  is_abandoned_ = true;
  lock.unlock();
  tasks_.clear();
  slots_.clear();
}

}  // namespace pipex::pipeline
