#include "pipeline/profile/shrink_profile.h"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "formats/text/folded.h"
#include "pipeline/core/backwards.h"
#include "pipeline/profile/call_tree.h"
#include "pipeline/profile/profile_copier.h"

namespace pipex::pipeline {
namespace {
constexpr float kAboveAll = std::numeric_limits<float>::infinity();

enum class Step : u8 {
  none,
  many_paths,
  few_paths,
  main_path,
  light_frames,
  light_threads,
  threads,
  commands,
  functions
};

// A weight that at most `count` of these exceed. Weights within a quarter of each other count as
// one.
float weight_above_all_but(std::span<const float> weights, u64 count) {
  constexpr float kStepsPerDoubling = 3;
  std::array<u64, 256> in_step{};
  for (const float weight : weights) {
    if (weight > 0)
      ++in_step[std::min<std::size_t>(
          static_cast<std::size_t>(kStepsPerDoubling * std::log2(weight)), in_step.size() - 1)];
  }
  for (std::size_t step = in_step.size(); step-- > 0; count -= in_step[step]) {
    if (in_step[step] > count) return std::exp2(static_cast<float>(step + 1) / kStepsPerDoubling);
  }
  return 0;
}

std::vector<u32> functions_by_name(const Profile& profile) {
  StringPool names;
  std::vector<u32> numbers(profile.frames.size());
  for (FrameId id = 1; id < numbers.size(); ++id)
    numbers[id] = names.intern(formats::folded_name(frame_name(profile, profile.frames[id])));
  return numbers;
}

class ProfileShrinker {
 public:
  ProfileShrinker(const Profile& profile, u64 bytes, const ShrinkOptions& options)
      : from_(profile),
        bytes_(bytes),
        options_(options),
        functions_(options.functions_of ? options.functions_of(profile)
                                        : functions_by_name(profile)),
        examples_(profile.frames.size()),
        seen_(profile.frames.size()) {
    for (FrameId id = profile.frames.size(); id-- > 1;) examples_[functions_[id]] = id;
    weigh();
    least_frame_ = weight_above_all_but(frame_weights_, bytes / kBytesPerFunction / 16);
  }

  Profile shrink(std::vector<u32>& new_ids) {
    new_ids.resize(from_.entries.size());
    step_ = std::max(Step::many_paths, static_cast<Step>(from_.shrink_step));
    for (u64 most_functions = bytes_ / kBytesPerFunction;;) {
      least_node_ = least_node_weight();
      if (step_ == Step::functions)
        least_function_ = most_functions == 0
                              ? kAboveAll
                              : weight_above_all_but(function_weights_, most_functions);
      Profile kept;
      if (copy_into(kept, new_ids,
                    step_ == Step::functions && most_functions == 0
                        ? std::numeric_limits<u64>::max()
                        : bytes_))
        return kept;
      if (step_ == Step::functions) {
        most_functions /= 2;
      } else {
        step_ = static_cast<Step>(static_cast<u8>(step_) + 1);
      }
    }
  }

 private:
  // With its frame, name, nodes and entry, and their part of the view.
  static constexpr u64 kBytesPerFunction = 320;

  // Samples count too, so that no weight is zero.
  static float weight_of(const Weight& weight) {
    return static_cast<float>(weight.period) + static_cast<float>(weight.samples);
  }
  void weigh() {
    node_weights_.resize(from_.stacks.size());
    frame_weights_.resize(from_.frames.size());
    function_weights_.resize(from_.frames.size());
    label_weights_.resize(from_.labels.size());
    for (u32 id = 0; id < from_.entries.size(); ++id) {
      const ProfileEntry& entry = from_.entries[id];
      const float weight = weight_of(from_.entries.value(id));
      node_weights_[entry.stack] += weight;
      label_weights_[entry.label] += weight;
      const Label& label = from_.labels[entry.label];
      for (const FrameId frame : {entry.leaf, label.branch_source, label.data})
        frame_weights_[frame] += weight;
    }
    for (StackId node = from_.stacks.size(); node-- > 1;) {
      node_weights_[from_.stacks[node].caller] += node_weights_[node];
      frame_weights_[from_.stacks[node].frame] += node_weights_[node];
    }
    for (u32 id = 0; id < from_.dropped_callers.size(); ++id)
      frame_weights_[from_.dropped_callers[id].frame] += weight_of(from_.dropped_callers.value(id));
    for (FrameId id = 1; id < from_.frames.size(); ++id)
      function_weights_[functions_[id]] += frame_weights_[id];
  }
  float share_of_all(float share) const { return share * node_weights_[0]; }
  float least_node_weight() const {
    // A node that is kept brings entries and a frame with it.
    const u64 nodes = bytes_ / (options_.bytes_per_node + 100);
    if (step_ == Step::many_paths) return weight_above_all_but(node_weights_, nodes / 2);
    if (step_ == Step::few_paths) return weight_above_all_but(node_weights_, nodes / 32);
    return step_ < Step::functions
               ? std::max(share_of_all(0.5F), weight_above_all_but(node_weights_, nodes / 32))
               : kAboveAll;
  }

  bool is_marker(FrameId id) const {
    return from_.texts[from_.module_of(from_.frames[id]).name] == Profile::kPruned;
  }
  bool is_light_frame(FrameId id) const { return frame_weights_[id] <= least_frame_; }
  bool is_stray(FrameId id) const {
    return options_.tells_unnamed_apart && from_.frames[id].function == 0;
  }
  bool is_dropped(FrameId id) const {
    return step_ == Step::functions && function_weights_[functions_[id]] <= least_function_;
  }
  bool reshape(FrameId id, ProfileFrame& frame, Profile& kept) const {
    if (is_marker(id)) return false;
    if (is_dropped(id)) {
      note_dropped(id, kept);
      return false;
    }
    if (step_ < Step::light_frames || (!is_light_frame(id) && least_function_ != kAboveAll))
      return true;
    if (is_stray(id)) frame.function = ProfileCopier::kPrunedName;
    frame.offset = frame.file = frame.line = 0;
    return true;
  }
  void note_dropped(FrameId id, Profile& kept) const {
    const ProfileFrame frame = from_.frames[id];
    const std::string path(from_.texts[from_.module_of(frame).path]);
    const std::string_view name = from_.texts[frame.function];
    kept.dropped_functions.add(path, kBytesPerFunction + 2 * path.size());
    kept.dropped_functions.add(fmt::format("{} {} {}", path, name, frame.function_start),
                               kBytesPerFunction + name.size());
  }
  Label label_for(u32 id) const {
    const Label& label = from_.labels[id];
    if (step_ < Step::light_threads ||
        (step_ == Step::light_threads && label_weights_[id] >= share_of_all(1.F / 256)))
      return label;
    return {.event = label.event,
            .comm = step_ >= Step::commands && (label.has_no_command == 0 || label.comm != 0)
                        ? ProfileCopier::kPrunedName
                        : label.comm,
            .input = label.input,
            .has_no_command = label.has_no_command,
            .is_reshaped = label.is_reshaped,
            .state = label.state,
            .sample_labels = step_ >= Step::commands && label.sample_labels != 0
                                 ? ProfileCopier::kPrunedName
                                 : label.sample_labels,
            .parallelism = label.parallelism,
            .waker = step_ >= Step::commands && label.waker != 0 ? ProfileCopier::kPrunedName
                                                                 : label.waker};
  }

  // Adds the entry's weight to `dropped_callers`, once for each function that pruning removes from
  // its stack entirely.
  void credit_callers(u32 id, u32 label, StackId first, StackId end, ProfileCopier& copy,
                      Profile& kept) {
    const ProfileEntry& entry = from_.entries[id];
    seen_[functions_[entry.leaf]] = ++visit_;
    for (StackId at = entry.stack; at != 0; at = from_.stacks[at].caller) {
      if (at == first) at = end;
      if (at == 0) break;
      seen_[functions_[from_.stacks[at].frame]] = visit_;
    }
    for (StackId at = first; at != end; at = from_.stacks[at].caller) {
      const u32 function = functions_[from_.stacks[at].frame];
      if (seen_[function] == visit_) continue;
      seen_[function] = visit_;
      credit(label, examples_[function], from_.entries.value(id), copy, kept);
    }
  }
  void credit(u32 label, FrameId frame, const Weight& weight, ProfileCopier& copy,
              Profile& kept) const {
    if (is_marker(frame) || (is_stray(frame) && is_light_frame(frame)) ||
        from_.texts[from_.frames[frame].function] == Profile::kPruned)
      return;
    if (is_dropped(frame)) return note_dropped(frame, kept);
    kept.dropped_callers.value(kept.dropped_callers.intern({label, copy.frame(frame)})) += weight;
  }

  StackId stack_for(u32 id, u32 label, ProfileCopier& copy, Profile& kept) {
    // The leaf stays, with the frames that are inlined in it.
    top_.clear();
    StackId first = from_.entries[id].stack;
    for (bool is_inlined = true; is_inlined && first != 0; first = from_.stacks[first].caller) {
      top_.push_back(from_.stacks[first].frame);
      is_inlined = from_.frames[top_.back()].is_inlined;
    }
    StackId end = first;
    while (end != 0 && node_weights_[end] <= least_node_) end = from_.stacks[end].caller;
    StackId stack = copy.stack(end);
    if (end != first) {
      credit_callers(id, label, first, end, copy, kept);
      stack = kept.stacks.intern({stack, kept.marker_frame(Profile::kPruned)});
    }
    for (const FrameId frame : backwards(top_)) {
      if (stack == 0 || copy.frame(frame) != kept.stacks[stack].frame || !is_dropped(frame))
        stack = kept.stacks.intern({stack, copy.frame(frame)});
    }
    return stack;
  }

  // Gives up once the copy is larger than `most_bytes`.
  bool copy_into(Profile& kept, std::vector<u32>& new_ids, u64 most_bytes) {
    kept = from_.without_samples();
    kept.shrink_step = static_cast<u8>(step_);
    ProfileCopier copy(from_);
    copy.start(kept, [&](FrameId id, ProfileFrame& frame) { return reshape(id, frame, kept); });
    for (u32 id = 0; id < from_.entries.size(); ++id) {
      const u32 label = copy.label(label_for(from_.entries[id].label));
      const FrameId leaf = copy.frame(from_.entries[id].leaf);
      new_ids[id] = kept.entries.intern({label, leaf, stack_for(id, label, copy, kept)});
      kept.entries.value(new_ids[id]) += from_.entries.value(id);
      if (options_.size_with_view(kept) > most_bytes) return false;
    }
    for (u32 id = 0; id < from_.dropped_callers.size(); ++id) {
      const DroppedCaller& caller = from_.dropped_callers[id];
      credit(copy.label(label_for(caller.label)), examples_[functions_[caller.frame]],
             from_.dropped_callers.value(id), copy, kept);
      if (options_.size_with_view(kept) > most_bytes) return false;
    }
    return true;
  }

  const Profile& from_;
  u64 bytes_;
  const ShrinkOptions& options_;
  std::vector<u32> functions_;     // By frame.
  std::vector<FrameId> examples_;  // By function, as are the next two.
  std::vector<u32> seen_;
  std::vector<float> function_weights_, frame_weights_, node_weights_, label_weights_;
  std::vector<FrameId> top_;
  u32 visit_ = 0;
  Step step_ = Step::none;
  float least_node_ = 0, least_frame_ = 0, least_function_ = 0;
};
}  // namespace

Profile shrink_profile(const Profile& profile, u64 bytes, const ShrinkOptions& options,
                       std::vector<u32>& new_ids) {
  return ProfileShrinker(profile, bytes, options).shrink(new_ids);
}

std::vector<u32> reshape(Profile& profile, MemoryBudget& budget, const ShrinkOptions& options) {
  budget.make_room(profile.memory_use());
  std::vector<u32> new_ids = options.reshape(profile);
  MemoryBudget::return_free_memory();
  return new_ids;
}

std::vector<u32> shrink_to_quota(Profile& profile, MemoryBudget& budget,
                                 const ShrinkOptions& options) {
  std::vector<u32> new_ids(profile.entries.size());
  std::iota(new_ids.begin(), new_ids.end(), 0);
  if (options.reshape) new_ids = reshape(profile, budget, options);
  const u64 bytes = budget.quota(quotas::kShrunkProfile);
  if (options.reshape && options.size_with_view(profile) <= bytes) return new_ids;
  if (options.hand_over) {
    options.hand_over(profile);
    for (u32& id : new_ids) {
      if (id != kLeftOutEntry) id += kFirstHandedOverEntry + profile.handed_over_entries;
    }
    profile.handed_over_entries += profile.entries.size();
    profile = profile.without_samples();
    return new_ids;
  }
  budget.make_room(budget.quota(quotas::kCopyForShrinking));
  std::vector<u32> shrunk_ids;
  profile = shrink_profile(profile, bytes, options, shrunk_ids);
  MemoryBudget::return_free_memory();
  for (u32& id : new_ids) id = renumbered(id, shrunk_ids);
  return new_ids;
}

bool has_dropped_lines(const Profile& profile) {
  return static_cast<Step>(profile.shrink_step) >= Step::light_frames;
}

void warn_if_shrunk(const Profile& profile, const MemoryBudget& budget, Messages& messages) {
  const auto step = static_cast<Step>(profile.shrink_step);
  if (!profile.dropped_functions.empty()) {
    // Half as much again covers the estimate's error, and tables that have just doubled.
    const u64 needed = (budget.quota(quotas::kProfile) + profile.dropped_functions.bytes()) * 3 / 2;
    return messages.warn_of_many("pruned functions",
                                 "the smallest functions are merged into [pruned], and other "
                                 "totals may be too low, since the functions do not all fit " +
                                     budget.advice(quotas::kShrunkProfile, needed));
  }
  if (step == Step::none) return;
  messages.warn_of_many(
      "pruned paths",
      fmt::format("the profile does not fit the --memory-limit of {} MiB, so its smallest call {} "
                  "are merged into [pruned]; each function's self and total time stay exact",
                  budget.limit() / kMiB,
                  step >= Step::light_threads  ? "paths, addresses and threads"
                  : step == Step::light_frames ? "paths and addresses"
                                               : "paths"));
}

}  // namespace pipex::pipeline
