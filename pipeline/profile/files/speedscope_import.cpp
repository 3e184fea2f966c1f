#include "pipeline/profile/files/imports.h"

#include <fmt/core.h>

#include <cmath>

#include "formats/text/json_reader.h"
#include "pipeline/profile/files/named_frames.h"

namespace pipex::pipeline {
namespace {

// The keys of a file may come in any order, so a first pass reads all but the stacks.
class SpeedscopeFile {
 public:
  explicit SpeedscopeFile(StackImporter& importer)
      : importer_(importer), frames_(importer), charge_(importer.budget(), Owner::input) {}

  void read_tables(const formats::JsonItem& item) {
    using enum formats::JsonItem::Kind;
    if (item.is(start, "shared.frames[]")) frames_.add();
    if (frames_.size() > 0) {
      if (item.is(string, "shared.frames[].name")) frames_.set_name(item.text);
      if (item.is(string, "shared.frames[].file")) frames_.set_file(item.text);
      if (item.is(number, "shared.frames[].line")) frames_.set_line(item.number);
    }
    if (item.is(end, "shared.frames")) has_all_frames_ = true;
    if (item.is(start, "profiles[]")) threads_.push_back({.first_weight = weights_.size()});
    if (!threads_.empty()) {
      Thread& thread = threads_.back();
      if (item.is(string, "profiles[].name")) thread.name = texts_.intern(item.text);
      if (item.is(string, "profiles[].unit")) thread.unit = texts_.intern(item.text);
      if (item.is(number, "profiles[].weights[]")) {
        weights_.push_back(item.number);
        ++thread.weight_count;
      }
      if (item.is(number, "profiles[].weights[]") || item.is(number, "profiles[].events[].at"))
        has_fractions_ |= item.number != std::floor(item.number);
    }
    charge_.set(frames_.memory_use() + texts_.memory_use() + vector_bytes(weights_) +
                vector_bytes(threads_));
    importer_.check_tables(charge_.bytes());
  }

  bool has_all_frames() const { return has_all_frames_; }

  void read_stacks(const formats::JsonItem& item) {
    using enum formats::JsonItem::Kind;
    if (item.is(start, "profiles[]")) {
      thread_ = &threads_.at(started_threads_++);
      stack_.clear();
      samples_ = 0;
    }
    if (thread_ == nullptr) return;
    if (item.is(start, "profiles[].samples[]")) stack_.clear();
    if (item.path == "profiles[].samples[][]") push(item.index_below(frames_.size()), item.offset);
    if (item.is(end, "profiles[].samples[]")) {
      if (samples_ == thread_->weight_count)
        throw formats::DecodeError(item.offset, "a sample has no weight");
      add_stack(weights_[thread_->first_weight + samples_++], item.offset);
    }
    if (item.is(start, "profiles[].events[]")) event_ = {};
    if (item.is(string, "profiles[].events[].type")) event_.opens = item.text == "O";
    if (item.is(number, "profiles[].events[].at")) event_.at = item.number;
    if (item.path == "profiles[].events[].frame") event_.frame = item.index_below(frames_.size());
    if (item.is(end, "profiles[].events[]")) apply_event(item.offset);
  }

 private:
  // One of the file's profiles.
  struct Thread {
    StringId name = 0, unit = 0;
    std::size_t first_weight = 0, weight_count = 0;
  };
  struct Event {
    std::optional<u32> frame;
    std::optional<double> at;
    bool opens = false;
  };

  void push(u32 frame, u64 offset) {
    if (stack_.size() == formats::limits::kFrames)
      throw formats::DecodeError(offset, "a stack is over the limit of 65536 frames");
    stack_.push_back(frame);
  }

  void apply_event(u64 offset) {
    if (!event_.frame || !event_.at)
      throw formats::DecodeError(offset, "an event lacks its frame or its time");
    if (!stack_.empty()) add_stack(*event_.at - last_time_, offset);
    last_time_ = *event_.at;
    if (event_.opens) return push(*event_.frame, offset);
    if (stack_.empty() || stack_.back() != *event_.frame)
      throw formats::DecodeError(offset, "an event closes a frame that is not the innermost");
    stack_.pop_back();
  }

  // Returns the event, and what a weight of one is in its periods.
  std::pair<u32, double> event_of(std::string_view unit) {
    constexpr std::array<std::pair<std::string_view, double>, 4> kTimes{
        {{"nanoseconds", 1}, {"microseconds", 1e3}, {"milliseconds", 1e6}, {"seconds", 1e9}}};
    const auto* time = std::ranges::find(kTimes, unit, &std::pair<std::string_view, double>::first);
    const bool is_time = time != kTimes.end();
    if (!is_time && unit != "bytes" && unit != "none")
      throw formats::UnusableFile(
          fmt::format("a profile has the unit '{}', which speedscope does not define", unit));
    const std::string_view name = is_time           ? "time"
                                  : unit == "bytes" ? unit
                                                    : ProfileEvent::kUnnamed;
    std::vector<ProfileEvent>& events = importer_.profile().events;
    const auto event =
        static_cast<u32>(std::ranges::find(events, name, &ProfileEvent::name) - events.begin());
    const u8 decimals = !is_time && has_fractions_ ? 6 : 0;
    // A weight may stand for any number of samples.
    if (event == events.size())
      events.push_back({.name = std::string(name),
                        .counts_nanoseconds = is_time,
                        .leader = event,
                        .unit = unit == "bytes" ? "bytes" : "",
                        .has_counts = false,
                        .decimals = decimals});
    return {event, is_time ? time->second : std::pow(10.0, decimals)};
  }

  void add_stack(double weight, u64 offset) {
    const auto [event, scale] = event_of(texts_[thread_->unit]);
    if (weight < 0 || weight * scale >= 1e18)
      throw formats::DecodeError(offset,
                                 "a weight is negative or too large, or time runs backwards");
    const auto period = static_cast<u64>(std::llround(weight * scale));
    const auto number = static_cast<i32>(started_threads_);
    if (period > 0)
      frames_.add_stack(stack_, texts_[thread_->name],
                        {.event = event, .pid = number, .tid = number}, {1, period});
  }

  StackImporter& importer_;
  NamedFrames frames_;
  StringPool texts_;
  std::vector<Thread> threads_;
  std::vector<double> weights_;
  bool has_all_frames_ = false, has_fractions_ = false;
  Charge charge_;

  const Thread* thread_ = nullptr;
  std::size_t started_threads_ = 0, samples_ = 0;
  std::vector<u32> stack_;
  Event event_;
  double last_time_ = 0;
};

}  // namespace

FileImport::Result read_speedscope(formats::RandomAccess& file, StackImporter& importer,
                                   FileImport::Ending /*ending*/) {
  SpeedscopeFile reader(importer);
  FileImport::Result result;
  for (const auto pass : {&SpeedscopeFile::read_tables, &SpeedscopeFile::read_stacks}) {
    try {
      formats::read_json(file, std::bind_front(pass, &reader));
    } catch (const formats::DecodeError& damage) {
      if (!reader.has_all_frames()) throw;
      if (!result.damage) result.damage = damage;
    }
    if (!reader.has_all_frames())
      throw formats::UnusableFile("it is JSON, but lacks the frames of a speedscope file");
  }
  return result;
}

}  // namespace pipex::pipeline
