#include "pipeline/tables/call_paths.h"

#include <fmt/core.h>

#include <atomic>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include "formats/text/escape.h"
#include "pipeline/io/in_order.h"
#include "pipeline/profile/function_totals.h"

namespace pipex::pipeline {
namespace {

constexpr FrameId kPathEnded = ~FrameId{0};
// What a gathered row takes beside its paths.
constexpr std::size_t kPathsPerRow = 4;

}  // namespace

CallPaths::CallPaths(const Profile& profile, const ReportOptions& options, const Rows& rows,
                     std::size_t most_paths, WorkerPool& workers)
    : profile_(profile),
      options_(options.call_graph),
      rows_(rows),
      most_paths_(most_paths),
      workers_(workers),
      classes_(rows.frame_classes().is_the_same_for(options_.frame_parts)
                   ? rows.frame_classes()
                   : own_classes_.emplace(profile, options_.frame_parts, workers)),
      ancestry_(options_.callers_first ? profile.stacks.size() : 0),
      has_graph_(rows.size()) {
  for (StackId node = 1; node < ancestry_.size(); ++node) {
    const StackId caller = profile.stacks[node].caller;
    const Ancestry near = ancestry_[caller];
    const Ancestry far = ancestry_[near.jump];
    ancestry_[node] = {
        near.depth + 1,
        near.depth - far.depth == far.depth - ancestry_[far.jump].depth ? far.jump : caller};
  }
  const double least = options_.least_percent / 100 * static_cast<double>(rows.total(0).period);
  for (u32 row = 0; row < rows.size(); ++row)
    has_graph_[row] = options_.style == CallGraphOptions::Style::fractal ||
                      static_cast<double>(rows.weight(row)) >= least;
}

void CallPaths::gather_all_if_they_fit() {
  std::vector<u32> wanted;
  std::size_t count = 0;
  for (u32 row = 0; row < rows_.size() && count < most_paths_; ++row) {
    if (!has_graph(row)) continue;
    wanted.push_back(row);
    count += rows_.entry_count(row) + kPathsPerRow;
  }
  has_gathered_all_ = count < most_paths_;
  if (has_gathered_all_) gather(wanted);
}

std::size_t CallPaths::gather_first(std::span<const u32> rows) {
  if (has_gathered_all_) return rows.size();
  std::vector<u32> wanted;
  std::size_t end = 0;
  for (std::size_t count = 0; end < rows.size() && count < most_paths_; ++end) {
    if (!has_graph(rows[end])) continue;
    wanted.push_back(rows[end]);
    count += rows_.entry_count(rows[end]) + kPathsPerRow;
  }
  gather(wanted);
  return end;
}

// The order of a row's paths depends on the threads, but splitting sorts them.
void CallPaths::gather(std::span<const u32> rows) {
  numbers_.clear();
  starts_.assign(1, 0);
  std::vector<bool> may_be_gathered(profile_.frames.size());  // By class.
  for (const u32 row : rows) {
    numbers_.emplace(row, numbers_.size());
    starts_.push_back(starts_.back() + rows_.entry_count(row));
    may_be_gathered[rows_.frame_classes().of(rows_.frame(row))] = true;
  }
  paths_ = {};
  paths_ = ZeroedArray<Path>(starts_.back() + 1);
  ends_ = starts_;

  const auto gather_part = [&](std::size_t part) {
    SeenInStack seen;
    std::vector<StackId> stack;
    boost::unordered_flat_map<u32, std::vector<Path>> found;  // By number.
    for (auto [id, end] = rows_.entries_of_part(part); id < end; ++id) {
      const ProfileEntry& entry = profile_.entries[id];
      if (profile_.labels[entry.label].event != rows_.events()[0]) continue;
      seen.next_stack();
      rows_.for_each_frame(entry, stack, [&, entry_id = id](FrameId frame, StackId node) {
        const auto row = may_be_gathered[rows_.frame_classes().of(frame)]
                             ? rows_.row_of(entry.label, frame)
                             : std::nullopt;
        const auto number = row ? numbers_.find(*row) : numbers_.end();
        if (number == numbers_.end() || !seen.is_first(number->second)) return;
        // Samples whose leaf is this row contribute their whole stack. Others contribute the part
        // from the row's frame on: its callees if callers come first, or else its callers.
        const StackId whole = options_.callers_first ? 0 : entry.stack;
        found[number->second].push_back(
            {node != 0 ? node : whole, options_.callers_first && node != 0 ? 1U : 0U, 0, entry_id});
      });
    }
    for (const auto& [number, paths] : found)
      std::ranges::copy(paths, &paths_[std::atomic_ref(ends_[number]).fetch_add(paths.size())]);
  };
  run_in_parallel(workers_, rows.empty() ? 0 : rows_.part_count(), gather_part);
}

std::pair<std::vector<CallPaths::Branch>, Weight> CallPaths::roots_of(u32 row) const {
  const u32 number = numbers_.at(row);
  const std::span paths(&paths_[starts_[number]], ends_[number] - starts_[number]);
  Weight whole;
  std::vector<Branch> branches = split(paths, whole);
  for (const Branch& branch : branches) whole += branch.weight;
  return {heavy_of(std::move(branches), whole), whole};
}

// A node links only to its caller, so going down a stack takes a search from its leaf. One search
// serves several levels.
void CallPaths::look_ahead(Path& path) const {
  constexpr u32 kLevels = 8;
  const u32 start = ancestry_[path.node].depth;
  StackId node = profile_.entries[path.entry].stack;
  const u32 depth = std::min(start + kLevels, ancestry_[node].depth);
  while (ancestry_[node].depth > depth) {
    const StackId jump = ancestry_[node].jump;
    node = ancestry_[jump].depth >= depth ? jump : profile_.stacks[node].caller;
  }
  path.node = node;
  path.ahead = depth - start;
}

// Zero at the end of the path.
StackId CallPaths::take_next_node(Path& path) const {
  if (!options_.callers_first) return std::exchange(path.node, profile_.stacks[path.node].caller);
  if (path.ahead == 0) look_ahead(path);
  if (path.ahead == 0) return 0;
  StackId node = path.node;
  for (u32 steps = --path.ahead; steps > 0; --steps) node = profile_.stacks[node].caller;
  return node;
}

std::vector<CallPaths::Branch> CallPaths::split(std::span<Path> paths, Weight& ended) const {
  for (Path& path : paths) {
    const StackId node = take_next_node(path);
    path.next = node != 0 ? classes_.of(profile_.stacks[node].frame) : kPathEnded;
  }
  const auto comes_before = [](const Path& left, const Path& right) {
    return left.next < right.next;
  };
  if (!std::ranges::is_sorted(paths, comes_before))
    boost::sort::pdqsort_branchless(paths.begin(), paths.end(), comes_before);
  std::vector<Branch> branches;
  for (std::size_t first = 0, last = 0; first < paths.size(); first = last) {
    Weight weight;
    for (; last < paths.size() && paths[last].next == paths[first].next; ++last)
      weight += profile_.entries.value(paths[last].entry);
    if (paths[first].next == kPathEnded) {
      ended = weight;
    } else {
      branches.push_back({paths.subspan(first, last - first), weight});
    }
  }
  return branches;
}

std::vector<CallPaths::Branch> CallPaths::heavy_of(std::vector<Branch> branches,
                                                   const Weight& whole) const {
  const double least = options_.least_percent / 100 *
                       static_cast<double>(options_.style == CallGraphOptions::Style::fractal
                                               ? whole.period
                                               : rows_.total(0).period);
  std::erase_if(branches, [least](const Branch& branch) {
    return static_cast<double>(branch.weight.period) < least;
  });
  std::ranges::stable_sort(branches, [this](const Branch& left, const Branch& right) {
    return left.weight.period != right.weight.period
               ? left.weight.period > right.weight.period
               : name_of(left.paths[0].next) < name_of(right.paths[0].next);
  });
  return branches;
}

CallPaths::Node CallPaths::descend(const Branch& branch) const {
  Node node;
  do {
    node.frames.push_back(branch.paths[0].next);
    node.branches = split(branch.paths, node.own);
  } while (node.branches.size() == 1 && node.own.samples == 0);
  node.branches = heavy_of(std::move(node.branches), {0, branch.weight.period - node.own.period});
  return node;
}

std::string CallPaths::name_of(FrameId frame) const {
  const ProfileFrame example = profile_.frames[frame];
  const u64 address = profile_.frames.address_of(frame);
  if (example.function == 0) return address == 0 ? "0" : fmt::format("{:#x}", address);
  std::string name(profile_.texts[example.function]);
  if (options_.frame_parts != FrameParts(FramePart::function)) {
    if (example.file != 0) name += ' ' + source_line_text(profile_, example, options_.frame_parts);
    if (const auto offset = example.function_offset()) name += fmt::format(" +{}", *offset);
  }
  return formats::printable(example.is_inlined ? name + " (inlined)" : name);
}

}  // namespace pipex::pipeline
