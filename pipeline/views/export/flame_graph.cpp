#include "pipeline/views/export/flame_graph.h"

#include <fmt/core.h>

#include <cmath>

#include "formats/text/escape.h"

#include "formats/text/short_name.h"
#include "pipeline/core/embedded_files.h"

namespace pipex::pipeline {
namespace {
// The script repeats these figures.
constexpr double kPictureWidth = 1200, kMargin = 10, kCharacterWidth = 7.25;
constexpr std::size_t kRowHeight = 16, kTopHeight = 68, kBottomHeight = 10;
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

std::string colour_of_change(double change, double largest) {
  const auto pale =
      static_cast<int>(238 - 160 * std::min(1.0, std::abs(change) / std::max(largest, 0.02)));
  return change > 0 ? fmt::format("rgb(245,{0},{0})", pale) : fmt::format("rgb({0},{0},245)", pale);
}

// The function's own name first, since most boxes have room for no more.
std::string whole_label_of(const std::string& name) {
  const formats::NameParts parts(name);
  return parts.scope.empty() ? parts.own : parts.own + " · " + parts.scope;
}

std::string label_of(const std::string& name, double width) {
  const auto room = static_cast<std::size_t>(std::max(0.0, (width - 6) / kCharacterWidth));
  if (formats::character_count(name) <= room) return name;
  std::string own = name.substr(0, name.find(" · "));
  constexpr std::size_t kLeastScope = 8;
  if (const std::size_t size = formats::character_count(own);
      size <= room && size + kLeastScope > room)
    return own;
  return room < 3 ? "" : std::string(formats::first_characters(name, room - 2)) + "..";
}

double share_of(const std::vector<Weight>& totals, CallTree::NodeId node) {
  return totals[0].period == 0
             ? 0
             : static_cast<double>(totals[node].period) / static_cast<double>(totals[0].period);
}
}  // namespace

void draw_flame_graph(const CallTree& tree, const std::string& title, Colouring colouring,
                      Output& output) {
  const bool as_difference = colouring == Colouring::by_change;
  const auto totals = tree.totals(CallTree::kAfter);
  const auto totals_before =
      as_difference || tree.has_waits() ? tree.totals(CallTree::kBefore) : std::vector<Weight>();
  const auto change_of = [&](CallTree::NodeId node) {
    return as_difference ? share_of(totals, node) - share_of(totals_before, node) : 0;
  };
  std::size_t deepest = 0;
  double largest_change = 0;
  tree.walk([&](CallTree::NodeId node, std::size_t depth) {
    if (share_of(totals, node) < kLeastShare) return false;
    deepest = std::max(deepest, depth);
    largest_change = std::max(largest_change, std::abs(change_of(node)));
    return true;
  });

  const std::size_t height = kTopHeight + (deepest + 1) * kRowHeight + kBottomHeight;
  output.write(fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="100%" height="{1}" viewBox="0 0 {0} {1}" preserveAspectRatio="xMinYMin meet">
<style>
{2}</style>
<rect width="100%" height="100%" fill="#fbfaf7"/>
<text id="title" x="10" y="22">{3}</text>
<text id="reset" class="hidden" x="10" y="42">Reset zoom</text>
<text id="search" x="1190" y="42">Search</text>
<text id="matched" x="1120" y="42"></text>
<text id="details" x="10" y="60"></text>
<g id="frames">
)",
                           kPictureWidth, height, embedded_file("export/flame_graph.css"),
                           formats::xml_text(title)));

  std::vector<double> next_start{0};  // At each depth.
  tree.walk([&](CallTree::NodeId node, std::size_t depth) {
    const double share = node == 0 ? 1 : share_of(totals, node);
    const double start = next_start[depth];
    next_start[depth] += share;
    if (share < kLeastShare) return false;
    next_start.resize(depth + 1);
    next_start.push_back(start);
    const std::string name = node == 0 ? "all" : formats::printable(tree.names()[tree[node].name]);
    const std::string count =
        totals[node].samples > 0 ? counted(totals[node].samples, "sample") + ", " : "";
    const double waiting = tree.has_waits()
                               ? static_cast<double>(totals_before[node].period) /
                                     static_cast<double>(std::max<u64>(totals[node].period, 1))
                               : 0;
    const std::string change =
        as_difference      ? fmt::format(", {:+.2f} points", 100 * change_of(node))
        : tree.has_waits() ? fmt::format(", {:.0f}% of it waiting", 100 * waiting)
                           : "";
    const double x = kMargin + start * (kPictureWidth - 2 * kMargin);
    const double width = share * (kPictureWidth - 2 * kMargin);
    const std::size_t y = kTopHeight + depth * kRowHeight;
    const std::string label = tree.weights(node).is_command ? name : whole_label_of(name);
    output.write(fmt::format(
        R"svg(<g data-start="{:.12g}" data-share="{:.12g}"{}><title>{} ({}{:.2f}%{})</title><rect x="{:.2f}" y="{}" width="{:.2f}" height="15" rx="1" fill="{}"/><text x="{:.2f}" y="{}">{}</text></g>{})svg",
        start, share, label != name ? " data-label=\"" + formats::xml_text(label) + '"' : "",
        formats::xml_text(name), count, 100 * share, change, x, y, width,
        as_difference ? colour_of_change(change_of(node), largest_change)
        : waiting > 0.5
            ? colour_of_wait(name)
            : colour_of_name(name, tree.weights(node).is_in_kernel && !tree.has_waits()),
        x + 3, y + 11, formats::xml_text(label_of(label, width)), '\n'));
    return true;
  });
  output.write(fmt::format("</g>\n<script><![CDATA[\n{}]]></script>\n</svg>\n",
                           embedded_file("export/flame_graph.js")));
}

void draw_flame_graph(const CallTree& tree, const std::string& usual_title, Colouring colouring,
                      const Presentation& presentation, const MemoryBudget& budget,
                      Output& output) {
  const std::string& title = presentation.title.empty() ? usual_title : presentation.title;
  if (!presentation.is_reversed) return draw_flame_graph(tree, title, colouring, output);
  draw_flame_graph(tree.reversed(kLeastShare, budget.share(shares::kReversedStacks)), title,
                   colouring, output);
}

void write_flame_graph(const ExportInput& source, Output& output) {
  CallTree tree;
  tree.add(source.profile, source.events, CallTree::kAfter, CallTree::Spelling::exact);
  draw_flame_graph(tree,
                   tree.size() == 1 ? "No samples"
                                    : source.events.name() +
                                          (tree.has_waits() ? ": blue frames mostly wait" : ""),
                   Colouring::by_name, source.presentation, source.services.budget, output);
}
}  // namespace pipex::pipeline
