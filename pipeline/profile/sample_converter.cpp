#include "pipeline/profile/sample_converter.h"

#include <bit>

#include "pipeline/core/backwards.h"

namespace pipex::pipeline {
namespace {

// Between two checks, the profile grows by this part of its quota at most.
constexpr u64 kChecksPerQuota = 32;
constexpr u64 kProfileBytesPerFrame = 64;
// An entry and its label take as much as this many frames.
constexpr u64 kFramesPerEntry = 3;

// Another core has written the batch, so reading it misses the cache too.
void prefetch_from_batch(const SampleBatch& batch, const SampleStack& stack) {
  formats::prefetch(&batch.frames[stack.leaf]);
  formats::prefetch(&batch.callers[stack.callers]);
  formats::prefetch(&batch.callers_hashes[stack.callers]);
}

}  // namespace

SampleConverter::SampleConverter(const Parts& parts, ProfileBuilder& builder)
    : parts_(parts),
      builder_(builder),
      profile_(builder.profile()),
      details_(builder.details()),
      has_labels_of_samples_(
          details_.has_any({Detail::data_address, Detail::weight, Detail::trace,
                            Detail::sample_keys, Detail::parallelism, Detail::wakers})),
      frames_(details_, profile_),
      earlier_callers_(parts.budget.quota(quotas::kKnownStacks)),
      frames_between_checks_(parts.budget.quota(quotas::kProfile) / kChecksPerQuota /
                             kProfileBytesPerFrame),
      charge_(parts.budget, Owner::caches) {}

void SampleConverter::forget() {
  commit();
  frames_.forget();
  earlier_callers_.clear();
  checked_text_bytes_ = profile_.texts.text_bytes();
  charge_.set(0);
}

void SampleConverter::prepare(SampleBatch& batch) const {
  batch.callers_hashes.clear();
  for (u32 number = 0; number < batch.callers.size(); ++number)
    append_to(batch.callers_hashes) = hash_of(batch, batch.frames_of_callers(number));
}

void SampleConverter::start_batch(const SampleBatch& batch) {
  if (std::exchange(generation_, batch.locations->generation()) != generation_) {
    commit();
    frames_.forget();
    earlier_callers_.clear();
  }
  builder_.take_inserted([this](const StackBatch& inserted) { remember_callers(inserted); });
  labels_.resize(batch.threads.size());
  stacks_.resize(batch.stacks.size());
  callers_.resize(batch.callers.size());
}

SampleConverter::CallersHash SampleConverter::hash_of(const SampleBatch& batch,
                                                      std::span<const u32> callers) const {
  constexpr u64 kOtherMultiplier = 0xc2b2ae3d27d4eb4f;  // Any odd number with mixed bits will do.
  u64 first = callers.size();
  u64 second = 0;
  for (const u32 number : callers) {
    const Frame& frame = batch.frames[number];
    const u64 word = is_mapped(frame)            ? frame.location_number
                     : wants(Detail::names_only) ? 0
                                                 : frame.address;
    const u64 kind = 2 * static_cast<u64>(frame.mode) + (is_mapped(frame) ? 1 : 0);
    first = hash_step(first, word) + kind;
    second = std::rotl(second + word, 23) * kOtherMultiplier + kind;
  }
  return {static_cast<u32>(first), static_cast<u32>(first >> 32), static_cast<u32>(second >> 32)};
}

inline void SampleConverter::prefetch(const SampleBatch& batch, const SampleStack& stack) {
  frames_.prefetch(batch.frames[stack.leaf]);
  if (stack.callers == 0 || !wants(Detail::stacks) || callers_[stack.callers].commit == commits_)
    return;
  earlier_callers_.prefetch(batch.callers_hashes[stack.callers]);
  // Code without frame pointers leaves stray addresses at the root, which are mostly new.
  const std::span<const u32> leaf_first = batch.frames_of_callers(stack.callers);
  for (const u32 frame : backwards(leaf_first)) {
    frames_.prefetch(batch.frames[frame]);
    if (is_mapped(batch.frames[frame])) break;
  }
}

void SampleConverter::add(const SampleBatch& batch) {
  // In stacks, which are numbered in the order of their first samples.
  constexpr u32 kLookAhead = 12;
  start_batch(batch);
  for (std::size_t at = 0; wants(Detail::parallelism) && at < batch.samples.size(); ++at) {
    const Sample& sample = batch.samples[at];
    profile_.other_total_of(sample.event) +=
        profile_.events[sample.event].other_measure(sample.period, sample.parallelism);
  }
  u32 prefetched = 1;
  for (const Sample& sample : batch.samples) {
    for (; prefetched < std::min<u64>(sample.stack + kLookAhead, batch.stacks.size());
         ++prefetched) {
      if (prefetched + kLookAhead < batch.stacks.size())
        prefetch_from_batch(batch, batch.stacks[prefetched + kLookAhead]);
      prefetch(batch, batch.stacks[prefetched]);
    }
    wants(Detail::branches) ? add_branches(batch, sample) : add_sample(batch, sample);
    const SampleStack& stack = batch.stacks[sample.stack];
    unchecked_frames_ +=
        kFramesPerEntry * (1 + stack.branches.count) + batch.callers[stack.callers].count;
    const u64 new_text_bytes = profile_.texts.text_bytes() - checked_text_bytes_;
    if (unchecked_frames_ + new_text_bytes / kProfileBytesPerFrame < frames_between_checks_)
        [[likely]]
      continue;
    check_size();
  }
  builder_.queue_batch();
  ++commits_;
  charge_.set(frames_.memory_use() + earlier_callers_.memory_use());
}

// It must wait until all stacks are inserted, so it is skipped while the profile is far from full.
void SampleConverter::check_size() {
  if (checks_to_skip_ > 0) {
    --checks_to_skip_;
  } else {
    commit();
    if (builder_.keep_to_quota()) forget();
    checks_to_skip_ = static_cast<u32>(builder_.free_part() * kChecksPerQuota / 4);
  }
  unchecked_frames_ = 0;
  checked_text_bytes_ = profile_.texts.text_bytes();
}

void SampleConverter::commit() {
  builder_.commit([this](const StackBatch& inserted) { remember_callers(inserted); });
  ++commits_;
}

void SampleConverter::remember_callers(const StackBatch& inserted) {
  inserted.for_each_hash(
      [this](const CallersHash& hash, StackId) { earlier_callers_.prefetch(hash); });
  inserted.for_each_hash(
      [this](const CallersHash& hash, StackId stack) { earlier_callers_.put(hash, stack); });
}

[[gnu::always_inline]] inline void SampleConverter::add_sample(const SampleBatch& batch,
                                                               const Sample& sample) {
  profile_.total_of(sample.event) += {1, sample.period};
  if (!sample.is_selected) return;
  const u32 label = label_number_of(batch, sample);
  KnownStack& known = stacks_[sample.stack];
  if (known.commit != commits_ || known.label != label)
    known = {commits_, add_stack(batch, batch.stacks[sample.stack], label), label};
  builder_.batch().add_weight(known.entry, {1, sample.period});
  note_time(sample, known.entry);
}

[[gnu::always_inline]] inline u32 SampleConverter::label_number_of(const SampleBatch& batch,
                                                                   const Sample& sample) {
  const i32 cpu = wants(Detail::cpu) ? sample.cpu : 0;
  KnownLabel& known = labels_[sample.thread];
  if (known.commit != commits_ || known.event != sample.event || known.state != sample.state ||
      known.cpu != cpu || has_labels_of_samples_) [[unlikely]]
    known = {commits_, cpu, sample.event, sample.state,
             profile_.labels.intern(label_of(batch, sample))};
  return known.label;
}

StackBatch::Entry SampleConverter::add_stack(const SampleBatch& batch, const SampleStack& stack,
                                             u32 label) {
  const bool has_callers = wants(Detail::stacks) && stack.callers != 0;
  const auto callers = has_callers ? callers_of(batch, stack.callers) : StackBatch::Callers::none;
  const FrameId leaf = frames_.leaf_of(batch.frames[stack.leaf]);
  converted_.clear();
  if (wants(Detail::stacks))
    frames_.append_frames(batch.frames[stack.top != 0 ? stack.top : stack.leaf], converted_);
  return builder_.batch().add_entry(label, leaf, callers, converted_);
}

StackBatch::Callers SampleConverter::callers_of(const SampleBatch& batch, u32 number) {
  KnownCallers& known = callers_[number];
  if (std::exchange(known.commit, commits_) == commits_) return known.callers;
  if (const StackId* earlier = earlier_callers_.find(batch.callers_hashes[number]))
    return known.callers = builder_.batch().add_callers(*earlier);
  converted_.clear();
  const std::span<const u32> leaf_first = batch.frames_of_callers(number);
  for (const u32 frame : backwards(leaf_first))
    frames_.append_frames(batch.frames[frame], converted_);
  known.callers = builder_.batch().add_callers(converted_);
  builder_.batch().set_hash(known.callers, batch.callers_hashes[number]);
  return known.callers;
}

// Each branch counts once, whatever the sample's period, and at its target.
void SampleConverter::add_branches(const SampleBatch& batch, const Sample& sample) {
  const formats::Branches branches = tail_of(parts_.recording, sample).branches;
  profile_.total_of(sample.event) += {branches.size(), branches.size()};
  if (!sample.is_selected || branches.size() == 0) return;
  const std::span<const Frame> ends = batch.frames_in(batch.stacks[sample.stack].branches);
  Label label = label_of(batch, sample);
  for (std::size_t i = 0; i < branches.size(); ++i) {
    label.branch_source = frames_.leaf_of(ends[2 * i]);
    label.branch_target = frames_.leaf_of(ends[2 * i + 1]);
    if (wants(Detail::branch_flags)) {
      label.cycles = static_cast<u16>(branches[i].cycles());
      label.prediction = branches[i].mispredicted() ? 'Y' : branches[i].predicted() ? 'N' : '\0';
    }
    const auto entry = builder_.batch().add_entry(
        profile_.labels.intern(label), label.branch_target, StackBatch::Callers::none, {});
    builder_.batch().add_weight(entry, {1, 1});
    note_time(sample, entry);
  }
}

inline void SampleConverter::note_time(const Sample& sample, StackBatch::Entry entry) {
  const bool keeps_times = builder_.options().keeps_times();
  if (sample.state == ThreadState::unknown || !keeps_times) {
    profile_.times.cover({sample.time, sample.time});
    if (keeps_times) builder_.batch().add_moment(entry, sample.time, sample.period, false);
    return;
  }
  const u64 start =
      sample.time - (is_wait(sample.state) ? 0 : std::min(sample.time, sample.period));
  profile_.times.cover({start, saturating_add(start, sample.period)});
  builder_.batch().add_moment(entry, start, sample.period, true);
}

Label SampleConverter::label_of(const SampleBatch& batch, const Sample& sample) {
  const SampledThread& thread = batch.thread_of(sample);
  Label label{.event = sample.event, .state = sample.state};
  if (details_.has_any({Detail::comm, Detail::thread}))
    label.comm = profile_.texts.intern(thread.comm);
  if (wants(Detail::thread)) std::tie(label.pid, label.tid) = std::tie(thread.pid, thread.tid);
  if (wants(Detail::cpu)) label.cpu = sample.cpu;
  if (wants(Detail::parallelism)) label.parallelism = sample.parallelism;
  if (wants(Detail::data_address))
    label.data = frames_.data_of(batch.frames[batch.stacks[sample.stack].data]);
  if (wants(Detail::weight)) label.weight = tail_of(parts_.recording, sample).weight;
  if (wants(Detail::sample_keys) && !batch.sort_keys.empty())
    label.keys = profile_.texts.intern(batch.sort_keys[&sample - batch.samples.data()]);
  if (wants(Detail::wakers))
    label.waker =
        profile_.texts.intern(batch.wakers[batch.waker_numbers[&sample - batch.samples.data()]]);
  if (wants(Detail::trace))
    label.trace = profile_.texts.intern(parts_.trace_text.of(thread, sample));
  return label;
}

}  // namespace pipex::pipeline
