#include "pipeline/profile/files/named_frames.h"

#include <fmt/core.h>

#include "pipeline/io/files.h"

namespace pipex::pipeline {

FrameId NamedFrames::converted(const Frame& frame) {
  constexpr std::string_view kFileScheme = "file://";
  std::string_view path = texts_[frame.file];
  if (path.starts_with(kFileScheme)) path.remove_prefix(kFileScheme.size());
  std::string name(texts_[frame.name]);
  // Views that go by name would otherwise sum all anonymous functions as one.
  if (name.empty() || name == "(anonymous)")
    name = path.empty() ? "(anonymous)"
                        : fmt::format("(anonymous) {}:{}", base_name_of(path), frame.line);
  StringPool& texts = importer_.profile().texts;
  return importer_.frame({.module = importer_.module_at(path).first,
                          .function = texts.intern(name),
                          .defining_file = texts.intern(path),
                          .mode = formats::CpuMode::user});
}

void NamedFrames::add_stack(std::span<const u32> root_first, std::string_view command,
                            const Label& label, const Weight& weight) {
  for (const u32 index : root_first) {
    Frame& frame = frames_[index];
    if (frame.id == 0) frame.id = converted(frame);
    importer_.push(frame.id);
  }
  if (!importer_.end_stack(command, label, std::array{weight})) return;
  for (Frame& frame : frames_) frame.id = 0;
}

}  // namespace pipex::pipeline
