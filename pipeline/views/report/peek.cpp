#include "pipeline/views/report/peek.h"

#include <fmt/core.h>
#include <algorithm>
#include <numeric>

#include "formats/text/escape.h"
#include "pipeline/profile/call_tree.h"

namespace pipex::pipeline {

namespace {
class Peek {
 public:
  Peek(const Profile& profile, const PeekOptions& options, Output& output)
      : profile_(profile), options_(options), output_(output), functions_(profile.frames.size()) {
    for (FrameId id = 1; id < functions_.size(); ++id)
      functions_[id] = names_.intern(frame_name(profile, profile.frames[id]));
    for (StringId name = 0; name < names_.size(); ++name)
      is_wanted_.push_back(name != 0 && options.pattern.is_found_in(names_[name]));
  }

  // Returns whether any function matches.
  bool print() {
    for (u32 id = 0; id < profile_.entries.size(); ++id) add_entry(id);
    for (u32 id = 0; id < profile_.dropped_callers.size(); ++id) {
      const auto [label, frame] = profile_.dropped_callers[id];
      add({profile_.labels[label].event, functions_[frame], Part::total, 0},
          profile_.dropped_callers.value(id), 0);
    }
    std::optional<Key> last;
    for (const u32 id : sorted()) {
      const Key& key = sums_[id];
      const Weight& weight = sums_.value(id).weight;
      if (key.part == Part::self || percent_of(key, weight) < options_.least_percent) continue;
      if (!options_.quiet && (!last || last->event != key.event)) print_heading(key.event);
      if (key.part == Part::total) {
        output_.write(
            fmt::format("\n{}  {}\n  {}  (self)\n", figures(key, weight), name(key.function),
                        figures(key, weight_of({key.event, key.function, Part::self, 0}))));
      } else {
        output_.write(fmt::format("  {}  {} {}\n", figures(key, weight),
                                  key.part == Part::caller ? "from " : "calls", name(key.other)));
      }
      last = key;
    }
    return sums_.size() > 0;
  }

 private:
  enum class Part : u32 {
    total,
    self,
    caller,
    callee
  };  // NOLINT(*-enum-size): keys have no padding.
  struct Key {
    u32 event;
    StringId function;
    Part part;
    StringId other;
  };
  struct Sum {
    Weight weight;
    u32 last_entry = 0;  // Plus one. In a recursive stack, each pair counts once.
  };

  void add(const Key& key, const Weight& weight, u32 entry) {
    if (!is_wanted_[key.function]) return;
    Sum& sum = sums_.value(sums_.intern(key));
    if (entry != 0 && sum.last_entry == entry) return;
    sum.last_entry = entry;
    sum.weight += weight;
  }
  void add_entry(u32 id) {
    const ProfileEntry& entry = profile_.entries[id];
    const auto add_part = [&](StringId function, Part part, StringId other = 0) {
      add({profile_.labels[entry.label].event, function, part, other}, profile_.entries.value(id),
          id + 1);
    };
    StringId callee =
        functions_[entry.stack != 0 ? profile_.stacks[entry.stack].frame : entry.leaf];
    add_part(callee, Part::self);
    add_part(callee, Part::total);
    for (StackId at = profile_.stacks[entry.stack].caller; at != 0;
         at = profile_.stacks[at].caller) {
      const StringId caller = functions_[profile_.stacks[at].frame];
      add_part(caller, Part::total);
      add_part(caller, Part::callee, callee);
      add_part(callee, Part::caller, caller);
      callee = caller;
    }
  }

  Weight weight_of(const Key& key) const {
    const auto id = sums_.find(key);
    return id ? sums_.value(*id).weight : Weight();
  }
  std::vector<u32> sorted() const {
    std::vector<u32> order(sums_.size());
    std::iota(order.begin(), order.end(), 0);
    const std::vector<u32> ranks = names_.ranks();
    std::ranges::sort(order, {}, [&](u32 id) {
      const Key& key = sums_[id];
      return std::tuple(key.event, ~weight_of({key.event, key.function, Part::total, 0}).period,
                        ranks[key.function], key.part, ~sums_.value(id).weight.period,
                        ranks[key.other]);
    });
    return order;
  }

  double percent_of(const Key& key, const Weight& weight) const {
    return 100 * static_cast<double>(weight.period) /
           static_cast<double>(std::max<u64>(profile_.totals[key.event].period, 1));
  }
  std::string figures(const Key& key, const Weight& weight) const {
    return fmt::format("{:7.2f}%{}", percent_of(key, weight),
                       options_.shows_samples ? fmt::format(" {:9}", weight.samples) : "");
  }
  std::string name(StringId function) const { return formats::printable(names_[function]); }
  void print_heading(u32 event) {
    output_.write(fmt::format("{}# {} of event '{}'; each share is of all of them\n",
                              has_heading_ ? "\n" : "",
                              counted(profile_.totals[event].samples, "sample"),
                              formats::printable(profile_.event(event).name)));
    has_heading_ = true;
  }

  const Profile& profile_;
  const PeekOptions& options_;
  Output& output_;
  StringPool names_;
  std::vector<StringId> functions_;  // By frame.
  std::vector<bool> is_wanted_;
  InternTable<Key, Sum> sums_;
  bool has_heading_ = false;
};
}  // namespace

void print_peek(const Profile& profile, const PeekOptions& options, const Services& services,
                Output& output) {
  services.budget.make_room(services.budget.quota(quotas::kReportRows));
  if (!Peek(profile, options, output).print() && profile.entries.size() > 0)
    services.messages.warn("--peek matches no function");
}

}  // namespace pipex::pipeline
