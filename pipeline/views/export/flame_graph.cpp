#include "pipeline/views/export/flame_graph.h"

#include <fmt/core.h>

#include <numeric>

#include "formats/text/escape.h"
#include "formats/text/short_name.h"
#include "pipeline/core/amount_text.h"
#include "pipeline/core/embedded_files.h"

namespace pipex::pipeline {
namespace {
// The script repeats these figures.
constexpr double kPictureWidth = 1200, kMargin = 10, kCharacterWidth = 7.25;
constexpr std::size_t kRowHeight = 16, kTitleHeight = 28, kControlsHeight = 40, kBottomHeight = 10;
constexpr double kLeastShare = 0.0001;  // An eighth of a pixel, which zooming can still reveal.

// FNV-1a, which unlike std::hash gives the same colours in every build.
u32 hash_of_name(std::string_view name) {
  constexpr u32 kFnvBasis = 2166136261, kFnvPrime = 16777619;
  u32 hash = kFnvBasis;
  for (const char c : name) hash = (hash ^ static_cast<u8>(c)) * kFnvPrime;
  return hash;
}

// Warm for user code and cool for the kernel, varied by name so that neighbours differ.
std::string colour_of_name(std::string_view name, bool is_in_kernel) {
  const u32 hash = hash_of_name(name);
  if (name.starts_with('[')) return "#d4d0c8";
  return is_in_kernel ? fmt::format("rgb({},{},{})", 110 + hash % 40, 185 + (hash >> 8) % 35,
                                    200 + (hash >> 16) % 40)
                      : fmt::format("rgb({},{},{})", 235 + hash % 20, 120 + (hash >> 8) % 100,
                                    50 + (hash >> 16) % 40);
}

std::string colour_of_wait(std::string_view name) {
  const u32 hash = hash_of_name(name);
  return fmt::format("rgb({},{},{})", 135 + hash % 35, 165 + (hash >> 8) % 30,
                     240 + (hash >> 16) % 15);
}

FlameGraph::Look look_by_name(const FlameGraph::Frame& frame, bool has_waits) {
  const Weight& total = frame.total[CallTree::kAfter];
  const double waiting = static_cast<double>(frame.total[CallTree::kWaiting].period) /
                         static_cast<double>(std::max<u64>(total.period, 1));
  // A wait of any length is one sample.
  const std::string amount =
      has_waits ? duration_text(total.period) : counted(total.samples, "sample");
  return {fmt::format("{}{:.2f}%{}", total.samples > 0 ? amount + ", " : "", frame.percent,
                      has_waits ? fmt::format(", {:.0f}% of it waiting", 100 * waiting) : ""),
          waiting > 0.5 ? colour_of_wait(frame.name)
                        : colour_of_name(frame.name, frame.is_in_kernel && !has_waits)};
}

// The function's own name first, since most boxes have room for no more.
std::string whole_label_of(const std::string& name) {
  const formats::NameParts parts(name);
  return parts.scope.empty() ? parts.own : parts.own + " · " + parts.scope;
}

// The start of the text that fits so many columns. From U+1000 on a character may take two; the
// script measures them.
std::string_view start_within(std::string_view text, std::size_t columns) {
  std::size_t used = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<u8>(text[at]);
    used += byte > 0xe0 ? 2 : (byte & 0xc0) == 0x80 ? 0 : 1;
    if (used > columns) return text.substr(0, at);
  }
  return text;
}

std::string label_of(std::string_view name, double width) {
  constexpr std::size_t kLeastRoom = 3, kLeastScope = 8;
  const auto room = static_cast<std::size_t>(std::max(0.0, (width - 6) / kCharacterWidth));
  if (start_within(name, room) == name) return std::string(name);
  const std::string_view own = name.substr(0, name.find(" · "));
  if (start_within(own, room) == own &&
      start_within(own, room - std::min(room, kLeastScope)) != own)
    return std::string(own);
  return room < kLeastRoom ? "" : std::string(start_within(name, room - 1)) + "…";
}

// SVG text does not wrap.
std::vector<std::string> wrapped(const std::vector<std::string>& notes) {
  constexpr std::size_t kLineLength = 120;
  std::vector<std::string> lines;
  for (const std::string& note : notes) {
    const std::string text = formats::printable(note);
    for (std::string_view rest = text; !rest.empty();) {
      std::string_view line = start_within(rest, kLineLength);
      if (const auto blank = line.rfind(' '); line != rest && blank != std::string_view::npos)
        line = line.substr(0, blank + 1);
      lines.emplace_back(line);
      rest.remove_prefix(line.size());
    }
  }
  return lines;
}

class SvgWriter {
 public:
  SvgWriter(const FlameGraph& graph, const CallTree& drawn, Output& output)
      : graph_(graph),
        tree_(drawn),
        output_(output),
        notes_(wrapped(graph.notes)),
        totals_{drawn.totals(CallTree::kBefore), drawn.totals(CallTree::kAfter)} {}

  void write(const std::string& title) {
    write_heading(title);
    write_frames();
    // They come last, so that they cover the frames as they follow the scrolling.
    output_.write(fmt::format(R"svg(<g id="controls" data-top="{0}" transform="translate(0 {0})">
<rect width="100%" height="{1}" fill="#fbfaf7"/>
<text id="reset" class="hidden" x="10" y="14">Reset zoom</text>
<text id="search" x="1190" y="14">Search</text>
<text id="matched" x="1120" y="14"></text>
<text id="details" x="10" y="32"></text>
</g>
)svg",
                              frames_top() - kControlsHeight, kControlsHeight - 2));
    write_search_index();
    output_.write(fmt::format("<script><![CDATA[\n{}{}{}]]></script>\n</svg>\n",
                              embedded_file("page/expression.js"), embedded_file("page/pattern.js"),
                              embedded_file("export/flame_graph.js")));
  }

 private:
  double share_of(CallTree::NodeId node) const {
    const std::vector<Weight>& totals = totals_[CallTree::kAfter];
    return node == 0 ? 1
                     : static_cast<double>(totals[node].period) /
                           static_cast<double>(std::max<u64>(totals[0].period, 1));
  }
  std::size_t frames_top() const {
    return kTitleHeight + notes_.size() * kRowHeight + kControlsHeight;
  }

  void write_heading(const std::string& title) {
    std::size_t deepest = 0;
    tree_.walk([&](CallTree::NodeId node, std::size_t depth) {
      if (share_of(node) < kLeastShare) return false;
      deepest = std::max(deepest, depth);
      return true;
    });
    output_.write(fmt::format(
        R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="100%" height="{1}" viewBox="0 0 {0} {1}" preserveAspectRatio="xMinYMin meet">
<style>
{2}</style>
<rect width="100%" height="100%" fill="#fbfaf7"/>
<text id="title" x="10" y="22" style="fill: {3}">{4}</text>
)",
        kPictureWidth, frames_top() + (deepest + 1) * kRowHeight + kBottomHeight,
        embedded_file("export/flame_graph.css"), graph_.title_colour, formats::xml_text(title)));
    for (std::size_t y = kTitleHeight + 12; const std::string& note : notes_)
      output_.write(fmt::format("<text class=\"note\" x=\"10\" y=\"{}\">{}</text>\n",
                                std::exchange(y, y + kRowHeight), formats::xml_text(note)));
  }

  void write_frames() {
    output_.write("<g id=\"frames\">\n");
    std::vector<double> next_start{0};  // At each depth.
    tree_.walk([&](CallTree::NodeId node, std::size_t depth) {
      const double start = next_start[depth];
      next_start[depth] += share_of(node);
      if (share_of(node) < kLeastShare) return false;
      next_start.resize(depth + 1);
      next_start.push_back(start);
      write_frame(node, depth, start);
      return true;
    });
    output_.write("</g>\n");
  }

  void write_frame(CallTree::NodeId node, std::size_t depth, double start) {
    const double share = share_of(node);
    const std::string name =
        node == 0 ? "all" : formats::printable(tree_.names()[tree_[node].name]);
    const FlameGraph::Look look = graph_.paint({depth,
                                                name,
                                                {totals_[0][node], totals_[1][node]},
                                                100 * share,
                                                tree_.weights(node).is_in_kernel});
    const double x = kMargin + start * (kPictureWidth - 2 * kMargin);
    const double width = share * (kPictureWidth - 2 * kMargin);
    const std::size_t y = frames_top() + depth * kRowHeight;
    const std::string label = tree_.weights(node).is_command ? name : whole_label_of(name);
    output_.write(fmt::format(
        R"svg(<g data-start="{:.12g}" data-share="{:.12g}"{}{}><title>{} ({})</title><rect x="{:.2f}" y="{}" width="{:.2f}" height="15" rx="1" fill="{}"/><text x="{:.2f}" y="{}">{}</text></g>{})svg",
        start, share, node == 0 || tree_.weights(node).is_command ? " data-kind=\"command\"" : "",
        label != name ? " data-label=\"" + formats::xml_text(label) + '"' : "",
        formats::xml_text(name), look.figures, x, y, width, look.fill, x + 3, y + 11,
        formats::xml_text(label_of(label, width)), '\n'));
  }

  // A search must also count the stacks that are too small to draw. So this lists all names, and
  // then each node of the whole tree after its caller: its depth, its name's number and its weight.
  // A command has no name here. The weights of dropped callers come last.
  void write_search_index() {
    const CallTree& tree = graph_.tree;
    output_.write("<metadata id=\"names\">");
    for (StringId name = 1; name < tree.names().size(); ++name)
      output_.write('\n' + formats::xml_text(tree.names()[name]));
    output_.write("</metadata>\n<metadata id=\"stacks\">");
    const std::vector<Weight> totals = tree.totals(CallTree::kAfter);
    u64 unit = 0;
    for (const Weight& total : totals) unit = std::gcd(unit, total.period);
    tree.walk([&](CallTree::NodeId node, std::size_t depth) {
      if (totals[node].period == 0) return false;
      output_.write(fmt::format("{} {} {}\n", depth,
                                tree.weights(node).is_command ? 0 : tree[node].name,
                                totals[node].period / unit));
      return true;
    });
    output_.write("</metadata>\n<metadata id=\"dropped\">");
    for (const auto& [name, period] : graph_.dropped_periods)
      output_.write(fmt::format("{} {}\n", static_cast<double>(period) / static_cast<double>(unit),
                                formats::xml_text(name)));
    output_.write("</metadata>\n");
  }

  const FlameGraph& graph_;
  const CallTree& tree_;
  Output& output_;
  std::vector<std::string> notes_;
  std::array<std::vector<Weight>, 2> totals_;
};
}  // namespace

void draw_flame_graph(const FlameGraph& graph, const Presentation& presentation,
                      const MemoryBudget& budget, Output& output) {
  const std::string& title = presentation.title.empty() ? graph.title : presentation.title;
  if (!presentation.is_reversed) return SvgWriter(graph, graph.tree, output).write(title);
  SvgWriter(graph, graph.tree.reversed(kLeastShare, budget.quota(quotas::kReversedStacks)), output)
      .write(title);
}

void write_flame_graph(const ExportInput& source, Output& output) {
  CallTree tree;
  tree.add(source.profile, source.events, CallTree::kAfter, CallTree::Spelling::exact);
  const Profile& profile = source.profile;
  std::map<std::string, u64> dropped;
  for (u32 id = 0; id < profile.dropped_callers.size(); ++id) {
    const auto [label, frame] = profile.dropped_callers[id];
    if (source.events.has(profile.labels[label].event))
      dropped[frame_name(profile, profile.frames[frame])] +=
          profile.dropped_callers.value(id).period;
  }
  draw_flame_graph(
      {.tree = tree,
       .title = tree.size() == 1
                    ? "No samples"
                    : source.events.name() + (tree.has_waits() ? ": blue frames mostly wait" : ""),
       .paint =
           [&tree](const FlameGraph::Frame& frame) {
             return look_by_name(frame, tree.has_waits());
           },
       .dropped_periods = std::move(dropped)},
      source.presentation, source.services.budget, output);
}
}  // namespace pipex::pipeline
