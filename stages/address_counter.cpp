#include "stages/address_counter.h"

namespace pipex::stages {

using formats::CpuMode;
using pipeline::Detail;

namespace {
// Passing a sample on means naming all before it, so many more are passed on with it.
constexpr std::size_t kPassedOnTogether = 4096;
// The size of the counts is checked by the input that they took, not by batches, whose sizes depend
// on timing.
constexpr u64 kChecksPerShare = 32;

u64 paired(u32 high, u32 low) { return u64{high} << 32 | low; }

bool may_be_in_generated_code(const pipeline::Process& process, u64 address, formats::Words chain) {
  const pipeline::AddressBounds& code = process.maps.generated_code();
  if (code.empty()) return false;
  bool is_inside = code.hold(address);
  // A return address is looked up one byte back.
  for (std::size_t i = 0; i < chain.size(); ++i)
    is_inside |= chain[i] - code.start <= code.end - code.start;
  return is_inside;
}
}  // namespace

bool AddressCounter::can_count(pipeline::Details details) {
  return !details.has_any({Detail::branches, Detail::data_address, Detail::weight, Detail::trace});
}

AddressCounter::AddressCounter(const Parts& parts, Options options,
                               std::shared_ptr<pipeline::ProfileBuilder> builder,
                               pipeline::SampleCounts& tally)
    : parts_(parts),
      options_(std::move(options)),
      builder_(std::move(builder)),
      tally_(tally),
      details_(builder_->options().details),
      selects_moments_(!options_.selection.times.empty() || !options_.selection.cpus.empty()),
      counts_(parts.budget, parts.workers,
              {.keeps_moments = builder_->options().keeps_timeline,
               .keeps_time_spans = options_.selection.needs_locations()}),
      namer_({parts.locations, parts.dso_reader, parts.budget, parts.workers}, counts_,
             options_.selection, options_.most_frames),
      known_tasks_(32 * kKiB),
      most_bytes_(parts.budget.quota(details_.has(Detail::stacks) ? pipeline::quotas::kRawStacks
                                                                  : pipeline::quotas::kRawCounts)) {
}

void AddressCounter::on_batch(const pipeline::Batch& batch) {
  if (!batch.has_sample_records()) return Stage::on_batch(batch);
  for (auto rest = batch.events; !rest.empty();) {
    if (left_to_pass_ == 0) {
      rest = rest.subspan(count(rest));
      if (rest.empty()) return;
      name_all();
      left_to_pass_ = kPassedOnTogether;
    }
    const auto passed = rest.first(std::min(left_to_pass_, rest.size()));
    left_to_pass_ -= passed.size();
    rest = rest.subspan(passed.size());
    Stage::on_batch({passed});
  }
}

// Stops at the first sample that cannot be counted, and returns how many were.
std::size_t AddressCounter::count(std::span<const pipeline::Event> samples) {
  constexpr std::size_t kLookAhead = 12;  // About as long as a cache miss takes.
  const std::size_t bytes_read = (details_.has(Detail::stacks) ? 2 : 1) * formats::kCacheLine;
  if (parts_.tasks.has_guests()) return 0;
  std::size_t done = 0;
  for (; done < samples.size(); ++done) {
    if (done + kLookAhead < samples.size())
      formats::prefetch_all(samples[done + kLookAhead].bytes().first(
          std::min<std::size_t>(samples[done + kLookAhead].size, bytes_read)));
    if (!count(samples[done])) break;
    if (unchecked_bytes_ >= most_bytes_ / kChecksPerShare) [[unlikely]]
      check_size(samples[done]);
  }
  return done;
}

[[gnu::always_inline]] inline bool AddressCounter::count(const pipeline::Event& sample) {
  const auto& layout = parts_.recording.layout(sample);
  const CpuMode mode = sample.mode();
  const bool has_stacks = details_.has(Detail::stacks);
  if (formats::is_guest(mode) || layout.has(formats::field::kRead) ||
      (has_stacks && layout.has_branch_call_stack()))
    return false;
  const i32 pid = layout.pid(sample.data);
  const i32 cpu = layout.cpu(sample.data);
  pipeline::Machine& host = parts_.tasks.host();
  const pipeline::Thread& thread = host.thread(pid, layout.tid(sample.data));
  const u64 address = layout.ip(sample.data);
  const formats::Words chain = has_stacks ? layout.callchain(sample.bytes()) : formats::Words();
  if (parts_.locations.generated_code().has_files(*thread.process) ||
      may_be_in_generated_code(*thread.process, address, chain))
    return false;
  if (selects_moments_) {
    if (cpu == -1 && !options_.selection.cpus.empty()) return false;  // For the selector to refuse.
    if (!options_.selection.has_moment(sample.time, cpu)) return true;
  }

  const i32 kept_cpu = details_.has(Detail::cpu) ? cpu : 0;
  const TaskKey key{paired(thread.process->maps.stamp(), host.kernel_stamp()),
                    paired(thread.serial, pid),
                    paired(kept_cpu, sample.attr << 8 | static_cast<u8>(mode))};
  // Hashing the key would take longer than all the rest.
  auto& [recent_key, task] =
      recent_tasks_[(2 * thread.serial + (mode == CpuMode::user ? 1 : 0)) % recent_tasks_.size()];
  if (recent_key != key) [[unlikely]] {
    task = known_task(key, thread, kept_cpu, sample);
    recent_key = key;
  }
  if (task.is_selected) [[likely]] {
    counts_.add(task.source, address, chain, sample.chunk, layout.period(sample.data), sample.time);
    unchecked_bytes_ +=
        sizeof(pipeline::RawCounts::Key) + sizeof(pipeline::Weight) + chain.bytes().size();
  } else {
    builder_->add_left_out(sample.attr, {1, layout.period(sample.data)});
  }
  return true;
}

AddressCounter::KnownTask AddressCounter::known_task(const TaskKey& key,
                                                     const pipeline::Thread& thread, i32 cpu,
                                                     const pipeline::Event& sample) {
  const KnownTask* known = known_tasks_.find(key);
  return known != nullptr
             ? *known
             : known_tasks_.put(key, learn(thread, parts_.recording.layout(sample).pid(sample.data),
                                           cpu, sample));
}

AddressCounter::KnownTask AddressCounter::learn(const pipeline::Thread& thread, i32 pid, i32 cpu,
                                                const pipeline::Event& sample) {
  if (!options_.selection.has_task(pid, thread.tid, thread.comm))
    return {.source = 0, .is_selected = false};
  if (counts_.sources.empty())
    process_bytes_at_start_ =
        parts_.budget.used(pipeline::Owner::processes) + parts_.tasks.host().bytes_of_mapped_dsos;
  // What the profile does not tell apart is left out, so that threads share their keys.
  pipeline::ProfileBuilder::SampleOwner owner{.comm = "", .cpu = cpu, .attr = sample.attr};
  if (details_.has_any({Detail::comm, Detail::thread})) owner.comm = thread.comm;
  if (details_.has(Detail::thread)) {
    owner.pid = pid;
    owner.tid = thread.tid;
  }
  const u32 source =
      counts_.source_of(owner, sample.mode(), thread.process->maps, parts_.tasks.host());
  return {.source = source, .is_selected = true};
}

void AddressCounter::check_size(const pipeline::Event& sample) {
  unchecked_bytes_ = 0;
  // A sample now and then finds the busy DSOs, whose tables can then be read meanwhile.
  const u64 address = parts_.recording.layout(sample).ip(sample.data);
  const pipeline::Map* map = parts_.tasks.thread_of(sample).process->maps.find(address);
  if (map != nullptr && sample.mode() == CpuMode::user) parts_.dso_reader.preload(*map->dso);
  if (counts_.checkpoint() >= most_bytes_) name_all();
}

void AddressCounter::name_all() {
  counts_.commit();
  if (counts_.keys.size() == 0) return;
  namer_.move_to(*builder_, tally_);
  known_tasks_.clear();
  recent_tasks_ = {};
}

void AddressCounter::before_change(pipeline::Change change) {
  const pipeline::MemoryBudget& budget = parts_.budget;
  // Snapshots keep alive the maps of processes that are long gone.
  if (change == pipeline::Change::files ||
      budget.used(pipeline::Owner::processes) + parts_.tasks.host().bytes_of_mapped_dsos >
          process_bytes_at_start_ + budget.quota(pipeline::quotas::kCountedMaps))
    name_all();
  Stage::before_change(change);
}

// A binary may be rewritten at any time, so a live stream's addresses are looked up soon.
void AddressCounter::on_pause() {
  counts_.commit();
  namer_.resolve();
  Stage::on_pause();
}

void AddressCounter::on_window_end(const pipeline::Window& window) {
  name_all();
  Stage::on_window_end(window);
}

void AddressCounter::on_end() {
  name_all();
  counts_.release_memory();
  Stage::on_end();
}

}  // namespace pipex::stages
