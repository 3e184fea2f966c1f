#include "pipeline/tables/summary.h"

#include <queue>

#include "formats/text/runtime_names.h"
#include "pipeline/core/percent.h"
#include "pipeline/profile/function_totals.h"
#include "pipeline/tables/heaviest.h"
#include "pipeline/tables/short_functions.h"

namespace pipex::pipeline {
namespace {

// The call tree of the program's own functions, without system library or kernel frames.
// Consecutive frames of one function are merged.
class OwnCallTree {
 public:
  OwnCallTree(const Profile& profile, const ShortFunctions& functions)
      : functions_(functions), node_of_stack_(profile.stacks.size()) {
    nodes_.intern({~u32{0}, ~u32{0}});
    for (StackId id = 1; id < node_of_stack_.size(); ++id) {
      const u32 caller = node_of_stack_[profile.stacks[id].caller];
      const u32 function = functions.of(profile.stacks[id].frame);
      const bool is_left_out = !functions.is_own(function) || nodes_[caller].function == function;
      node_of_stack_[id] = is_left_out ? caller : nodes_.intern({caller, function});
    }
  }

  void add(StackId stack, double share) { nodes_.value(node_of_stack_[stack]) += share; }

  std::vector<Summary::Path> main_paths() {
    constexpr double kLeastShare = 1;
    for (u32 node = nodes_.size(); node-- > 1;) {
      nodes_.value(nodes_[node].caller) += nodes_.value(node);
      if (nodes_.value(node) >= kLeastShare) callees_[nodes_[node].caller].push_back(node);
    }
    for (auto& [caller, callees] : callees_)
      std::ranges::sort(callees, {},
                        [this](u32 node) { return std::pair(-nodes_.value(node), node); });
    // The heaviest lines, each of which comes after its caller's.
    std::priority_queue<std::pair<double, u32>> waiting;
    const auto offer_callees = [&](u32 node) {
      for (const u32 callee : callees_[node]) waiting.emplace(nodes_.value(callee), callee);
    };
    for (offer_callees(0); !waiting.empty() && shown_.size() < Summary::kMostRows;) {
      const u32 first = waiting.top().second;
      waiting.pop();
      shown_.insert(first);
      offer_callees(line_from(first).back());
    }
    std::vector<Summary::Path> paths;
    list_callees(0, 0, paths);
    return paths;
  }

 private:
  struct Node {
    u32 caller, function;
  };

  std::vector<u32> line_from(u32 first) {
    constexpr double kNearlyAll = 0.98;
    std::vector<u32> line{first};
    for (const std::vector<u32>* callees = &callees_[first];
         callees->size() == 1 && nodes_.value(callees->front()) >= kNearlyAll * nodes_.value(first);
         callees = &callees_[line.back()])
      line.push_back(callees->front());
    return line;
  }

  void list_callees(u32 caller, std::size_t depth, std::vector<Summary::Path>& paths) {
    for (const u32 first : callees_[caller]) {
      if (!shown_.contains(first)) continue;
      const std::vector<u32> line = line_from(first);
      Summary::Path& path = paths.emplace_back(Summary::Path{depth, {}, nodes_.value(line.back())});
      for (const u32 node : line)
        path.functions.emplace_back(functions_.name(nodes_[node].function));
      list_callees(line.back(), depth + 1, paths);
    }
  }

  const ShortFunctions& functions_;
  std::vector<u32> node_of_stack_;
  InternTable<Node, double> nodes_;
  std::map<u32, std::vector<u32>> callees_;  // Those that matter, the heaviest first.
  std::set<u32> shown_;
};

std::vector<Summary::Function> hottest(const ShortFunctions& functions,
                                       const FunctionTotals<double>& totals, Scope scope) {
  std::vector<u32> order;
  for (u32 function = 0; function < functions.size(); ++function) {
    const std::string_view name = functions.name(function);
    const bool only_passes_on =
        totals[function].self == 0 &&
        (formats::is_start_up_function(name) || formats::is_runtime_function(name));
    // An interpreter's functions are in nearly every stack, and would fill the table.
    if (scope == kWithCallees && functions.is_of_managed_runtime(function)) continue;
    if (totals[function].in(scope) != 0 && !only_passes_on) order.push_back(function);
  }
  std::ranges::sort(order, {}, [&](u32 function) {
    return std::pair(-totals[function].in(scope), functions.name(function));
  });
  std::vector<Summary::Function> rows;
  for (const u32 function : std::span(order).first(std::min(order.size(), Summary::kMostRows)))
    rows.push_back({std::string(functions.name(function)), std::string(functions.module(function)),
                    totals[function].self, totals[function].total, functions.is_own(function)});
  return rows;
}

}  // namespace

Summary::Summary(const Profile& profile, const TimeBins& bins, const EventChoice& events)
    : event(events.event()),
      elapsed_ns(profile.times.length()),
      quality(profile.quality),
      spikes(Spikes(profile, bins, events).list) {
  event.name = events.name();
  for (u32 index = 0; index < profile.totals.size(); ++index) {
    if (events.has(index)) whole += profile.totals[index];
  }
  const auto share_of = [this](const Weight& weight) {
    return percent_of(weight.period, whole.period);
  };
  const ShortFunctions functions(profile);
  OwnCallTree tree(profile, functions);
  FunctionTotals<double> totals;
  std::map<StringId, double> command_shares;
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    if (!events.has(profile, profile.entries[id])) continue;
    const ProfileEntry entry = without_kernel_frames_of_wait(profile, profile.entries[id]);
    const Label& label = profile.labels[entry.label];
    const double share = share_of(profile.entries.value(id));
    selected += share;
    const bool has_no_sample = label.state != ThreadState::unknown &&
                               profile.frames[entry.leaf].module == 0 &&
                               profile.stacks[entry.stack].caller == 0;
    (has_no_sample ? unsampled : unnamed) += profile.has_name(entry.leaf) ? 0 : share;
    states.at(static_cast<std::size_t>(label.state)) += share;
    if (label.has_no_command == 0 && label.comm != 0) command_shares[label.comm] += share;
    tree.add(entry.stack, share);
    totals.begin_stack(share);
    totals.add_leaf(functions.of(entry.leaf));
    for (const FrameId frame : profile.frames_of(entry.stack)) totals.add(functions.of(frame));
  }
  for (u32 id = 0; id < profile.dropped_callers.size(); ++id) {
    const DroppedCaller& caller = profile.dropped_callers[id];
    if (events.has(profile.labels[caller.label].event))
      totals.at(functions.of(caller.frame)).total += share_of(profile.dropped_callers.value(id));
  }

  for (const StringId comm : heaviest_keys(command_shares, command_shares.size()))
    commands.emplace_back(profile.texts[comm]);
  by_self = hottest(functions, totals, kSelf);
  if (!profile.has_callers()) return;
  const auto has_function = [&](std::string_view start, double least_share) {
    for (u32 function = 0; function < functions.size(); ++function) {
      if (totals[function].total > least_share && functions.name(function).starts_with(start))
        return true;
    }
    return false;
  };
  lacks_python_names = has_function("_PyEval_EvalFrame", 5) && !has_function("py::", 0);
  by_total = hottest(functions, totals, kWithCallees);
  paths = tree.main_paths();
}

}  // namespace pipex::pipeline
