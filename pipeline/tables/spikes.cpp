#include "pipeline/tables/spikes.h"

#include <fmt/core.h>
#include <cmath>
#include <map>

#include "pipeline/profile/call_tree.h"
#include "pipeline/tables/bursts.h"

namespace pipex::pipeline {
namespace {

class SpikeFinder {
 public:
  SpikeFinder(const Profile& profile, const TimeBins& bins, const EventChoice& events)
      : profile_(profile), functions_(profile), finder_(profile, functions_) {
    gather_parts(bins, events);
    if (parts_.empty()) return;
    const std::map<i32, std::vector<Part>> threads = parts_of_threads();
    thread_count_ = threads.size();
    if (!events.counts_nanoseconds()) busy_ = busiest_bin_of(threads);
    std::vector<Candidate> of_all;
    std::vector<Candidate> of_threads;
    add_bursts(parts_, {}, of_all);
    for (const auto& [tid, parts] : threads) {
      // One that lives only briefly has nothing to be compared with.
      if (threads.size() > 1 && 2 * (parts.back().bin - parts.front().bin) >= bin_count())
        add_bursts(parts, tid, of_threads);
    }
    keep_rare_ones(of_all);
    keep_rare_ones(of_threads);
  }

  u64 width() const { return width_; }

  // The largest first.
  std::optional<Spike> next() {
    if (candidates_.empty()) return std::nullopt;
    const Candidate top = *std::ranges::max_element(
        candidates_, {}, [](const Candidate& candidate) { return candidate.excess(); });
    const std::vector<Part> own = parts_in(top);
    std::map<u32, double> shared;
    finder_.for_each_total(own,
                           [&shared](u32 function, double weight) { shared[function] = weight; });
    // Its callers and callees have the same burst.
    const auto same =
        std::stable_partition(candidates_.begin(), candidates_.end(), [&](const Candidate& other) {
          const double common_bins =
              std::min<double>(other.end, top.end) - std::max(other.first, top.first);
          const bool is_top = other.function == top.function && other.first == top.first;
          return !is_top && (common_bins <= 0 ||
                             shared[other.function] < std::min(other.excess(), top.excess()) / 2);
        });
    const Spike spike =
        spike_of(best_name_among({same, candidates_.end()}, top, heaviest_entry_of(own)));
    candidates_.erase(same, candidates_.end());
    return spike;
  }

 private:
  using Part = BurstFinder::Part;
  struct Candidate : Burst {
    std::optional<i32> tid;  // If it was found among the samples of one thread.
    double elsewhere = 0;    // The function's weight in as many bins outside its bursts.
  };

  u32 bin_count() const { return parts_.back().bin + 1; }
  double bins_in(u64 milliseconds) const {
    return static_cast<double>(milliseconds * kMillisecond) / static_cast<double>(width_);
  }
  const Label& label_of(u32 entry) const { return profile_.labels[profile_.entries[entry].label]; }

  // Converts weights to sample counts, for the significance test. Off-CPU time is converted as if
  // it had been sampled too.
  void gather_parts(const TimeBins& bins, const EventChoice& events) {
    constexpr u64 kMostBins = u64{1} << 31;
    const auto [start, end] = bins.span();
    width_ = bins.affordable_width(std::max(10 * kMillisecond, (end - start) / kMostBins));
    first_bin_ = start / width_;
    Weight whole;
    bool has_waits = false;
    std::vector<bool> is_chosen(profile_.entries.size());
    for (u32 id = 0; id < profile_.entries.size(); ++id) {
      is_chosen[id] = events.has(profile_, profile_.entries[id]);
      if (is_chosen[id] && !is_wait(label_of(id).state)) whole += profile_.entries.value(id);
      has_waits = has_waits || label_of(id).state != ThreadState::unknown;
    }
    sample_period_ = std::max(
        static_cast<double>(whole.period) / static_cast<double>(std::max<u64>(whole.samples, 1)),
        static_cast<double>(has_waits ? kMillisecond : 1));
    busy_ = static_cast<double>(width_) / sample_period_;
    parts_.reserve(bins.size());
    bins.for_each(width_, [&](u64 bin, u32 entry, u64 period) {
      if (is_chosen[entry] && period > 0)
        parts_.push_back({static_cast<u32>(bin - first_bin_), entry,
                          static_cast<float>(static_cast<double>(period) / sample_period_)});
    });
    if (!std::ranges::is_sorted(parts_, {}, &Part::bin))
      std::ranges::stable_sort(parts_, {}, &Part::bin);
  }

  std::map<i32, std::vector<Part>> parts_of_threads() const {
    std::map<i32, std::vector<Part>> threads;
    std::vector<std::vector<Part>*> of_labels(profile_.labels.size());
    for (const Part& part : parts_) {
      std::vector<Part>*& parts = of_labels[profile_.entries[part.entry].label];
      if (parts == nullptr) parts = &threads[label_of(part.entry).tid];
      parts->push_back(part);
    }
    return threads;
  }

  static double busiest_bin_of(const std::map<i32, std::vector<Part>>& threads) {
    double most = 0;
    for (const auto& [tid, parts] : threads) {
      double sum = 0;
      for (std::size_t at = 0; at < parts.size(); ++at) {
        sum = parts[at].weight + (at > 0 && parts[at - 1].bin == parts[at].bin ? sum : 0);
        most = std::max(most, sum);
      }
    }
    return most;
  }

  void add_bursts(std::span<const Part> parts, std::optional<i32> tid, std::vector<Candidate>& to) {
    const std::vector<Burst> bursts = finder_.bursts_in(parts, busy_, busy_ * bins_in(5));
    std::map<u32, Burst> sums;
    for (const Burst& burst : bursts) {
      sums[burst.function].weight += burst.weight;
      sums[burst.function].end += burst.end - burst.first;
    }
    const double bins = parts.back().bin - parts.front().bin + 1;
    for (const Burst& burst : bursts) {
      const Burst& sum = sums[burst.function];
      const double length = burst.end - burst.first;
      const double rest = std::max(0.0, burst.usual / length * bins - sum.weight);
      to.push_back({burst, tid, rest * length / std::max(1.0, bins - sum.end)});
    }
  }

  bool stands_out(const Burst& burst) const {
    constexpr double kLeastRatio = 3, kLeastLogLikelihood = 20;
    const double length = burst.end - burst.first;
    // A program's start and end are unlike the rest of it in every run.
    const double edge = std::max(1.0, std::min(bins_in(100), bin_count() / 20.0));
    return length >= bins_in(20) && 4 * length <= bin_count() && burst.first >= edge &&
           burst.end + edge <= bin_count() && burst.excess() >= busy_ * bins_in(15) &&
           burst.weight >= kLeastRatio * burst.usual &&
           burst.weight * std::log(burst.weight / burst.usual) - burst.excess() >=
               kLeastLogLikelihood;
  }

  // If a function always comes in bursts, only one that is far larger than the others is a spike.
  void keep_rare_ones(std::vector<Candidate>& found) {
    std::ranges::sort(found, {}, [](const Candidate& candidate) {
      return std::tuple(candidate.function, candidate.excess(), candidate.first, candidate.tid);
    });
    for (auto first = found.begin(), end = first; first != found.end(); first = end) {
      u64 covered = 0;
      for (; end != found.end() && end->function == first->function; ++end)
        covered += end->end - end->first;
      const auto count = end - first;
      const bool is_usual =
          static_cast<double>(count) * bins_in(250) > bin_count() + bins_in(250) ||
          4 * covered > bin_count();
      const double least = is_usual ? 4 * first[(count - 1) * 9 / 10].excess() : 0;
      std::copy_if(first, end, std::back_inserter(candidates_), [&](const Candidate& candidate) {
        return candidate.excess() >= least && stands_out(candidate);
      });
    }
  }

  std::vector<Part> parts_in(const Candidate& burst) const {
    std::vector<Part> own;
    for (auto part = std::ranges::lower_bound(parts_, burst.first, {}, &Part::bin);
         part != parts_.end() && part->bin < burst.end; ++part) {
      if ((!burst.tid || label_of(part->entry).tid == *burst.tid) &&
          finder_.has_function(part->entry, burst.function))
        own.push_back(*part);
    }
    return own;
  }

  template <class Key>
  static auto heaviest_by(std::span<const Part> parts, Key key) {
    std::map<decltype(key(0)), double> sums;
    for (const Part& part : parts) sums[key(part.entry)] += part.weight;
    return *std::ranges::max_element(sums, {}, [](const auto& sum) { return sum.second; });
  }
  static u32 heaviest_entry_of(std::span<const Part> parts) {
    return heaviest_by(parts, [](u32 entry) { return entry; }).first;
  }

  // Of the functions that have nearly all of the burst, the innermost of the program's own, or else
  // the outermost. A helper that is also busy elsewhere says less than a caller that is not.
  Candidate best_name_among(std::span<const Candidate> same, const Candidate& top,
                            u32 entry) const {
    constexpr double kNearlyAll = 0.8;
    std::optional<Candidate> best;
    for (const u32 function : finder_.functions_of(entry)) {
      const Candidate* largest = nullptr;
      for (const Candidate& other : same) {
        if (other.function == function &&
            (largest == nullptr || other.excess() > largest->excess()))
          largest = &other;
      }
      if (largest != nullptr && largest->excess() >= kNearlyAll * top.excess() &&
          (!best || (functions_.is_own(function) &&
                     (!functions_.is_own(best->function) ||
                      largest->elsewhere <= best->elsewhere + largest->weight / 10))))
        best = *largest;
    }
    return best.value_or(top);
  }

  Spike spike_of(const Candidate& burst) const {
    const std::vector<Part> own = parts_in(burst);
    Spike spike{.name = std::string(functions_.name(burst.function)),
                .whole_name = "",
                .module = std::string(functions_.module(burst.function)),
                .start_ns = (first_bin_ + burst.first) * width_,
                .duration_ns = (burst.end - burst.first) * width_,
                .period = static_cast<u64>(std::round(burst.weight * sample_period_)),
                .usual_period = static_cast<u64>(std::round(burst.elsewhere * sample_period_))};
    const u32 entry = heaviest_entry_of(own);
    for (const FrameId frame : profile_.frames_of(profile_.entries[entry].stack)) {
      if (functions_.of(frame) == burst.function) {
        spike.whole_name = frame_name(profile_, profile_.frames[frame]);
        spike.path.clear();
      }
      spike.path.emplace_back(functions_.name(functions_.of(frame)));
    }
    std::ranges::reverse(spike.path);
    const auto [tid, weight] = heaviest_by(own, [this](u32 id) { return label_of(id).tid; });
    if (thread_count_ > 1 && weight >= 0.9 * burst.excess() && label_of(entry).tid == tid) {
      spike.tid = tid;
      spike.comm = profile_.texts[label_of(entry).comm];
    }
    return spike;
  }

  const Profile& profile_;
  ShortFunctions functions_;
  BurstFinder finder_;
  u64 width_ = 0, first_bin_ = 0;
  double sample_period_ = 1, busy_ = 1;  // The second is the weight of a busy thread in one bin.
  std::size_t thread_count_ = 0;
  std::vector<Part> parts_;
  std::vector<Candidate> candidates_;
};

}  // namespace

std::string Spike::time_range() const {
  return fmt::format("+{},+{}", static_cast<double>(start_ns) / 1e9,
                     static_cast<double>(start_ns + duration_ns) / 1e9);
}

Spikes::Spikes(const Profile& profile, const TimeBins& bins, const EventChoice& events) {
  if (bins.empty()) return;
  SpikeFinder finder(profile, bins, events);
  bin_ns = finder.width();
  while (auto spike = finder.next()) {
    is_cut = list.size() == kMost;
    if (is_cut) break;
    list.push_back(std::move(*spike));
  }
  std::ranges::stable_sort(list, {}, &Spike::start_ns);
}

}  // namespace pipex::pipeline
