#include "pipeline/profile/profile_builder.h"

#include <fmt/core.h>

#include <ranges>

namespace pipex::pipeline {
ProfileBuilder::ProfileBuilder(Session& session, u32 details, bool keeps_timeline)
    : session_(session),
      details_(details),
      keeps_timeline_(keeps_timeline),
      results_charge_(session.budget, Owner::results),
      cache_charge_(session.budget, Owner::caches) {}

void ProfileBuilder::add(std::span<const Sample> samples) {
  if (std::exchange(generation_, session_.locations.generation()) != generation_)
    forget_conversions();
  converted_.resize(session_.locations.size());
  profile_.total_of(static_cast<u32>(session_.recording.events().size() - 1));
  // Pruning goes by the count of samples, not by batches, whose sizes depend on timing.
  constexpr u32 kCheckInterval = 256;
  look_ahead(samples);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (wants(detail::kBranches)) {
      add_branches(samples[i]);
    } else {
      add(samples[i], caller_keys_[i]);
    }
    if (++added_ % kCheckInterval == 0) keep_to_budget();
  }
  sum_pending();
  cache_charge_.set(vector_bytes(converted_) + vector_bytes(frame_lists_) +
                    known_stacks_.size() * sizeof(KnownStack));
}

// Hashes each sample's callers, and starts all the batch's cache misses at once.
void ProfileBuilder::look_ahead(std::span<const Sample> samples) {
  caller_keys_.resize(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    __builtin_prefetch(&converted_[samples[i].leaf.location]);
    if (!wants(detail::kStacks) || samples[i].stack.size() < 2) continue;
    u64 hash = samples[i].stack.size();
    u64 check = 0;
    for (const Frame& frame : samples[i].stack.subspan(1)) {
      const u64 word = frame.location != kUnmapped ? frame.location
                       : wants(detail::kNamesOnly) ? 0
                                                   : ~frame.address;
      hash = std::rotl((hash ^ word) * 0x9e3779b97f4a7c15, 31) + static_cast<u8>(frame.mode);
      check =
          std::rotl(check + word, 23) * 0xc2b2ae3d27d4eb4f + (frame.location != kUnmapped ? 1 : 2);
    }
    caller_keys_[i] = {hash * 0xd6e8feb86659fd93 | 1, 0, static_cast<u32>(check >> 32)};
    __builtin_prefetch(&slot_of(caller_keys_[i]));
  }
}

void ProfileBuilder::add(const Sample& sample, const KnownStack& callers) {
  profile_.totals[sample.attr] += {1, sample.period};
  if (!sample.selected) return;
  RecentThread& thread = recent_[sample.thread->serial % recent_.size()];
  if (thread.serial != sample.thread->serial || thread.pid != sample.pid ||
      thread.attr != sample.attr || (wants(detail::kCpu) && thread.cpu != sample.cpu) ||
      wants(detail::kDataAddress | detail::kWeight | detail::kTrace)) {
    thread.label = profile_.labels.intern(label_of(sample));
    thread.serial = sample.thread->serial;
    thread.pid = sample.pid;
    thread.attr = sample.attr;
    thread.cpu = sample.cpu;
  }
  const StackId outer = wants(detail::kStacks) ? callers_of(sample, callers, thread.steps) : 0;
  const Frame& top = sample.stack.empty() ? sample.leaf : sample.stack[0];
  const auto find_entry = [&] {
    return profile_.entries.intern(
        {thread.label, leaf_of(sample.leaf), wants(detail::kStacks) ? push(outer, top) : 0});
  };
  if (sample.leaf.location == kUnmapped || top.location != sample.leaf.location)
    return count(find_entry(), sample, sample.period);
  Converted& leaf = converted(sample.leaf);
  if (leaf.label != thread.label || leaf.callers != outer) {
    leaf.label = thread.label;
    leaf.callers = outer;
    leaf.entry = find_entry();
  }
  count(leaf.entry, sample, sample.period);
}

StackId ProfileBuilder::callers_of(const Sample& sample, const KnownStack& key,
                                   std::vector<Step>& steps) {
  if (sample.stack.size() < 2) return 0;
  KnownStack& known = slot_of(key);
  if (known.hash != key.hash || known.check != key.check)
    known = {key.hash, walk_trie(sample.stack.subspan(1), steps), key.check};
  return known.stack;
}

StackId ProfileBuilder::push(StackId stack, const Frame& frame) {
  if (frame.location == kUnmapped) return profile_.stacks.intern({stack, leaf_of(frame)});
  for (std::size_t at = converted(frame).first_frame; frame_lists_[at] != 0; ++at)
    stack = profile_.stacks.intern({stack, frame_lists_[at]});
  return stack;
}

// Each branch counts once, whatever the sample's period, and at its target.
void ProfileBuilder::add_branches(const Sample& sample) {
  const u64 size = sample.branches.size() / 2;
  profile_.totals[sample.attr] += {size, size};
  if (!sample.selected || size == 0) return;
  const auto branches =
      session_.recording.layout(*sample.event).tail(sample.event->bytes()).branches;
  Label label = label_of(sample);
  for (std::size_t i = 0; i < size; ++i) {
    label.branch_source = leaf_of(sample.branches[2 * i]);
    label.branch_target = leaf_of(sample.branches[2 * i + 1]);
    if (wants(detail::kBranchFlags)) {
      label.cycles = static_cast<u16>(branches[i].cycles());
      label.prediction = branches[i].mispredicted() ? 'Y' : branches[i].predicted() ? 'N' : '\0';
    }
    count(profile_.entries.intern({profile_.labels.intern(label), label.branch_target, 0}), sample,
          1);
  }
}

void ProfileBuilder::count(u32 entry, const Sample& sample, u64 period) {
  // The sums are made later, by when their cache lines have arrived.
  __builtin_prefetch(&profile_.entries.value(entry), 1);
  pending_.emplace_back(entry, period);
  profile_.first_time = std::min(profile_.first_time, sample.time);
  profile_.last_time = std::max(profile_.last_time, sample.time);
  if (keeps_timeline_) timeline_.add({sample.time, entry});
}

Label ProfileBuilder::label_of(const Sample& sample) {
  Label label{.event = sample.attr};
  if (wants(detail::kComm | detail::kThread))
    label.comm = profile_.texts.intern(sample.thread->comm);
  if (wants(detail::kThread)) {
    label.pid = sample.pid;
    label.tid = sample.tid;
  }
  if (wants(detail::kCpu)) label.cpu = sample.cpu;
  if (wants(detail::kDataAddress)) label.data = leaf_of(sample.data);
  if (wants(detail::kWeight))
    label.weight = session_.recording.layout(*sample.event).tail(sample.event->bytes()).weight;
  if (wants(detail::kTrace))
    label.trace = profile_.texts.intern(session_.trace_text(*sample.event));
  return label;
}

void ProfileBuilder::convert(const Frame& frame, Converted& result) {
  const Locations& locations = session_.locations;
  const Location& location = locations[frame.location];
  const auto text = [&](StringId id) {
    return id == 0 ? 0 : profile_.texts.intern(locations.text(id));
  };
  if (location.module >= modules_.size()) modules_.resize(location.module + 1);
  if (modules_[location.module] == 0) {
    const Module& module = locations.module_of(location);
    modules_[location.module] =
        profile_.modules.intern({text(module.name), text(module.path), text(module.build_id)});
  }
  const auto sources = locations.sources_of(location);
  const bool is_told_by_address =
      (location.function == 0 && !wants(detail::kNamesOnly)) || wants(detail::kAddresses);
  const ProfileFrame outer{.offset = is_told_by_address ? location.offset : 0,
                           .function_start = static_cast<u32>(location.function_start),
                           .module = modules_[location.module],
                           .function = text(location.function),
                           .mode = frame.mode};
  const auto intern = [&](ProfileFrame made, const SourceFrame* source) {
    if (wants(detail::kLines)) {
      made.file = source != nullptr ? text(source->file) : 0;
      made.line = made.file != 0 ? source->line : location.function_offset;
    }
    return profile_.frames.intern(made, frame.address);
  };

  result.leaf = intern(outer, sources.empty() ? nullptr : &sources.front());
  if (!wants(detail::kStacks)) return;
  result.first_frame = static_cast<u32>(frame_lists_.size());
  if (sources.empty()) frame_lists_.push_back(result.leaf);
  for (const SourceFrame& source : std::views::reverse(sources)) {
    const ProfileFrame inlined{.offset = wants(detail::kAddresses) ? location.offset : 0,
                               .module = outer.module,
                               .function = text(source.function),
                               .mode = frame.mode,
                               .is_inlined = true};
    frame_lists_.push_back(intern(source.function == 0 ? outer : inlined, &source));
  }
  frame_lists_.push_back(0);
}

FrameId ProfileBuilder::leaf_of(const Frame& frame) {
  return frame.location == kUnmapped
             ? profile_.frames.intern(
                   {.offset = wants(detail::kNamesOnly) ? 0 : frame.address, .mode = frame.mode},
                   frame.address)
             : converted(frame).leaf;
}

StackId ProfileBuilder::walk_trie(std::span<const Frame> frames, std::vector<Step>& steps) {
  std::size_t shared = 0;
  for (const std::size_t most = std::min(frames.size(), steps.size()); shared < most; ++shared) {
    const Frame& frame = frames[frames.size() - 1 - shared];
    if (frame.location != steps[shared].location || frame.address != steps[shared].address) break;
  }
  steps.resize(shared);
  StackId stack = shared == 0 ? 0 : steps.back().stack;
  for (const Frame& frame : std::views::reverse(frames.first(frames.size() - shared))) {
    stack = push(stack, frame);
    steps.push_back({frame.address, frame.location, stack});
  }
  return stack;
}

void ProfileBuilder::forget_conversions() {
  converted_ = std::vector<Converted>(session_.locations.size());
  frame_lists_ = std::vector<FrameId>();
  modules_.clear();
  if (wants(detail::kStacks))
    known_stacks_ = ZeroedArray<KnownStack>(std::bit_floor(
        std::min(4 * kMiB, session_.budget.share(Owner::caches) / 8) / sizeof(KnownStack)));
  recent_ = {};
  cache_charge_.set(vector_bytes(converted_));
}

void ProfileBuilder::sum_pending() {
  for (const auto& [entry, period] : pending_) profile_.entries.value(entry) += {1, period};
  pending_.clear();
}

void ProfileBuilder::keep_to_budget() {
  sum_pending();
  results_charge_.set(profile_.memory_use());
  // The last quarter of the share is for the pruned copy.
  const u64 share = session_.budget.share(Owner::results);
  // A profile of names is made into a call tree, whose nodes are several times larger than ours.
  constexpr u64 kCallTreeBytesPerNode = 64;
  const u64 needed =
      results_charge_.bytes() +
      (wants(detail::kNamesOnly) ? kCallTreeBytesPerNode * profile_.stacks.size() : 0);
  if (needed <= share / 4 * 3) return;
  session_.budget.make_room(share / 2);
  std::vector<u32> new_ids;
  profile_ = profile_.pruned_to(results_charge_.bytes() / 3, new_ids);
  timeline_.renumber(new_ids);
  forget_conversions();
  results_charge_.set(profile_.memory_use());
  MemoryBudget::return_free_memory();
  session_.messages.warn(
      fmt::format("the result outgrew the --memory-limit of {} MiB, so its lightest stacks are "
                  "folded into [pruned]; totals are exact",
                  session_.budget.limit() / kMiB));
}

void ProfileBuilder::clear() {
  profile_ = Profile();
  timeline_ = Timeline();
  forget_conversions();
  results_charge_.set(0);
}
}  // namespace pipex::pipeline
