#include "pipeline/profile/reshaper.h"

#include <algorithm>

#include "formats/text/short_name.h"
#include "pipeline/core/backwards.h"
#include "pipeline/profile/call_tree.h"
#include "pipeline/profile/profile_copier.h"

namespace pipex::pipeline {

namespace {
constexpr std::size_t kLongestCycle = 8;

enum class Match : u8 { focus, ignore, root, hide, cut };
using Matches = FlagSet<Match>;

// An empty `focus` or `root` pattern matches every name.
Matches matches_of_name(std::string_view name, bool may_be_clone, const Reshaping& reshaping,
                        const Selection& symbol_filter) {
  const std::string shortened = reshaping.shortens_names ? formats::short_name(name) : "";
  const auto is_found = [&](const formats::Pattern& pattern) {
    return pattern.is_found_in(name, may_be_clone) ||
           (!shortened.empty() && pattern.is_found_in(shortened, may_be_clone));
  };
  const auto is_kept_by = [&](NameHints::Flag flag, const formats::Pattern& pattern) {
    if (symbol_filter.hints) symbol_filter.hints->note(flag, name, shortened);
    return pattern.empty() || is_found(pattern);
  };
  Matches matches;
  if (is_kept_by(NameHints::Flag::focus, reshaping.focus)) matches |= Match::focus;
  if (is_found(reshaping.ignore)) matches |= Match::ignore;
  if (is_kept_by(NameHints::Flag::root, reshaping.root)) matches |= Match::root;
  if (!is_kept_by(NameHints::Flag::show, reshaping.show) || is_found(reshaping.hide))
    matches |= Match::hide;
  if (is_found(reshaping.cut)) matches |= Match::cut;
  return matches;
}

// Which patterns the frames of a profile match, with each name tried once.
struct FrameMatches {
  FrameMatches(const Profile& profile, const Reshaping& reshaping, const Selection& symbol_filter)
      : of_frame(profile.frames.size()), in_stack(profile.stacks.size()) {
    std::vector<std::optional<Matches>> of_functions(profile.texts.size());
    std::vector<std::optional<Matches>> of_modules(profile.modules.size());
    std::vector<bool> is_go(profile.modules.size());  // There, `main.cold` is no part of `main`.
    for (FrameId id = 1; id < of_frame.size(); ++id) {
      if (profile.texts[profile.frames[id].function].starts_with("runtime."))
        is_go[profile.frames[id].module] = true;
    }
    for (FrameId id = 1; id < of_frame.size(); ++id) {
      const ProfileFrame frame = profile.frames[id];
      auto& known = frame.function != 0 ? of_functions[frame.function] : of_modules[frame.module];
      if (!known)
        known = matches_of_name(frame_name(profile, frame), !is_go[frame.module], reshaping,
                                symbol_filter);
      of_frame[id] = *known;
      if (frame.function == 0 && reshaping.hides_unnamed) of_frame[id] |= Match::hide;
    }
    for (StackId id = 1; id < in_stack.size(); ++id)
      in_stack[id] = in_stack[profile.stacks[id].caller].with(of_frame[profile.stacks[id].frame]);
  }

  std::vector<Matches> of_frame;
  std::vector<Matches> in_stack;  // Of any of its frames.
};

// Copies a profile into its new shape.
class Reshaped {
 public:
  Reshaped(const Profile& from, const Reshaping& reshaping, const Selection& symbol_filter,
           bool keeps_stacks, Profile& to)
      : from_(from),
        reshaping_(reshaping),
        keeps_stacks_(keeps_stacks),
        to_(to),
        copy_(from),
        matches_(from, reshaping, symbol_filter),
        outer_frames_(from.frames.size()) {
    copy_.start(to);
    if (reshaping.shortens_names) copy_.rename_with(formats::short_name);
    for (FrameId id = 1; id < from.frames.size(); ++id) {
      const ProfileFrame frame = from.frames[id];
      if (!frame.is_inlined && frame.function_start != 0)
        starts_.intern({frame.module, frame.function}, frame.function_start);
    }
  }

  // Nothing if its samples are dropped.
  std::optional<ProfileEntry> entry(ProfileEntry old) {
    Label label = from_.labels[old.label];
    if (label.is_reshaped != 0)
      return ProfileEntry{copy_.label(label), copy_.frame(old.leaf), copy_.stack(old.stack)};
    const Matches all = matches_.in_stack[old.stack]
                            .with(matches_.of_frame[old.leaf])
                            .with(matches_.of_frame[label.branch_source]);
    if (all.has(Match::ignore) || !all.has(Match::focus) || !all.has(Match::root)) return {};
    label.is_reshaped = 1;
    if (reshaping_.hides_kernel_of_waits) old = without_kernel_frames_of_wait(from_, old);

    const FrameId outer = leaf_of(old);
    StackId stack = keeps_stacks_ ? stack_of(old.stack) : 0;
    if (keeps_stacks_ && stack == 0 && old.stack != 0) stack = to_.stacks.intern({0, outer});
    return ProfileEntry{copy_.label(label), outer, stack};
  }
  void add_dropped_callers() {
    for (u32 id = 0; id < from_.dropped_callers.size(); ++id)
      copy_.dropped_caller(id, from_.labels[from_.dropped_callers[id].label]);
  }

 private:
  static constexpr StackId kNotMade = ~StackId{0};
  struct Function {
    u32 module;
    StringId name;
  };

  bool is_hidden(FrameId frame) const { return matches_.of_frame[frame].has(Match::hide); }
  bool is_kept(StackId node) const {
    return !is_hidden(from_.stacks[node].frame) &&
           !matches_.in_stack[from_.stacks[node].caller].has(Match::cut) &&
           matches_.in_stack[node].has(Match::root);
  }
  bool is_inlined(StackId node) const { return from_.frames[from_.stacks[node].frame].is_inlined; }

  // Of a kept frame and those that it is inlined in, the outermost that is kept.
  StackId host_of(StackId node) const {
    StackId host = node;
    while (node != 0 && is_inlined(node)) {
      node = from_.stacks[node].caller;
      if (node != 0 && is_kept(node)) host = node;
    }
    return host;
  }
  // If the function that a frame was inlined into is removed, the frame becomes a non-inlined one.
  FrameId as_outer(FrameId id) {
    if (!from_.frames[id].is_inlined) return copy_.frame(id);
    if (outer_frames_[id] != 0) return outer_frames_[id];
    const ProfileFrame old = from_.frames[id];
    ProfileFrame frame = to_.frames[copy_.frame(id)];
    frame.is_inlined = false;
    const auto known = starts_.find({old.module, old.function});
    if (known && to_.texts[frame.function] == from_.texts[old.function])
      frame.function_start = starts_.value(*known);
    outer_frames_[id] = to_.frames.intern(frame, from_.frames.address_of(id));
    to_.set_start_line(outer_frames_[id], from_.start_line_of(id));
    return outer_frames_[id];
  }

  FrameId leaf_of(const ProfileEntry& old) {
    if (!is_hidden(old.leaf) &&
        (old.stack == 0 || (is_kept(old.stack) && !is_inlined(host_of(old.stack)))))
      return copy_.frame(old.leaf);
    StackId top = old.stack;
    while (top != 0 && !is_kept(top)) top = from_.stacks[top].caller;
    if (top == 0) return to_.marker_frame(Profile::kHidden);
    const FrameId host = as_outer(from_.stacks[host_of(top)].frame);
    const ProfileFrame innermost = to_.frames[copy_.frame(from_.stacks[top].frame)];
    ProfileFrame leaf = to_.frames[host];
    leaf.file = innermost.file;
    leaf.line = innermost.line;
    return to_.frames.intern(leaf, to_.frames.address_of(host));
  }

  StackId stack_of(StackId old) {
    made_.resize(from_.stacks.size(), kNotMade);
    made_[0] = 0;
    path_.clear();
    for (StackId at = old; made_[at] == kNotMade; at = from_.stacks[at].caller) path_.push_back(at);
    for (const StackId at : backwards(path_)) {
      const auto [caller, frame] = from_.stacks[at];
      made_[at] = made_[caller];
      if (is_kept(at))
        made_[at] =
            extended(made_[caller], host_of(at) == at ? as_outer(frame) : copy_.frame(frame));
    }
    return made_[old];
  }

  bool is_same_function(FrameId left, FrameId right) const {
    const ProfileFrame one = to_.frames[left];
    const ProfileFrame other = to_.frames[right];
    return one.module == other.module && one.function == other.function;
  }
  StackId extended(StackId callers, FrameId frame) {
    if (!reshaping_.collapses_recursion) return to_.stacks.intern({callers, frame});
    // The top of the stack, the new frame first.
    std::array<StackNode, 2 * kLongestCycle> top{{{callers, frame}}};
    std::size_t size = 1;
    for (; size < top.size() && top[size - 1].caller != 0; ++size)
      top[size] = to_.stacks[top[size - 1].caller];
    const auto frames = std::span(top).first(size);
    for (std::size_t length = 1; 2 * length <= size; ++length) {
      if (!std::ranges::equal(frames.first(length), frames.subspan(length, length),
                              [this](StackNode left, StackNode right) {
                                return is_same_function(left.frame, right.frame);
                              }))
        continue;
      // Keep the first iteration of the cycle, with the source line that the latest one reached.
      ProfileFrame last = to_.frames[top[length].frame];
      last.file = to_.frames[frame].file;
      last.line = to_.frames[frame].line;
      last.offset = to_.frames[frame].offset;
      const FrameId turn = to_.frames.intern(last, to_.frames.address_of(frame));
      to_.set_start_line(turn, to_.start_line_of(frame));
      return to_.stacks.intern({top[length].caller, turn});
    }
    return to_.stacks.intern({callers, frame});
  }

  const Profile& from_;
  const Reshaping& reshaping_;
  bool keeps_stacks_;
  Profile& to_;
  ProfileCopier copy_;
  FrameMatches matches_;
  std::vector<StackId> made_;  // What each stack became.
  std::vector<StackId> path_;
  std::vector<FrameId> outer_frames_;
  InternTable<Function, u32> starts_;
};

bool passes_symbol_filter(const Profile& profile, const ProfileEntry& entry,
                          const Selection& symbol_filter) {
  for (StackId at = entry.stack; symbol_filter.looks_at_callers && at != 0;
       at = profile.stacks[at].caller) {
    if (profile.passes_symbol_filter(profile.stacks[at].frame, symbol_filter)) return true;
  }
  return profile.passes_symbol_filter(entry.leaf, symbol_filter);
}
}  // namespace

std::vector<u32> Reshaper::apply(Profile& profile) {
  Profile shaped = profile.without_samples();
  std::vector<u32> new_ids(profile.entries.size(), kLeftOutEntry);
  Reshaped copy(profile, reshaping_, symbol_filter_, keeps_stacks_, shaped);
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    const bool is_new = profile.labels[profile.entries[id].label].is_reshaped == 0;
    const auto entry = copy.entry(profile.entries[id]);
    if (!entry || (is_new && !passes_symbol_filter(shaped, *entry, symbol_filter_))) continue;
    const Weight& weight = profile.entries.value(id);
    new_ids[id] = shaped.entries.intern(*entry);
    shaped.entries.value(new_ids[id]) += weight;
    if (!is_new) continue;
    counts_.selected += weight.samples;
    if (!shaped.has_name(entry->leaf)) counts_.unnamed += weight.samples;
  }
  copy.add_dropped_callers();
  profile = std::move(shaped);
  return new_ids;
}

}  // namespace pipex::pipeline
