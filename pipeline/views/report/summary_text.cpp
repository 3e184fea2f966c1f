#include "pipeline/views/report/summary_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/text/escape.h"
#include "formats/text/lines.h"
#include "pipeline/core/amount_text.h"
#include "pipeline/core/messages.h"

namespace pipex::pipeline {
namespace {

using formats::character_count;
using SummaryLines = std::vector<std::string>;

std::string cut_to(std::string_view text, std::size_t columns) {
  const std::string shown = formats::printable(text);
  return character_count(shown) <= columns ? shown
                                           : std::string(formats::first_characters(
                                                 shown, std::max<std::size_t>(columns, 1) - 1)) +
                                                 "…";
}

class SummaryWriter {
 public:
  SummaryWriter(const Summary& summary, const SummaryLayout& layout)
      : summary_(summary), layout_(layout) {}

  std::string text() const {
    constexpr std::size_t kMostLines = 39;
    const SummaryLines heading = what_was_recorded();
    const SummaryLines weaknesses = what_weakens_it();
    const SummaryLines steps = next_steps();
    SummaryLines by_self = table("Hottest functions, by self time", summary_.by_self);
    SummaryLines by_total = table("By total time, including callees", summary_.by_total);
    SummaryLines paths = main_paths();
    const std::array<const SummaryLines*, 6> sections{&heading, &by_self,    &by_total,
                                                      &paths,   &weaknesses, &steps};
    const auto line_count = [&sections] {
      std::size_t count = 0;
      for (const SummaryLines* section : sections)
        count += section->empty() ? 0 : section->size() + 1;
      return count - 1;
    };
    // Drop rows from the paths last, since the paths are not sorted by weight.
    while (line_count() > kMostLines) {
      SummaryLines& longer = by_total.size() + 2 > by_self.size() ? by_total : by_self;
      (longer.size() > 4 || paths.size() < 3 ? longer : paths).pop_back();
    }
    std::string text;
    for (const SummaryLines* section : sections) {
      if (!section->empty() && !text.empty()) text += '\n';
      for (const std::string& line : *section) {
        const bool is_bold = layout_.colour && &line == &section->front();
        text += fmt::format("{}{}{}\n", is_bold ? "\x1b[1m" : "", cut_to(line, layout_.columns),
                            is_bold ? "\x1b[m" : "");
      }
    }
    return text;
  }

 private:
  SummaryLines what_was_recorded() const {
    constexpr std::size_t kMostCommands = 3;
    if (summary_.whole.samples == 0) return {"There are no samples."};
    const ProfileEvent& event = summary_.event;
    const bool has_states = summary_.states[0] < summary_.selected;
    std::string line = event.counts_nanoseconds
                           ? duration_text(summary_.whole.period)
                           : fmt::format("{}{}{}", event.period_text(summary_.whole.period),
                                         event.unit.empty() ? "" : " ", event.unit);
    const bool is_count = !event.counts_nanoseconds && event.has_counts &&
                          summary_.whole.period == summary_.whole.samples;
    if (is_count) line = counted(summary_.whole.samples, "sample");
    if (event.name != "time" && event.name != "samples")
      line += fmt::format(
          " of {}{}", event.is_latency() && event.counts_nanoseconds ? "elapsed time" : event.name,
          has_states ? " time" : "");
    if (event.has_counts && !has_states && !is_count)
      line += " in " + counted(summary_.whole.samples, "sample");
    const bool is_all = summary_.selected >= 100 - kLeastShown;
    // The elapsed time may be that of the selected samples alone.
    if (summary_.elapsed_ns > 0 && is_all) line += ", over " + duration_text(summary_.elapsed_ns);
    const auto commands =
        std::span(summary_.commands).first(std::min(summary_.commands.size(), kMostCommands));
    if (!commands.empty() && is_all)
      line =
          fmt::format("{}{}: {}", fmt::join(commands, ", "),
                      commands.size() < summary_.commands.size()
                          ? fmt::format(" and {} more", summary_.commands.size() - commands.size())
                          : "",
                      line);
    SummaryLines lines{line};
    constexpr std::array kStates{"", "running", "waiting for a CPU", "sleeping", "waiting for I/O"};
    SummaryLines states;
    for (std::size_t state = 1; state < kStates.size(); ++state) {
      if (summary_.states.at(state) >= kLeastShown)
        states.push_back(fmt::format("{:.1f}% {}", summary_.states.at(state), kStates.at(state)));
    }
    if (!states.empty()) lines.push_back(fmt::format("{}", fmt::join(states, ", ")));
    if (!is_all)
      lines.push_back(fmt::format("The selection is {:.1f}% of that.", summary_.selected));
    if (const std::vector<Spike>& spikes = summary_.spikes; !spikes.empty()) {
      const Spike& largest = *std::ranges::max_element(spikes, {}, &Spike::period);
      lines.push_back(fmt::format("{}{} {} at +{:.2f} s, in {}", counted(spikes.size(), "spike"),
                                  spikes.size() > 1 ? "; the largest lasts" : " of",
                                  duration_text(largest.duration_ns),
                                  static_cast<double>(largest.start_ns) / 1e9, largest.name));
    }
    return lines;
  }

  SummaryLines table(const char* title, const std::vector<Summary::Function>& rows) const {
    constexpr std::size_t kFigures = 18, kWidestModule = 20;
    if (rows.empty()) return {};
    std::size_t widest = 0;
    for (const Summary::Function& row : rows)
      widest = std::max(widest, character_count(formats::printable(row.name)));
    const std::size_t room = layout_.columns - std::min(layout_.columns, kFigures);
    const std::size_t width = std::min(widest, room - std::min(room / 4, kWidestModule + 2));
    SummaryLines lines{fmt::format("   Self   Total  {}", title)};
    for (const Summary::Function& row : rows) {
      if (row.total < kLeastShown && lines.size() > 1) continue;
      const std::string name = cut_to(row.name, width);
      const std::string line =
          fmt::format("{:6.1f}% {:6.1f}%  {}{}  {}", row.self, row.total, name,
                      std::string(width - std::min(width, character_count(name)), ' '), row.module);
      lines.emplace_back(formats::trimmed_end(line));
    }
    return lines;
  }

  // A long path loses its middle, since its ends say the most.
  SummaryLines main_paths() const {
    if (summary_.paths.empty()) return {};
    SummaryLines lines{"  Total  Main call paths through your own code"};
    for (const Summary::Path& path : summary_.paths) {
      std::vector<std::string> names = path.functions;
      const auto line = [&] {
        return fmt::format("{:6.1f}%  {}{}", path.total, std::string(2 * path.depth, ' '),
                           fmt::join(names, " > "));
      };
      for (bool is_cut = false;
           names.size() > (is_cut ? 3 : 2) && character_count(line()) > layout_.columns;
           is_cut = true) {
        if (is_cut) names.erase(names.begin() + 2);
        names[1] = "…";
      }
      lines.push_back(line());
    }
    return lines;
  }

  SummaryLines what_weakens_it() const {
    const std::size_t most_lines = summary_.by_self.empty() ? 30 : 9;
    SummaryLines figures;
    for (const auto& [share, what] :
         {std::pair(100 * summary_.quality.lost_part(), "of the samples were lost"),
          {summary_.unsampled, "of the time has no sample, and is shown as [unknown]"},
          {summary_.unnamed, "is in code with no names"},
          {100 * summary_.quality.cut_part(), "of the stacks are cut short"}}) {
      if (share >= 0.5) figures.push_back(fmt::format("{:.1f}% {}", share, what));
    }
    SummaryLines lines{summary_.by_self.empty() ? "Why there is no table"
                                                : "Problems with this profile"};
    if (!figures.empty()) append_wrapped(fmt::format("{}", fmt::join(figures, "; ")), lines);
    if (summary_.by_total.empty() && !summary_.by_self.empty() && !layout_.is_reshaped)
      append_wrapped("the samples have no callers; `pipex record` records them", lines);
    if (summary_.lacks_python_names && !layout_.is_reshaped)
      append_wrapped(
          "Python's functions have no names; they need Python 3.12 or later, and `-X perf`", lines);
    for (const std::string& warning : layout_.warnings) append_wrapped(warning, lines);
    if (lines.size() > most_lines) {
      lines.resize(most_lines - 1);
      lines.emplace_back("  … --stdio prints all warnings");
    }
    return lines.size() > 1 ? lines : SummaryLines();
  }

  void append_wrapped(std::string_view text, SummaryLines& lines) const {
    const std::string shown = formats::printable(text);
    lines.emplace_back(" ");
    for (const std::string_view word : formats::split(shown, " ")) {
      if (character_count(lines.back()) + 1 + character_count(word) > layout_.columns)
        lines.emplace_back("   ");
      lines.back().append(" ").append(word);
    }
  }

  SummaryLines next_steps() const {
    std::size_t width = 0;
    for (const auto& [command, purpose] : layout_.next_steps)
      width = std::max(width, command.size());
    SummaryLines lines{"Try next"};
    for (const auto& [command, purpose] : layout_.next_steps) {
      const std::string whole = fmt::format("  {:{}}  # {}", command, width, purpose);
      // A command that is cut cannot be pasted.
      const std::string line = character_count(whole) <= layout_.columns ? whole : "  " + command;
      if (character_count(line) <= layout_.columns) lines.push_back(line);
    }
    return lines.size() > 1 ? lines : SummaryLines();
  }

  static constexpr double kLeastShown = 0.05;

  const Summary& summary_;
  const SummaryLayout& layout_;
};

}  // namespace

std::string summary_text(const Summary& summary, const SummaryLayout& layout) {
  return SummaryWriter(summary, layout).text();
}

}  // namespace pipex::pipeline
