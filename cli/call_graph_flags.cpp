#include "cli/call_graph_flags.h"

#include <fmt/core.h>

#include "cli/values.h"
#include "formats/text/lines.h"
#include "formats/text/numbers.h"

namespace pipex::cli {

void CallGraphFlags::add_to(Flags& flags) {
  const Flags::Group group(flags, "Call graphs");
  flags.add_value(
      'g', "call-graph", "[LIST]",
      "graph|fractal|flat|folded|none, a threshold, caller|callee, function|address|srcline, "
      "percent|period|count",
      [this](const std::string& value) { set(value); }, Flag::Takes::optional_value);
  flags.add_switch(0, "no-call-graph", "the same as -g none", [this] { set("none"); });
  flags.add_switch('G', "inverted", "start call graphs at the callers",
                   [this] { callers_first = true; });
}

void CallGraphFlags::set(std::string_view list) {
  using Value = pipeline::CallGraphOptions::Value;
  using Style = pipeline::CallGraphOptions::Style;
  using pipeline::FramePart;
  const std::vector<std::pair<std::string_view, std::function<void()>>> words{
      {"none", [&] { graph.style = Style::none; }},
      {"graph", [&] { graph.style = Style::graph; }},
      {"flat", [&] { graph.style = Style::flat; }},
      {"fractal", [&] { graph.style = Style::fractal; }},
      {"folded", [&] { graph.style = Style::folded; }},
      {"caller", [&] { callers_first = true; }},
      {"callee", [&] { callers_first = false; }},
      {"function", [&] { graph.frame_parts = FramePart::function; }},
      {"address",
       [&] {
         graph.frame_parts = {FramePart::function, FramePart::address, FramePart::line};
       }},
      {"srcline",
       [&] {
         graph.frame_parts = {FramePart::function, FramePart::line};
       }},
      {"percent", [&] { graph.value = Value::percent; }},
      {"period", [&] { graph.value = Value::period; }},
      {"count", [&] { graph.value = Value::count; }},
  };
  for (bool follows_threshold = false; const auto word : formats::split(list, ",")) {
    const auto known = std::ranges::find_if(
        words, [word](const auto& entry) { return entry.first.starts_with(word); });
    if (known != words.end()) {
      known->second();
    } else if (!formats::parse_amount(word)) {
      throw std::runtime_error(fmt::format("'{}' is not a call graph setting", word));
    } else if (follows_threshold) {
      graph.most_entries = static_cast<u32>(parse_count(word));
    } else {
      graph.least_percent = parse_percent(word);
      has_threshold = follows_threshold = true;
    }
  }
  is_asked_for = graph.style != Style::none;
}

}  // namespace pipex::cli
