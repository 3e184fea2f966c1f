#include "pipeline/profile/frame_converter.h"

#include "pipeline/core/backwards.h"

namespace pipex::pipeline {

bool FrameConverter::follow_locations() {
  const bool is_fresh = generation_ != locations_.generation();
  if (is_fresh) forget();
  generation_ = locations_.generation();
  while (converted_.size() < locations_.size()) converted_.push_back({});
  return is_fresh;
}

void FrameConverter::forget() {
  converted_ = {};
  frame_lists_ = std::vector<FrameId>();
  modules_ = std::vector<u32>();
  texts_ = std::vector<StringId>();
}

u64 FrameConverter::memory_use() const {
  return converted_.memory_use() + vector_bytes(frame_lists_) + vector_bytes(modules_) +
         vector_bytes(texts_);
}

// Each pass reads what the one before has fetched.
void FrameConverter::prefetch(std::span<const Frame> frames) const {
  for (const Frame& frame : frames) {
    if (frame.location == kUnmapped) {
      profile_.frames.prefetch(unmapped(frame));
    } else {
      formats::prefetch(&converted_[frame.location]);
    }
  }
  std::vector<const Frame*> unconverted;
  for (const Frame& frame : frames) {
    if (frame.location == kUnmapped || converted_[frame.location].leaf != 0) continue;
    locations_.prefetch(frame.location);
    unconverted.push_back(&frame);
  }
  for (const Frame* frame : unconverted) {
    const Location& location = locations_[frame->location];
    if (location.module < modules_.size() && location.function < texts_.size())
      profile_.frames.prefetch(
          outer_frame(*frame, modules_[location.module], texts_[location.function]));
  }
}

FrameId FrameConverter::data_of(const Frame& frame) {
  const FrameId leaf = leaf_of(frame);
  ProfileFrame data = profile_.frames[leaf];
  if (data.function != 0) return leaf;
  data.offset = frame.address;
  return profile_.frames.intern(data, frame.address);
}

StringId FrameConverter::text(StringId id) {
  if (id >= texts_.size()) texts_.resize(id + 1);
  if (texts_[id] == 0 && id != 0) texts_[id] = profile_.texts.intern(locations_.text(id));
  return texts_[id];
}

u32 FrameConverter::module_of(const Location& location) {
  if (location.module >= modules_.size()) modules_.resize(location.module + 1);
  if (modules_[location.module] == 0) {
    const Module& module = locations_.module_of(location);
    modules_[location.module] = profile_.add_module(
        {text(module.name), text(module.path), text(module.build_id)}, module.segments);
  }
  return modules_[location.module];
}

ProfileFrame FrameConverter::outer_frame(const Frame& frame, u32 module, StringId function) const {
  const Location& location = locations_[frame.location];
  const bool is_told_by_address =
      details_.has(Detail::addresses) ||
      (location.function == 0 &&
       (!details_.has(Detail::names_only) || locations_.module_of(location).may_get_names));
  return {.offset = is_told_by_address ? location.offset : 0,
          .function_start = static_cast<u32>(location.function_start),
          .module = module,
          .function = function,
          .mode = frame.mode};
}

FrameConverter::Converted FrameConverter::convert(const Frame& frame) {
  const Location& location = locations_[frame.location];
  const u32 module = module_of(location);
  const ProfileFrame outer = outer_frame(frame, module, text(location.function));
  const auto intern = [&](ProfileFrame made, const SourceFrame* source) {
    if (details_.has(Detail::lines)) {
      made.file = source != nullptr ? text(source->file) : 0;
      made.line = made.file != 0 ? source->line : location.function_offset;
    }
    if (details_.has(Detail::origins)) {
      const OriginTexts listed = made.is_inlined ? OriginTexts() : locations_.origin_of(location);
      const OriginTexts debug = source != nullptr ? source->origin : OriginTexts();
      made.symbol = text(made.is_inlined ? debug.symbol : listed.symbol);
      made.defining_file = text(debug.source_file != 0 ? debug.source_file : listed.source_file);
    }
    const FrameId id = profile_.frames.intern(made, frame.address);
    if (details_.has(Detail::symbol_extents))
      profile_.set_extent(id, {location.function_offset, location.function_size});
    return id;
  };
  const auto sources = locations_.sources_of(location);
  // The leaf is the outer function at the innermost line.
  std::optional<SourceFrame> of_leaf;
  if (!sources.empty())
    of_leaf = {.file = sources.front().file,
               .line = sources.front().line,
               .origin = sources.back().origin};
  const FrameId leaf = intern(outer, of_leaf ? &*of_leaf : nullptr);
  if (!details_.has(Detail::stacks)) return {leaf};

  const auto first = static_cast<u32>(frame_lists_.size());
  for (const SourceFrame& source : backwards(sources)) {
    const ProfileFrame inlined{.offset = details_.has(Detail::addresses) ? location.offset : 0,
                               .module = module,
                               .function = text(source.function),
                               .mode = frame.mode,
                               .is_inlined = true};
    frame_lists_.push_back(intern(source.function == 0 ? outer : inlined, &source));
    if (details_.has(Detail::lines))
      profile_.set_start_line(frame_lists_.back(), source.start_line);
  }
  return {leaf, first, static_cast<u32>(sources.size())};
}

}  // namespace pipex::pipeline
