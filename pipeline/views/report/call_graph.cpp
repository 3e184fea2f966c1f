#include "pipeline/views/report/call_graph.h"

#include <fmt/core.h>

#include "pipeline/core/percent.h"
#include "pipeline/tables/heaviest.h"

namespace pipex::pipeline {
namespace {

using Style = CallGraphOptions::Style;

class CallGraphPrinter {
 public:
  CallGraphPrinter(const Profile& profile, const ReportOptions& options, const Rows& rows,
                   const CallPaths& paths, TextSink& output)
      : profile_(profile),
        options_(options.call_graph),
        rows_(rows),
        paths_(paths),
        output_(output),
        total_(rows.total(0).period) {
    const auto key = std::ranges::find_if(options.order, &Column::is_key);
    rows_start_with_symbol_ =
        key != options.order.end() && (*key)->frame_parts == FrameParts(FramePart::function);
  }

  void print(u32 row) {
    auto [branches, whole] = paths_.roots_of(row);
    if (options_.style == Style::flat || options_.style == Style::folded)
      return print_chains(branches);
    print_graph(row, std::move(branches), whole);
    if (printed_ > 0) output_.write("\n");
  }

 private:
  using Branch = CallPaths::Branch;
  using Node = CallPaths::Node;

  void print_graph(u32 row, std::vector<Branch> branches, Weight whole);
  void print_branches(std::vector<Branch> branches, const Weight& whole, std::string margin);
  void print_chains(const std::vector<Branch>& roots);
  bool print_line(const std::string& start, u32 frame);
  std::string value_text(const Weight& weight, u64 whole) const;

  const Profile& profile_;
  const CallGraphOptions& options_;
  const Rows& rows_;
  const CallPaths& paths_;
  TextSink& output_;
  u64 total_;
  bool rows_start_with_symbol_;
  u32 printed_ = 0;
};

void CallGraphPrinter::print_graph(u32 row, std::vector<Branch> branches, Weight whole) {
  std::string margin(12, ' ');
  if (branches.size() == 1 && branches[0].weight.period == whole.period) {
    Node trunk = paths_.descend(branches[0]);
    // The row itself shows that frame.
    const bool repeats_row =
        rows_start_with_symbol_ && trunk.frames[0] == paths_.class_of(rows_.frame(row));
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
    Node node = paths_.descend(branch);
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
      Node node = paths_.descend(level.node.branches[level.next++]);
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
  keep_heaviest(chains, options_.most_entries != 0 ? options_.most_entries : chains.size(),
                [](const auto& chain) { return chain.first.period; });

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
                    paths_.name_of(frame));
    output_.write(is_flat ? "\n\n" : "\n");
  }
}

bool CallGraphPrinter::print_line(const std::string& start, u32 frame) {
  if (options_.most_entries != 0 && printed_ >= options_.most_entries) return false;
  ++printed_;
  output_.write(fmt::format("{}{}\n", start, paths_.name_of(frame)));
  return true;
}

std::string CallGraphPrinter::value_text(const Weight& weight, u64 whole) const {
  if (options_.value == CallGraphOptions::Value::count) return std::to_string(weight.samples);
  if (options_.value == CallGraphOptions::Value::period)
    return profile_.event(rows_.events()[0]).period_text(weight.period);
  return fmt::format("{:.2f}%", percent_of(weight.period, whole));
}
}  // namespace

void print_call_graph(const Profile& profile, const ReportOptions& options, const Rows& rows,
                      const CallPaths& paths, u32 row, TextSink& output) {
  CallGraphPrinter(profile, options, rows, paths, output).print(row);
}

}  // namespace pipex::pipeline
