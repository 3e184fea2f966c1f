#include "pipeline/profile/raw_namer.h"

#include "pipeline/profile/place_filter.h"

namespace pipex::pipeline {

RawNamer::RawNamer(const Parts& parts, RawCounts& counts, const Selection& selection,
                   std::size_t most_frames)
    : locations_(parts.locations),
      workers_(parts.workers),
      counts_(counts),
      selection_(selection),
      most_frames_(most_frames),
      batch_(parts.locations, parts.reader, parts.budget) {}

RawNamer::Place RawNamer::place_of(const RawCounts::Source& source, const Frame& frame) {
  const u64 address = frame.address - (frame.is_return ? 1 : 0);
  if (frame.mode == CpuMode::user) {
    const Map* map = source.user_maps.may_hold(address) ? source.user_maps.find(address) : nullptr;
    return map != nullptr ? Place{map->dso.get(), nullptr, map->offset_of(address)} : Place();
  }
  if (frame.mode != CpuMode::kernel) return {};
  const Map* map = source.kernel_modules.find(address);
  if (map == nullptr) map = source.kernel_image.find(address);
  const Map* image = source.kernel_image.at_or_after(0);
  if (map == nullptr && image != nullptr && image->is_near_past_end(address)) map = image;
  return map != nullptr
             ? Place{map->dso.get(), image != nullptr ? image->dso.get() : nullptr, address}
             : Place();
}

// Calls visit(frame, place among the words) for the frames that the stack keeps.
template <class Visit>
void RawNamer::for_each_frame(u32 callers, Visit visit) const {
  const RawCounts::CallersKey& key = counts_.callers[callers];
  const bool is_whole_chain = key.is_whole_chain != 0;
  std::size_t depth = is_whole_chain ? 0 : 1;
  u32 place = counts_.callers.value(callers).first_word;
  formats::for_each_frame(
      counts_.words_of(callers), is_whole_chain ? CpuMode::user : counts_.sources[key.source].mode,
      [&](u64 address, CpuMode mode, bool is_return) {
        if (depth++ < most_frames_) visit(Frame{address, kUnmapped, mode, is_return}, place++);
      },
      !is_whole_chain);
}

void RawNamer::ask(const RawCounts::Source& source, const Frame& frame, LocationId& result) {
  if (const Place place = place_of(source, frame); place.dso != nullptr)
    batch_.add(*place.dso, place.offset, place.kernel, result);
}

void RawNamer::ask_for_callers(u32 callers) {
  const u32 source = counts_.callers[callers].source;
  for_each_frame(callers, [&](const Frame& frame, u32 place) {
    const CallerKey key{frame.address, u64{source} << 32 | static_cast<u8>(frame.mode) << 1 |
                                           (frame.is_return ? 1 : 0)};
    if (const u32* first_place = asked_callers_.find(key))
      return repeats_.push_back({place, *first_place});
    asked_callers_.put(key, place);
    ask(counts_.sources[source], frame, word_locations_[place]);
  });
}

void RawNamer::resolve() {
  const auto first_key = static_cast<u32>(key_locations_.size());
  if (!are_locations_good_ || first_key == counts_.keys.size()) return;
  if (first_key == 0 && locations_.is_over_budget()) locations_.clear();
  key_locations_.resize(counts_.keys.size(), kUnmapped);
  word_locations_.resize(counts_.words.size(), kUnmapped);
  for (u32 id = first_key; id < counts_.keys.size(); ++id) {
    const RawCounts::Key& key = counts_.keys[id];
    const auto& source = counts_.sources[counts_.callers[static_cast<u32>(key.callers)].source];
    ask(source, {key.address, kUnmapped, source.mode}, key_locations_[id]);
  }
  for (; resolved_callers_ < counts_.callers.size(); ++resolved_callers_)
    ask_for_callers(resolved_callers_);
  are_locations_good_ = batch_.finish();
  for (const Repeat& repeat : repeats_)
    word_locations_[repeat.place] = word_locations_[repeat.first_place];
  repeats_.clear();
}

void RawNamer::add_frame(const RawCounts::Source& source, Frame frame, LocationId resolved) {
  frame.location = resolved;
  if (!are_locations_good_) [[unlikely]] {
    const Place place = place_of(source, frame);
    frame.location = place.dso != nullptr
                         ? locations_.in_dso(*place.dso, place.offset, place.kernel)
                         : kUnmapped;
  }
  frames_.push_back(frame);
}

// Lists the key's leaf, its stack's top if that is another frame, and its callers if they are
// needed. Returns false if the selection leaves the key out.
bool RawNamer::stage(u32 key, CountedAdder& adder) {
  const auto callers = static_cast<u32>(counts_.keys[key].callers);
  const auto& source = counts_.sources[counts_.callers[callers].source];
  const auto first = static_cast<u32>(frames_.size());
  add_frame(source, {counts_.keys[key].address, kUnmapped, source.mode}, key_locations_[key]);
  const auto add_stack = [&] {
    if (frames_.size() > first + 1) return;
    for_each_frame(callers, [&](const Frame& frame, u32 place) {
      add_frame(source, frame, word_locations_[place]);
    });
  };

  if (selection_.needs_locations()) {
    if (selection_.looks_at_callers) add_stack();
    if (!is_in_selected_place(selection_, locations_, std::span(frames_).subspan(first))) {
      frames_.resize(first);
      return false;
    }
  }
  const bool is_whole_chain = counts_.callers[callers].is_whole_chain != 0;
  const bool needs_callers = adder.claim(counts_.callers.value(callers).stack);
  if (needs_callers || is_whole_chain) add_stack();
  const u32 first_caller =
      std::min<u32>(first + (is_whole_chain ? 2 : 1), static_cast<u32>(frames_.size()));
  if (!needs_callers) frames_.resize(first_caller);
  staged_.push_back({key, first, first_caller, static_cast<u32>(frames_.size())});
  return true;
}

void RawNamer::add_staged(CountedAdder& adder, SampleCounts& tally) {
  counted_.clear();
  for (const Staged& staged : staged_) {
    const auto callers = static_cast<u32>(counts_.keys[staged.key].callers);
    auto& source = counts_.sources[counts_.callers[callers].source];
    counted_.push_back({.owner = &source.owner,
                        .label = &source.label,
                        .callers = &counts_.callers.value(callers).stack,
                        .caller_frames = std::span(frames_).subspan(
                            staged.first_caller, staged.end - staged.first_caller),
                        .leaf = &frames_[staged.first_frame],
                        .top = &frames_[staged.first_caller - 1],
                        .weight = counts_.keys.value(staged.key)});
    tally.selected += counted_.back().weight.samples;
    if (!counts_.time_spans.empty()) adder.cover(counts_.time_spans[staged.key]);
  }
  adder.add(counted_, frames_);
  for (const auto& counted : counted_) {
    if (tally.counts_unnamed && locations_[counted.leaf->location].function == 0)
      tally.unnamed += counted.weight.samples;
  }
  frames_.clear();
  staged_.clear();
}

void RawNamer::add_moments(CountedAdder& adder) const {
  for (const RawCounts::Moment& moment : counts_.moments) {
    // The adder has numbered only the keys that it was given.
    const auto left_out = std::ranges::lower_bound(left_out_keys_, moment.key);
    if (left_out == left_out_keys_.end() || *left_out != moment.key)
      adder.add_moment(moment.time,
                       moment.key - static_cast<u32>(left_out - left_out_keys_.begin()));
  }
}

void RawNamer::move_to(ProfileBuilder& builder, SampleCounts& tally) {
  resolve();
  CountedAdder adder(builder, workers_);
  key_locations_.resize(counts_.keys.size());

  word_locations_.resize(counts_.words.size());
  u64 staged_bytes = 0;
  for (u32 key = 0; key < counts_.keys.size(); ++key) {
    if (staged_.empty() && !are_locations_good_ && locations_.is_over_budget()) locations_.clear();
    const std::size_t first_frame = frames_.size();
    if (!stage(key, adder)) {
      const auto& source =
          counts_.sources[counts_.callers[static_cast<u32>(counts_.keys[key].callers)].source];
      builder.add_left_out(source.owner.attr, counts_.keys.value(key));
      left_out_keys_.push_back(key);
    }
    staged_bytes += locations_.cost_of(std::span(frames_).subspan(first_frame));
    if (staged_.size() < ProfileBuilder::kMostAtOnce &&
        staged_bytes < ProfileBuilder::kMostBytesAtOnce)
      continue;
    add_staged(adder, tally);
    staged_bytes = 0;
  }
  add_staged(adder, tally);
  adder.finish();
  if (counts_.time_spans.empty()) adder.cover(counts_.times);
  add_moments(adder);

  counts_.clear();
  key_locations_.clear();
  word_locations_.clear();
  left_out_keys_.clear();
  resolved_callers_ = 0;
  asked_callers_.clear();
  are_locations_good_ = true;
}

}  // namespace pipex::pipeline
