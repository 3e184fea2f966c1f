#include "pipeline/views/report/call_graph.h"

#include <fmt/core.h>

#include "formats/text/escape.h"

namespace pipex::pipeline {
using Style = CallGraphOptions::Style;

namespace {
constexpr u32 kPathEnded = ~u32{0};
}  // namespace

CallGraphPrinter::CallGraphPrinter(const Profile& profile, const ReportOptions& options, Rows& rows,
                                   const std::vector<u32>& order, std::size_t most_paths,
                                   Output& output)
    : profile_(profile),
      options_(options.call_graph),
      rows_(rows),
      order_(order),
      most_paths_(most_paths),
      output_(output),
      total_(rows.total(0).period),
      classes_(profile, options_.frame_parts) {
  const auto key = std::ranges::find_if(options.order, &Column::is_key);
  rows_start_with_symbol_ =
      key != options.order.end() && (*key)->frame_parts == FrameParts(FramePart::function);
  if (options_.callers_first) {
    ancestry_.resize(profile.stacks.size());
    for (StackId node = 1; node < ancestry_.size(); ++node) {
      const StackId caller = profile.stacks[node].caller;
      const Ancestry near = ancestry_[caller];
      const Ancestry far = ancestry_[near.jump];
      ancestry_[node] = {
          near.depth + 1,
          near.depth - far.depth == far.depth - ancestry_[far.jump].depth ? far.jump : caller};
    }
  }
}

bool CallGraphPrinter::has_graph(u32 row) const {
  return options_.style == Style::fractal ||
         static_cast<double>(rows_.weight(row)) >=
             options_.least_percent / 100 * static_cast<double>(total_);
}

void CallGraphPrinter::gather_all_if_they_fit() {
  std::vector<u32> wanted;
  std::size_t count = 0;
  for (u32 row = 0; row < rows_.size() && count < most_paths_; ++row) {
    if (!has_graph(row)) continue;
    wanted.push_back(row);
    count += rows_.entry_count(row) + 4;
  }
  if (count >= most_paths_ || !rows_.is_complete()) return;
  graphs_left_ = wanted.size();
  std::vector<bool> is_gathered(rows_.size());
  for (const u32 row : wanted) {
    is_gathered[row] = true;
    gathered_[row].reserve(rows_.entry_count(row));
  }
  gather(is_gathered);
}

void CallGraphPrinter::gather_from(std::size_t place) {
  gathered_.clear();
  std::vector<bool> is_gathered(rows_.size());
  for (std::size_t count = 0; place < order_.size() && count < most_paths_; ++place) {
    const u32 row = order_[place];
    if (!has_graph(row)) continue;
    is_gathered[row] = true;
    gathered_[row].reserve(rows_.entry_count(row));
    count += rows_.entry_count(row) + 4;
  }
  gather(is_gathered);
}

void CallGraphPrinter::gather(const std::vector<bool>& is_gathered) {
  for (u32 id = 0; id < profile_.entries.size(); ++id) {
    const ProfileEntry& entry = profile_.entries[id];
    if (profile_.labels[entry.label].event != rows_.events()[0]) continue;
    // A row's own samples show their whole stacks; others, the part on the far side of its frame.
    rows_.for_each_row(entry, [&](u32 row, StackId node) {
      if (!is_gathered[row]) return;
      gathered_[row].push_back(options_.callers_first
                                   ? Path{entry.stack, node != 0 ? ancestry_[node].depth : 1, 0, id}
                                   : Path{node != 0 ? node : entry.stack, 0, 0, id});
    });
  }
}

void CallGraphPrinter::step(Path& path) const {
  if (options_.callers_first) {
    ++path.depth;
  } else {
    path.node = profile_.stacks[path.node].caller;
  }
}

u32 CallGraphPrinter::next_class(const Path& path) {
  StackId node = path.node;
  if (node == 0 || (options_.callers_first && path.depth > ancestry_[node].depth))
    return kPathEnded;
  while (options_.callers_first && ancestry_[node].depth > path.depth) {
    const StackId jump = ancestry_[node].jump;
    node = ancestry_[jump].depth >= path.depth ? jump : profile_.stacks[node].caller;
  }
  return classes_.of(profile_.stacks[node].frame);
}

std::vector<CallGraphPrinter::Branch> CallGraphPrinter::split(std::span<Path> paths,
                                                              Weight& ended) {
  for (Path& path : paths) path.next = next_class(path);
  if (!std::ranges::is_sorted(paths, {}, &Path::next)) std::ranges::sort(paths, {}, &Path::next);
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

std::vector<CallGraphPrinter::Branch> CallGraphPrinter::heavy_of(std::vector<Branch> branches,
                                                                 const Weight& whole) const {
  const double least =
      options_.least_percent / 100 *
      static_cast<double>(options_.style == Style::fractal ? whole.period : total_);
  std::erase_if(branches, [least](const Branch& branch) {
    return static_cast<double>(branch.weight.period) < least;
  });
  std::ranges::sort(branches, [this](const Branch& left, const Branch& right) {
    return left.weight.period != right.weight.period
               ? left.weight.period > right.weight.period
               : name_of(left.paths[0].next) < name_of(right.paths[0].next);
  });
  return branches;
}

CallGraphPrinter::Node CallGraphPrinter::descend(const Branch& branch) {
  Node node;
  do {
    node.frames.push_back(branch.paths[0].next);
    for (Path& path : branch.paths) step(path);
    node.branches = split(branch.paths, node.own);
  } while (node.branches.size() == 1 && node.own.samples == 0);
  node.branches = heavy_of(std::move(node.branches), {0, branch.weight.period - node.own.period});
  return node;
}

void CallGraphPrinter::print(std::size_t place) {
  const u32 row = order_[place];
  if (!has_graph(row)) return;
  if (graphs_left_) --*graphs_left_;
  if (!gathered_.contains(row)) gather_from(place);
  Weight whole;
  auto branches = split(gathered_[row], whole);
  for (const Branch& branch : branches) whole += branch.weight;
  branches = heavy_of(std::move(branches), whole);
  printed_ = 0;
  if (options_.style == Style::flat || options_.style == Style::folded)
    return print_chains(branches);
  print_graph(row, std::move(branches), whole);
  if (printed_ > 0) output_.write("\n");
}

void CallGraphPrinter::print_graph(u32 row, std::vector<Branch> branches, Weight whole) {
  std::string margin(12, ' ');
  if (branches.size() == 1 && branches[0].weight.period == whole.period) {
    Node trunk = descend(branches[0]);
    // The row itself shows that frame.
    const bool repeats_row =
        rows_start_with_symbol_ && trunk.frames[0] == classes_.of(rows_.frame(row));
    for (std::size_t i = repeats_row ? 1 : 0; i < trunk.frames.size(); ++i) {
      if (!print_line(printed_ == 0 ? fmt::format("{0}|\n{0}---", margin) : margin + "   ",
                      trunk.frames[i]))
        return;
    }
    if (printed_ > 0) margin += "   ";
    branches = std::move(trunk.branches);
    whole = {whole.samples - trunk.own.samples, whole.period - trunk.own.period};
  }
  print_branches(std::move(branches), whole, margin);
}

// A graph can be thousands of levels deep, so its levels share one margin and there is no
// recursion.
void CallGraphPrinter::print_branches(std::vector<Branch> branches, const Weight& whole,
                                      std::string margin) {
  struct Level {
    std::vector<Branch> branches;
    Weight whole, rest;
    std::size_t margin_size, next = 0;
  };
  const bool is_relative = options_.style == Style::fractal;
  std::vector<Level> levels;
  levels.push_back({std::move(branches), whole, whole, margin.size()});
  while (!levels.empty()) {
    Level& level = levels.back();
    margin.resize(level.margin_size);
    if (level.next == level.branches.size()) {
      if (is_relative && level.rest.period > 0 && !level.branches.empty())
        output_.write(
            fmt::format("{} --{}--[...]\n", margin, value_text(level.rest, level.whole.period)));
      levels.pop_back();
      continue;
    }
    const Branch branch = level.branches[level.next++];
    level.rest = {level.rest.samples - branch.weight.samples,
                  level.rest.period - branch.weight.period};
    const char stem =
        level.next < level.branches.size() || (is_relative && level.rest.period > 0) ? '|' : ' ';
    Node node = descend(branch);
    if (!print_line(
            fmt::format("{0}|          \n{0}{1}--{2}--", margin, stem,
                        value_text(branch.weight, is_relative ? level.whole.period : total_)),
            node.frames[0])) {
      levels.pop_back();
      continue;
    }
    margin.append(1, stem).append(10, ' ');
    for (std::size_t i = 1; i < node.frames.size(); ++i) print_line(margin, node.frames[i]);
    const Weight inner{branch.weight.samples - node.own.samples,
                       branch.weight.period - node.own.period};
    levels.push_back({std::move(node.branches), inner, inner, margin.size()});
  }
}

void CallGraphPrinter::print_chains(const std::vector<Branch>& roots) {
  // Chains share their starts, so each is kept as its last link.
  struct Link {
    u32 frame, previous;
  };
  struct Level {
    Node node;
    u32 last_link;
    std::size_t next = 0;
  };
  std::vector<Link> links(1);
  std::vector<std::pair<Weight, u32>> chains;
  std::vector<Level> levels;
  levels.push_back({{.frames = {}, .own = {}, .branches = roots}, 0});
  std::size_t used_links = 1;
  while (!levels.empty()) {
    Level& level = levels.back();
    if (level.next < level.node.branches.size()) {
      Node node = descend(level.node.branches[level.next++]);
      u32 last = level.last_link;
      links.resize(std::max<std::size_t>(used_links, last + 1));
      for (const u32 frame : node.frames) {
        links.push_back({frame, last});
        last = static_cast<u32>(links.size() - 1);
      }
      levels.push_back({std::move(node), last});
      continue;
    }
    const Weight& own = level.node.own;
    if (own.samples > 0 && static_cast<double>(own.period) >=
                               options_.least_percent / 100 * static_cast<double>(total_)) {
      chains.emplace_back(own, level.last_link);
      used_links = std::max<std::size_t>(used_links, level.last_link + 1);
    }
    levels.pop_back();
  }
  std::ranges::stable_sort(chains, std::greater<>(),
                           [](const auto& chain) { return chain.first.period; });
  if (options_.most_entries != 0 && chains.size() > options_.most_entries)
    chains.resize(options_.most_entries);

  const bool is_flat = options_.style == Style::flat;
  for (const auto& [weight, last_link] : chains) {
    std::vector<u32> frames;
    for (u32 link = last_link; link != 0; link = links[link].previous)
      frames.push_back(links[link].frame);
    std::ranges::reverse(frames);
    output_.write(std::string(is_flat ? 11 : 0, ' ') + value_text(weight, total_));
    for (const u32& frame : frames)
      output_.write((is_flat                   ? "\n                "
                     : &frame == frames.data() ? " "
                                               : ";") +
                    name_of(frame));
    output_.write(is_flat ? "\n\n" : "\n");
  }
}

bool CallGraphPrinter::print_line(const std::string& start, u32 frame) {
  if (options_.most_entries != 0 && printed_ >= options_.most_entries) return false;
  ++printed_;
  output_.write(fmt::format("{}{}\n", start, name_of(frame)));
  return true;
}

std::string CallGraphPrinter::name_of(u32 frame) const {
  const ProfileFrame& example = classes_.example(frame);
  const u64 address = profile_.frames.value(classes_.example_id(frame));
  if (example.function == 0) return address == 0 ? "0" : fmt::format("{:#x}", address);
  std::string name(profile_.texts[example.function]);
  if (options_.frame_parts != FrameParts(FramePart::function))
    name += example.file != 0 ? ' ' + source_line_text(profile_, example, options_.frame_parts)
                              : fmt::format(" +{}", example.line);
  return formats::printable(example.is_inlined ? name + " (inlined)" : name);
}

std::string CallGraphPrinter::value_text(const Weight& weight, u64 whole) const {
  if (options_.value == CallGraphOptions::Value::count) return std::to_string(weight.samples);
  if (options_.value == CallGraphOptions::Value::period)
    return profile_.event(rows_.events()[0]).period_text(weight.period);
  return fmt::format(
      "{:.2f}%",
      whole == 0 ? 0 : 100 * static_cast<double>(weight.period) / static_cast<double>(whole));
}
}  // namespace pipex::pipeline
