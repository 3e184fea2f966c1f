#include "pipeline/profile/profile_builder.h"

#include "pipeline/profile/generated_names.h"
#include "pipeline/profile/pruning.h"
#include "pipeline/symbols/trace_text.h"

namespace pipex::pipeline {

ProfileBuilder::ProfileBuilder(const Parts& parts, const Options& options)
    : parts_(parts),
      options_(options),
      converter_(parts.locations, options.details, profile_),
      batch_(profile_, converter_, options.details.has(Detail::stacks)),
      known_labels_(16 * kKiB),
      known_callers_(parts.budget.quota(quotas::kKnownStacks)),
      results_charge_(parts.budget, Owner::results),
      cache_charge_(parts.budget, Owner::caches) {
  options_.pruning.fit_to(options_.details);
}

void ProfileBuilder::begin_adding() {
  if (converter_.follow_locations()) known_callers_.clear();
  profile_.total_of(options_.weighing != Weighing::periods
                        ? 0
                        : static_cast<u32>(parts_.recording.events().size() - 1));
  cache_charge_.set(converter_.memory_use() + known_callers_.memory_use());
}

// Pruning goes by the count of samples, not by batches, whose sizes depend on timing.
void ProfileBuilder::add(std::span<const Sample> samples) {
  while (!samples.empty()) {
    std::size_t count = 0;
    for (; count < samples.size() && unchecked_samples_ < kMostAtOnce &&
           unchecked_bytes_ < kMostBytesAtOnce;
         ++count, ++unchecked_samples_) {
      const Sample& sample = samples[count];
      for (const auto frames : {std::span(&sample.leaf, 1), sample.stack, sample.branches})
        unchecked_bytes_ += parts_.locations.cost_of(frames);
      if (wants(Detail::trace)) unchecked_bytes_ += sample.event->size;
      unchecked_bytes_ += sample.keys.size();
    }
    const auto part = samples.first(count);
    begin_adding();
    if (wants(Detail::branches)) {
      for (const Sample& sample : part) add_branches(sample);
    } else {
      add_plain(part);
    }
    samples = samples.subspan(part.size());
    if (unchecked_samples_ < kMostAtOnce && unchecked_bytes_ < kMostBytesAtOnce) return;
    unchecked_samples_ = unchecked_bytes_ = 0;
    keep_to_budget();
  }
}

void ProfileBuilder::add_plain(std::span<const Sample> samples) {
  const auto callers_of = [this](const Sample& sample) {
    return wants(Detail::stacks) && !sample.stack.empty() ? sample.stack.subspan(1)
                                                          : std::span<const Frame>();
  };
  waiting_.clear();
  leaves_.clear();
  for (const Sample& sample : samples) {
    profile_.totals[event_of(sample.attr)] += {1, sample.period};
    if (!sample.selected) continue;
    Waiting& next = waiting_.emplace_back(Waiting{.sample = &sample});
    leaves_.push_back(sample.leaf);
    if (callers_of(sample).empty()) continue;
    next.key = key_of(callers_of(sample));
    known_callers_.prefetch(next.key);
  }
  converter_.prefetch(leaves_);

  for (Waiting& next : waiting_) {
    const Sample& sample = *next.sample;
    const u32 label = label_id_of(sample);
    if (const auto callers = callers_of(sample); !callers.empty()) {
      const StackId* known = known_callers_.find(next.key);
      next.are_callers_new = known == nullptr;
      if (known != nullptr) next.callers = *known;
      if (known == nullptr) batch_.add_callers(callers, next.callers);
    }
    batch_.add(label, sample.leaf, sample.stack.empty() ? sample.leaf : sample.stack[0],
               next.callers, {1, sample.period});
  }

  batch_.commit();
  const auto entries = batch_.entries();
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (waiting_[i].are_callers_new) known_callers_.put(waiting_[i].key, waiting_[i].callers);
    note_time(*waiting_[i].sample, entries[i]);
  }
}

ProfileBuilder::CallersKey ProfileBuilder::key_of(std::span<const Frame> callers) const {
  constexpr u64 kOtherMultiplier = 0xc2b2ae3d27d4eb4f;  // Any odd number with mixed bits will do.
  u64 first = callers.size();
  u64 second = 0;
  for (const Frame& frame : callers) {
    const bool is_mapped = frame.location != kUnmapped;
    const u64 word = is_mapped ? frame.location : wants(Detail::names_only) ? 0 : frame.address;
    const u64 kind = 2 * static_cast<u64>(frame.mode) + (is_mapped ? 1 : 0);
    first = hash_step(first, word) + kind;
    second = std::rotl(second + word, 23) * kOtherMultiplier + kind;
  }
  return {{static_cast<u32>(first), static_cast<u32>(first >> 32), static_cast<u32>(second >> 32)}};
}

// Each branch counts once, whatever the sample's period, and at its target.
void ProfileBuilder::add_branches(const Sample& sample) {
  const u64 size = sample.branches.size() / 2;
  profile_.totals[sample.attr] += {size, size};
  if (!sample.selected || size == 0) return;
  const auto branches = parts_.recording.layout(*sample.event).tail(sample.event->bytes()).branches;
  Label label = label_of(sample);
  for (std::size_t i = 0; i < size; ++i) {
    label.branch_source = converter_.leaf_of(sample.branches[2 * i]);
    label.branch_target = converter_.leaf_of(sample.branches[2 * i + 1]);
    if (wants(Detail::branch_flags)) {
      label.cycles = static_cast<u16>(branches[i].cycles());
      label.prediction = branches[i].mispredicted() ? 'Y' : branches[i].predicted() ? 'N' : '\0';
    }
    const u32 entry =
        profile_.entries.intern({profile_.labels.intern(label), label.branch_target, 0});
    profile_.entries.value(entry) += {1, 1};
    note_time(sample, entry);
  }
}

void ProfileBuilder::note_time(const Sample& sample, u32 entry) {
  const ThreadState state = state_of(sample.attr);
  if (state == ThreadState::unknown || !options_.keeps_timeline) {
    profile_.cover({sample.time, sample.time});
    if (options_.keeps_timeline) timeline_.add({sample.time, entry});
    return;
  }
  const u64 start = sample.time - (is_wait(state) ? 0 : std::min(sample.time, sample.period));
  profile_.cover({start, start + std::min(sample.period, ~u64{0} - start)});
  timeline_.add_lasting(start, sample.period, entry);
}

u32 ProfileBuilder::label_id_of(const Sample& sample) {
  if (options_.details.has_any(
          {Detail::data_address, Detail::weight, Detail::trace, Detail::sample_keys}))
    return profile_.labels.intern(label_of(sample));
  const LabelKey key{sample.thread->serial, sample.pid, wants(Detail::cpu) ? sample.cpu : 0,
                     sample.attr};
  const u32* known = known_labels_.find(key);
  return known != nullptr ? *known
                          : known_labels_.put(key, profile_.labels.intern(label_of(sample)));
}

Label ProfileBuilder::label_of(const SampleOwner& owner) {
  Label label{.event = event_of(owner.attr), .state = state_of(owner.attr)};
  if (options_.details.has_any({Detail::comm, Detail::thread}))
    label.comm = profile_.texts.intern(owner.comm);
  if (wants(Detail::thread)) {
    label.pid = owner.pid;
    label.tid = owner.tid;
  }
  if (wants(Detail::cpu)) label.cpu = owner.cpu;
  return label;
}

Label ProfileBuilder::label_of(const Sample& sample) {
  Label label =
      label_of(SampleOwner{sample.thread->comm, sample.pid, sample.tid, sample.cpu, sample.attr});
  if (wants(Detail::data_address)) label.data = converter_.data_of(sample.data);
  if (wants(Detail::weight))
    label.weight = parts_.recording.layout(*sample.event).tail(sample.event->bytes()).weight;
  if (wants(Detail::sample_keys)) label.keys = profile_.texts.intern(sample.keys);
  if (wants(Detail::trace)) {
    label.trace = profile_.texts.intern(
        trace_text(*sample.event, parts_.recording, parts_.tasks.host(), parts_.locations));
  }
  return label;
}

void ProfileBuilder::forget_conversions() {
  converter_.forget();
  known_labels_.clear();
  known_callers_.clear();

  cache_charge_.set(0);
}

std::optional<std::vector<u32>> ProfileBuilder::keep_to_budget() {
  results_charge_.set(profile_.memory_use());
  if (options_.pruning.size_with_view(profile_) <= parts_.budget.quota(quotas::kProfile))
    return std::nullopt;
  if (options_.pruning.hand_over) describe();
  std::vector<u32> new_ids = prune_to_fit(profile_, parts_.budget, options_.pruning);
  timeline_.renumber(new_ids);
  forget_conversions();
  results_charge_.set(profile_.memory_use());
  return new_ids;
}

Profile& ProfileBuilder::described_profile() {
  if (const auto new_ids = revise_generated_names(profile_, parts_.locations, options_.details)) {
    timeline_.renumber(*new_ids);
    forget_conversions();
  }
  if (options_.pruning.reshape) {
    timeline_.renumber(reshape(profile_, parts_.budget, options_.pruning));
    forget_conversions();
    results_charge_.set(profile_.memory_use());
  }
  describe();
  warn_of_pruning(profile_, parts_.budget, parts_.messages);
  return profile_;
}

void ProfileBuilder::describe() {
  const Recording& recording = parts_.recording;
  profile_.events.clear();
  for (const EventType& type : recording.events()) {
    profile_.events.push_back({.name = recording.event_name(profile_.events.size()),
                               .counts_nanoseconds = type.attr.is_clock() || type.is_off_cpu,
                               .is_dummy = type.attr.is_dummy(),
                               .leader = type.leader,
                               .group_name = type.group_name});
  }
  if (options_.weighing != Weighing::periods)
    profile_.events = {
        {.name = std::string(name_of(options_.weighing)), .counts_nanoseconds = true}};
  using enum formats::RecordType;
  const Tally& tally = recording.tally;
  profile_.quality = {.lost_samples = tally.lost_samples(),
                      .kept_samples = tally.of(sample) + tally.of(context_switch) +
                                      tally.of(context_switch_cpu_wide),
                      .cut_stacks = tally.cut_stacks,
                      .is_damaged = recording.origin.is_damaged,
                      .was_throttled = tally.of(throttle) > 0};
  profile_.wall_clock_offset_ns = recording.wall_clock_offset_ns();
}

void ProfileBuilder::clear() {
  profile_ = Profile();
  timeline_ = Timeline();
  forget_conversions();
  results_charge_.set(0);
}

}  // namespace pipex::pipeline
