#include "pipeline/views/report/peek.h"

#include <fmt/core.h>

#include "formats/text/escape.h"
#include "pipeline/core/percent.h"
#include "pipeline/profile/call_tree.h"
#include "pipeline/tables/call_pairs.h"

namespace pipex::pipeline {

void print_peek(const Profile& profile, const PeekOptions& options, const Services& services,
                Output& output) {
  services.budget.make_room(services.budget.quota(quotas::kReportRows));
  const CallPairs pairs(profile, options.pattern);
  const std::vector<CallPairs::Key> keys = pairs.sorted();
  if (options.hints) {
    for (FrameId id = 1; id < profile.frames.size(); ++id)
      options.hints->note(NameHints::Flag::peek, frame_name(profile, profile.frames[id]));
  }
  std::optional<u32> last_event;
  for (const CallPairs::Key& key : keys) {
    const Weight& all = profile.totals[key.event];
    const auto figures = [&](const Weight& weight) {
      return fmt::format("{:7.2f}%{}", percent_of(weight.period, all.period),
                         options.shows_samples ? fmt::format(" {:9}", weight.samples) : "");
    };
    const auto [self, total] = pairs.weights_of(key);
    if (percent_of(total.period, all.period) < options.least_percent) continue;
    if (!options.quiet && last_event != key.event)
      output.write(fmt::format("{}# {} of event '{}'; each share is of all of them\n",
                               last_event ? "\n" : "", counted(all.samples, "sample"),
                               formats::printable(profile.event(key.event).name)));
    last_event = key.event;
    if (key.kind == CallPairs::Kind::function) {
      output.write(fmt::format("\n{}  {}\n  {}  (self)\n", figures(total),
                               formats::printable(pairs.name(key.function)), figures(self)));
    } else {
      output.write(fmt::format("  {}  {} {}\n", figures(total),
                               key.kind == CallPairs::Kind::caller ? "from " : "calls",
                               formats::printable(pairs.name(key.other))));
    }
  }
}

}  // namespace pipex::pipeline
