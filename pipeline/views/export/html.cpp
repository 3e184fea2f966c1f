#include <fmt/core.h>
#include <algorithm>
#include <map>

#include "pipeline/io/in_order.h"
#include "pipeline/tables/heaviest.h"
#include "pipeline/views/export/html_timeline.h"

namespace pipex::pipeline {

namespace {
using ViewKind = Page::View::Kind;

struct Choice {
  ViewKind kind = ViewKind::all;
  std::string name = {};
  std::function<bool(const Label&)> has = {};
  u64 period = 0;
  u64 bytes = 0;  // Its room in the page.
};

class PageExport {
 public:
  explicit PageExport(const ExportInput& source)
      : source_(source), profile_(source.profile), label_weights_(profile_.labels.size()) {
    for (u32 id = 0; id < profile_.entries.size(); ++id) {
      if (!source.events.has(profile_, profile_.entries[id])) continue;
      label_weights_[profile_.entries[id].label] += profile_.entries.value(id);
      selected_ += profile_.entries.value(id);
    }
  }

  void write(Output& output) {
    // The page's text is held whole, and copied as it grows.
    source_.services.budget.make_room(profile_.memory_use() +
                                      2 * (Page::kViewBytes + Page::kTimelineBytes));
    const std::array groups{choices_of(ViewKind::command), choices_of(ViewKind::thread)};
    Page page(heading());
    // Each group of choices takes a fifth of the room, half of it in equal parts and half by
    // weight.
    constexpr u64 kGroupBytes = Page::kViewBytes / 5;
    std::vector<Choice> choices{{.bytes = Page::kViewBytes}};
    for (const std::vector<Choice>& group : groups) {
      if (!group.empty()) choices[0].bytes -= kGroupBytes;
      for (const Choice& choice : group)
        choices.emplace_back(choice).bytes =
            kGroupBytes / 2 / group.size() +
            static_cast<u64>(share_of(choice.period) * kGroupBytes / 2);
    }
    add_views_and_timeline(page, choices);
    if (source_.sources != nullptr) add_sources(page, choices);
    page.write(output);
  }

 private:
  double share_of(u64 period) const {
    return static_cast<double>(period) / static_cast<double>(std::max<u64>(selected_.period, 1));
  }

  std::vector<Choice> choices_of(ViewKind kind) {
    constexpr std::size_t kMostChoices = 40;
    const auto key_of = [kind](const Label& label) {
      return kind == ViewKind::command ? i64{label.comm} : i64{label.tid};
    };
    struct Sum {
      u64 period = 0;
      u32 heaviest_label = 0;
    };
    std::map<i64, Sum> sums;
    for (u32 id = 0; id < label_weights_.size(); ++id) {
      if (label_weights_[id].period == 0) continue;
      Sum& sum = sums.try_emplace(key_of(profile_.labels[id]), Sum{0, id}).first->second;
      sum.period += label_weights_[id].period;
      if (label_weights_[id].period > label_weights_[sum.heaviest_label].period)
        sum.heaviest_label = id;
    }
    if (sums.size() < 2) return {};
    std::vector<std::pair<i64, Sum>> order(sums.begin(), sums.end());
    keep_heaviest(order, kMostChoices, [](const auto& item) { return item.second.period; });
    std::vector<Choice> choices;
    std::set<i64> listed;
    u64 rest = selected_.period;
    for (const auto& [key, sum] : order) {
      const Label& label = profile_.labels[sum.heaviest_label];
      const std::string command(label.comm != 0 ? profile_.texts[label.comm] : "[unknown]");
      choices.push_back(
          {kind, kind == ViewKind::command ? command : fmt::format("{} {}", command, label.tid),
           [key_of, wanted = key](const Label& other) { return key_of(other) == wanted; },
           sum.period});
      listed.insert(key);
      rest -= sum.period;
    }
    if (sums.size() > kMostChoices)
      choices.push_back(
          {kind, counted(sums.size() - kMostChoices, "other"),
           [key_of, listed](const Label& other) { return !listed.contains(key_of(other)); }, rest});
    return choices;
  }

  Page::Heading heading() const {
    Page::Heading heading{.title = source_.presentation.title,
                          .event = source_.events.event(),
                          .starts_inverted = source_.presentation.is_reversed};
    heading.event.name = source_.events.name();
    for (u32 id = 0; id < profile_.labels.size(); ++id)
      heading.has_waits |= is_wait(profile_.labels[id].state);
    if (heading.title.empty())
      heading.title = "Profile" + (main_command().empty() ? "" : " of " + main_command());
    u64 period = 0;
    for (u32 event = 0; event < profile_.totals.size(); ++event)
      period += source_.events.has(event) ? profile_.totals[event].period : 0;
    if (period > selected_.period)
      heading.notes.push_back(fmt::format(
          "The selected samples are {:.2f}% of the profile; percentages are relative to them.",
          100 / share_of(period)));
    if (profile_.quality.lost_samples > 0)
      heading.notes.push_back(
          fmt::format("The recorder lost {}.", counted(profile_.quality.lost_samples, "sample")));
    if (heading.event.is_latency())
      heading.notes.emplace_back(
          "Each sample is divided by the number of threads that were running, so widths show "
          "elapsed time.");
    if (profile_.shrink_step > 0)
      heading.notes.emplace_back(
          "The smallest call paths are merged into [pruned] to stay within the memory limit.");
    if (!profile_.has_callers())
      heading.notes.emplace_back(
          "The samples have no callers; record with -g or --call-graph dwarf to see them.");
    if (selected_.period == 0) heading.notes = {"There are no samples."};
    return heading;
  }
  std::string main_command() const {
    const auto heaviest = std::ranges::max_element(label_weights_, {}, &Weight::period);
    if (heaviest == label_weights_.end()) return "";
    return std::string(
        profile_.texts[profile_.labels[static_cast<u32>(heaviest - label_weights_.begin())].comm]);
  }

  void add_views_and_timeline(Page& page, const std::vector<Choice>& choices) const {
    struct Made {
      CallTree tree;
      std::optional<FunctionTable> functions;
      std::optional<Page::RankedView> view;
    };
    // Building all views at once takes three times the memory of the first, so do that only if the
    // profile is small.
    const Services& services = source_.services;
    const bool is_roomy = services.workers.jobs() > 1 &&
                          profile_.memory_use() < services.budget.quota(quotas::kProfile) / 8;
    std::vector<std::optional<Made>> made(is_roomy ? choices.size() : 1);
    std::vector<CallTree::NodeId> entry_nodes;
    const auto views_with = [&choices](const Label& label) {
      std::vector<std::size_t> numbers;
      for (std::size_t view = 1; view < choices.size(); ++view) {
        if (choices[view].has(label)) numbers.push_back(view);
      }
      return numbers;
    };
    const auto make = [&](std::size_t part, std::size_t slot) {
      const Choice& choice = choices[part];
      auto& [tree, functions, view] = made[slot].emplace(Made());
      auto nodes = tree.add(profile_, source_.events, CallTree::kAfter, CallTree::Spelling::exact,
                            choice.has);
      if (part == 0) entry_nodes = std::move(nodes);
      view.emplace(page.rank(
          {choice.kind, choice.name, tree, functions.emplace(functions_of(tree, choice))}));
    };
    std::optional<PageTimeline> timeline;
    const auto take = [&](std::size_t part, std::size_t slot) {
      Page::Placement placement = page.add(*made[slot]->view, choices[part].bytes);
      made[slot].reset();
      if (part > 0 || source_.timeline.bins.empty() || selected_.period == 0) return;
      timeline.emplace(source_,
                       PageViews{std::move(placement), std::move(entry_nodes), views_with,
                                 label_weights_, selected_},
                       page);
      if (is_roomy) timeline->start();
    };
    run_in_order(services.workers, choices.size(), made.size(), make, take);
    if (timeline) timeline->finish();
  }

  FunctionTable functions_of(const CallTree& tree, const Choice& choice) const {
    FunctionTable functions(tree);
    for (u32 id = 0; id < profile_.dropped_callers.size(); ++id) {
      const Label& label = profile_.labels[profile_.dropped_callers[id].label];
      if (!source_.events.has(label.event) || (choice.has && !choice.has(label))) continue;
      auto& total =
          functions.of(frame_name(profile_, profile_.frames[profile_.dropped_callers[id].frame]))
              .total;
      total[CallTree::kAfter] += profile_.dropped_callers.value(id);
      total[CallTree::kWaiting] +=
          CallTree::waiting_part(label.state, profile_.dropped_callers.value(id).period);
    }
    return functions;
  }

  // Each view has its own lines. Where they do not all fit, the heaviest of each come first.
  void add_sources(Page& page, const std::vector<Choice>& choices) const {
    constexpr std::size_t kMostFunctionsOfEachKind = 60, kMostLines = 8;
    std::vector<std::pair<HotLines, std::size_t>> blocks;  // With their views.
    for (std::size_t view = 0; view < choices.size(); ++view) {
      std::vector<u32> entries;
      for (u32 id = 0; id < profile_.entries.size(); ++id) {
        const Label& label = profile_.labels[profile_.entries[id].label];
        if (source_.events.has(label.event) && (!choices[view].has || choices[view].has(label)))
          entries.push_back(id);
      }
      for (HotLines& block : hot_lines(
               profile_, entries, hottest_functions(profile_, entries, kMostFunctionsOfEachKind)))
        blocks.emplace_back(std::move(block), view);
    }
    if (blocks.empty() && selected_.period > 0)
      source_.services.messages.warn(
          "--source: no source lines are known; build with -g, or install the debug files");
    std::ranges::stable_sort(blocks, std::greater<>(), [](const auto& item) {
      return item.second == 0 ? ~u64{0} : item.first.all.self;
    });
    for (const auto& [block, view] : blocks) {
      const auto excerpt = excerpt_of(profile_, block, kMostLines, *source_.sources);
      std::string file(profile_.texts[block.file]);
      if (source_.sources->is_newer_than_binary(block.module, file))
        file += " (newer than its binary)";
      if (!page.add_source(view, profile_.texts[block.function], file, excerpt)) break;
    }
  }

  const ExportInput& source_;
  const Profile& profile_;
  std::vector<Weight> label_weights_;
  Weight selected_;
};
}  // namespace

void write_page(const ExportInput& source, Output& output) { PageExport(source).write(output); }

}  // namespace pipex::pipeline
