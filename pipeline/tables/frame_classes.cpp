#include "pipeline/tables/frame_classes.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include "pipeline/io/files.h"

namespace pipex::pipeline {

FrameClasses::FrameClasses(const Profile& profile, FrameParts parts)
    : profile_(profile), parts_(with_implied(parts)), classes_(profile.frames.size()) {
  for (FrameId id = 0; parts.has_any({FramePart::line, FramePart::file}) && id < classes_.size();
       ++id) {
    const std::string_view path = profile.texts[profile.frames[id].file];
    sources_.push_back(
        parts.has(FramePart::line)
            ? source_texts_.intern(source_line_text(profile, profile.frames[id], parts))
            : source_texts_.intern(parts.has(FramePart::directory) ? path : base_name_of(path)));
  }
  const auto hash = [this](FrameId id) { return hash_of_key(key_of(id)); };
  const auto are_alike = [this](FrameId left, FrameId right) {
    return key_of(left) == key_of(right);
  };
  boost::unordered_flat_set<FrameId, decltype(hash), decltype(are_alike)> firsts(classes_.size(),
                                                                                 hash, are_alike);
  for (FrameId id = 1; id < classes_.size(); ++id) classes_[id] = *firsts.insert(id).first;
}

FrameClasses::Key FrameClasses::key_of(FrameId id) const {
  const ProfileFrame& frame = profile_.frames[id];
  Key key{.source = sources_.empty() ? 0 : sources_[id]};
  if (parts_.has(FramePart::module)) key.module = profile_.module_of(frame).name;
  if (parts_.has(FramePart::function)) {
    key.function = frame.function;
    key.function_start = frame.function_start;
    key.is_inlined = frame.is_inlined ? 1 : 0;
    if (frame.function == 0 || parts_.has(FramePart::address)) key.offset = frame.offset;
  }
  if (parts_.has(FramePart::size) && frame.function != 0) key.size = profile_.extent_of(id).size;
  return key;
}

std::vector<std::function<u64(FrameId)>> FrameClasses::sort_keys() const {
  return {[this, ranks = profile_.texts.ranks()](FrameId id) {
            const Key key = key_of(id);
            return u64{ranks[key.module]} << 32 | ranks[key.function];
          },
          [this, ranks = source_texts_.ranks()](FrameId id) {
            const Key key = key_of(id);
            return u64{ranks[key.source]} << 32 | key.function_start;
          },
          [this](FrameId id) { return key_of(id).offset; }};
}

}  // namespace pipex::pipeline
