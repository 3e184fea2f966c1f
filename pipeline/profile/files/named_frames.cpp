#include "pipeline/profile/files/named_frames.h"

#include <fmt/core.h>

#include "pipeline/io/files.h"

namespace pipex::pipeline {

FrameId NamedFrames::converted(const Frame& frame) {
  constexpr std::string_view kFileScheme = "file://", kAnonymous = "(anonymous)";
  std::string_view path = texts_[frame.file];
  if (path.starts_with(kFileScheme)) path.remove_prefix(kFileScheme.size());
  const std::string_view given = frame.name != 0 ? texts_[frame.name] : kAnonymous;
  const std::string with_line = fmt::format("{} {}:{}", given, base_name_of(path), frame.line);
  // Views that go by name would otherwise sum all anonymous functions as one.
  const std::string_view name = given == kAnonymous && !path.empty() ? with_line : given;
  const bool has_position = frame.column != 0 && !path.empty();
  const std::string symbol = has_position ? fmt::format("{}:{}", with_line, frame.column) : "";
  const u64 start = has_position ? hash_of_key(std::array{frame.line, frame.column}) >> 32 : 0;
  StringPool& texts = importer_.profile().texts;
  return importer_.frame(
      {.function_start = static_cast<u32>(start),
       .module = importer_.module_at(path).first,
       .function = texts.intern(has_position && !importer_.options().demangle ? symbol : name),
       .symbol = texts.intern(symbol),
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
