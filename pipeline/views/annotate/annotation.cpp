#include "pipeline/views/annotate/annotation.h"

#include <fmt/core.h>
#include <algorithm>

#include "formats/text/escape.h"
#include "formats/text/lines.h"
#include "formats/text/short_name.h"
#include "pipeline/core/percent.h"
#include "pipeline/profile/shrink_profile.h"
#include "pipeline/tables/heaviest.h"
#include "pipeline/views/annotate/excerpt.h"
#include "pipeline/views/annotate/function_code.h"

namespace pipex::pipeline {

namespace {
using formats::printable;

class FunctionPrinter {
 public:
  FunctionPrinter(const Profile& profile, const HotFunction& function,
                  const AnnotationOptions& options, SourceFiles& sources, Output& output)
      : profile_(profile),
        function_(function),
        options_(options),
        sources_(sources),
        output_(output),
        blocks_(hot_lines(profile, function.entries)) {
    std::stable_partition(blocks_.begin(), blocks_.end(),
                          [](const HotLines& block) { return !block.is_inlined; });
  }

  void print_heading(const std::string& event, const Weight& all, std::ptrdiff_t namesakes,
                     std::span<const HotFunction> other_parts) {
    constexpr std::size_t kMostParts = 3;
    const char* contents = !options_.shows_code ? "Source code" : "Source code & Disassembly";
    output_.write(fmt::format(" Percent |{}\t{} of {} for {} ({}, percent: local period)\n{}\n",
                              options_.shows_samples ? " Samples |" : "", contents,
                              printable(profile_.texts[profile_.modules[function_.module].name]),
                              printable(event), counted(function_.weight.samples, "sample"),
                              std::string(kRuleWidth, '-')));
    note(fmt::format("{}: {:.2f}% of all samples", function_.name,
                     percent_of(function_.weight.period, all.period)));
    if (namesakes > 1)
      note(fmt::format(
          "It is one of {} with this name: overloads, copies, or a function's hot and cold parts.",
          namesakes));
    for (const HotFunction& part : other_parts.first(std::min(other_parts.size(), kMostParts)))
      note(fmt::format("Another {:.2f}% is in code of this name in {}",
                       percent_of(part.weight.period, all.period), formats::short_name(part.name)));
    if (other_parts.size() > kMostParts)
      note(fmt::format("The rest is in {}",
                       counted(other_parts.size() - kMostParts, "more function")));
  }

  // Returns false if no line is known.
  bool print_source() {
    constexpr double kLeastInlinedPercent = 1;
    u64 with_lines = 0;
    for (const HotLines& block : blocks_) {
      const double percent = percent_of(block.all.total, function_.weight.period);
      if (!block.is_inlined) with_lines += block.all.total;
      if (block.is_inlined && percent < kLeastInlinedPercent) continue;
      note("");
      note(block.is_inlined ? fmt::format("{} (inlined, and counted above), in {}",
                                          formats::short_name(profile_.texts[block.function]),
                                          profile_.texts[block.file])
                            : std::string(profile_.texts[block.file]));
      u32 last = 0;
      for (const auto& line : excerpt_of(profile_, block, block.lines.size(), sources_)) {
        if (last != 0 && line.number > last + 1) note("  ...");
        const std::string text = fmt::format("{:5}  {}", line.number, line.text.value_or(""));
        line.weights.total > 0 ? row({0, line.weights.total}, text) : note(text);
        last = line.number;
      }
    }
    if (with_lines < function_.weight.period)
      row({0, function_.weight.period - with_lines},
          has_dropped_lines(profile_)
              ? "(no line is known, or it was dropped to fit --memory-limit)"
              : "(no line is known)");
    return !blocks_.empty();
  }

  void print_code(const FunctionCode& code) {
    constexpr std::size_t kStepsOnAScreen = 40;
    if (code.steps.size() > kStepsOnAScreen) print_hottest_steps(code);
    if (options_.shows_source) read_sources(code);
    note("");
    std::span<const SourcePlace> last;
    for (const FunctionCode::Step& step : code.steps) {
      if (options_.shows_source) print_places(step.places, last);
      last = step.places;
      row(step.weight, fmt::format("  {:x}:   {}", step.address, step.text));
    }
    if (code.unplaced.period > 0) row(code.unplaced, "(no address is known)");
  }

 private:
  static constexpr std::size_t kRuleWidth = 100;

  void write_line(const std::string& figures, std::string_view text) {
    output_.write(formats::trimmed_end(
        fmt::format("{:>{}} : {}", figures, options_.shows_samples ? 18 : 8, printable(text))));
    output_.write("\n");
  }
  void note(std::string_view text) { write_line("", text); }
  void row(const Weight& weight, std::string_view text) {
    write_line(fmt::format("{:.2f}{}", percent_of(weight.period, function_.weight.period),
                           options_.shows_samples ? fmt::format(" {:9}", weight.samples) : ""),
               text);
  }

  void print_hottest_steps(const FunctionCode& code) {
    constexpr std::size_t kHottestSteps = 3;
    std::vector<const FunctionCode::Step*> order;
    for (const FunctionCode::Step& step : code.steps) {
      if (step.weight.period > 0) order.push_back(&step);
    }
    keep_heaviest(order, kHottestSteps, [](const auto* step) { return step->weight.period; });
    for (const auto* step : order) {
      const bool has_line = !step->places.empty() && step->places[0].line != 0;
      note(fmt::format("  {:.1f}% at {:x}{}",
                       percent_of(step->weight.period, function_.weight.period), step->address,
                       has_line ? fmt::format(", {}:{}", base_name_of(step->places[0].file),
                                              step->places[0].line)
                                : ""));
    }
  }

  void read_sources(const FunctionCode& code) {
    std::map<std::string_view, std::set<u32>> wanted;
    for (const FunctionCode::Step& step : code.steps) {
      for (const SourcePlace& place : step.places) {
        if (place.line != 0) wanted[place.file].insert(place.line);
      }
    }
    for (const auto& [file, numbers] : wanted)
      texts_[file] = sources_.read(function_.module, std::string(file), numbers);
  }
  // Each level that differs from the instruction before, indented by how deep it is inlined.
  void print_places(std::span<const SourcePlace> places, std::span<const SourcePlace> last) {
    const auto is_same = [](const SourcePlace& one, const SourcePlace& other) {
      return one.line == other.line && one.file == other.file && one.function == other.function;
    };
    auto depth =
        static_cast<std::size_t>(std::ranges::mismatch(places, last, is_same).in1 - places.begin());
    if (depth == places.size() && depth < last.size() && depth > 0) --depth;
    for (; depth < places.size(); ++depth) {
      const SourcePlace& place = places[depth];
      if (place.line == 0 && place.function.empty()) continue;
      const SourceFiles::Lines& texts = texts_[place.file];
      const auto text = texts.find(place.line);
      note(fmt::format("{:{}}{}{}:{}  {}", "", depth,
                       place.function.empty() ? "" : place.function + " (inlined) ",
                       base_name_of(place.file), place.line,
                       text != texts.end() ? formats::trimmed(text->second) : ""));
    }
  }

  const Profile& profile_;
  const HotFunction& function_;
  const AnnotationOptions& options_;
  SourceFiles& sources_;
  Output& output_;
  std::vector<HotLines> blocks_;
  std::map<std::string_view, SourceFiles::Lines> texts_;
};
}  // namespace

void print_annotation(const Profile& profile, const EventChoice& events, ProfileBinaries& binaries,
                      const AnnotationOptions& options, const Services& services, Output& output) {
  Weight all;
  for (u32 event = 0; event < profile.totals.size(); ++event) {
    if (events.has(event)) all += profile.totals[event];
  }
  const std::vector<HotFunction> functions = hot_functions(profile, events, options.function);
  if (all.samples == 0) services.messages.warn("there are no samples to annotate");
  SourceFiles sources(options.paths, binaries, services.messages);
  const auto shown =
      std::span(functions).first(std::min<u64>(functions.size(), options.most_functions));
  for (const HotFunction& function : shown) {
    const std::string name = formats::short_name(function.name);
    FunctionPrinter printer(profile, function, options, sources, output);
    const auto namesakes = std::ranges::count_if(functions, [&function](const HotFunction& other) {
      return other.module == function.module && other.name == function.name;
    });
    // If no function was named, other parts (such as .cold) are listed separately if they are hot.
    const auto parts = options.function.empty() ? std::vector<HotFunction>()
                                                : other_parts_of(function, profile, events);
    if (options.shows_code) {
      const u64 room = services.budget.quota(quotas::kAnnotatedCode);
      services.budget.make_room(room);
      const FunctionCode code(profile, function, binaries, options.objdump, room);
      if (!code.problem.empty())
        services.messages.warn_of_many(
            "no code", fmt::format("{} is shown without instructions: {}", name, code.problem));
      printer.print_heading(events.name(), all, namesakes, parts);
      printer.print_code(code);
    } else {
      printer.print_heading(events.name(), all, namesakes, parts);
      if (!printer.print_source())
        services.messages.warn_of_many(
            "no lines",
            name +
                " has no source lines; for native code, build with -g or install its debug file");
    }
    output.write("\n");
  }
  if (shown.size() < functions.size() && !options.function.empty())
    services.messages.warn(fmt::format("only the hottest {} of {} are shown; see --top",
                                       shown.size(),
                                       counted(functions.size(), "matching function")));
}

}  // namespace pipex::pipeline
