#include "pipeline/profile/frame_converter.h"

#include "pipeline/core/backwards.h"

namespace pipex::pipeline {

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

FrameId FrameConverter::data_of(const Frame& frame) {
  const FrameId leaf = leaf_of(frame);
  ProfileFrame data = profile_.frames[leaf];
  if (data.function != 0) return leaf;
  data.offset = frame.address;
  return profile_.frames.intern(data, frame.address);
}

StringId FrameConverter::text(const Name* name) {
  if (name->number >= texts_.size()) texts_.resize(name->number + 1);
  StringId& known = texts_[name->number];
  if (known == 0 && !name->empty()) known = profile_.texts.intern(name->text);
  return known;
}

u32 FrameConverter::module_of(const Module& module) {
  if (module.number >= modules_.size()) modules_.resize(module.number + 1);
  u32& known = modules_[module.number];
  if (known == 0)
    known = profile_.add_module({text(module.name), text(module.path), text(module.build_id)},
                                module.segments);
  return known;
}

FrameConverter::Converted FrameConverter::convert(const Frame& frame) {
  const Location& location = *frame.location;
  const u32 module = module_of(location.module());
  const bool is_told_by_address = details_.has(Detail::addresses) ||
                                  (location.name().empty() && (!details_.has(Detail::names_only) ||
                                                               location.module().may_get_names));
  const ProfileFrame outer{.offset = is_told_by_address ? location.offset : 0,
                           .function_start = static_cast<u32>(location.function->start),
                           .module = module,
                           .function = text(location.function->name),
                           .mode = frame.mode};
  const auto intern = [&](ProfileFrame made, const SourceFrame* source) {
    if (details_.has(Detail::lines)) {
      made.file = source != nullptr ? text(source->file) : 0;
      made.line = made.file != 0 ? source->line : location.function_offset;
      if (&location == &kTruncated) made.line = ProfileFrame::kNoOffset;
    }
    if (details_.has(Detail::origins)) {
      const OriginNames listed = made.is_inlined ? OriginNames() : location.function->origin;
      const OriginNames debug = source != nullptr ? source->origin : OriginNames();
      made.symbol = text(made.is_inlined ? debug.symbol : listed.symbol);
      made.defining_file =
          text(!debug.source_file->empty() ? debug.source_file : listed.source_file);
    }
    const FrameId id = profile_.frames.intern(made, frame.address);
    if (details_.has(Detail::symbol_extents))
      profile_.set_extent(id, {location.function_offset, location.function_size});
    return id;
  };
  const auto sources = location.sources();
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
    frame_lists_.push_back(intern(source.function->empty() ? outer : inlined, &source));
    if (details_.has(Detail::lines))
      profile_.set_start_line(frame_lists_.back(), source.start_line);
  }
  return {leaf, first, static_cast<u32>(sources.size())};
}

}  // namespace pipex::pipeline
