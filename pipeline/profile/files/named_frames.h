#pragma once

#include "pipeline/profile/files/stack_importer.h"

namespace pipex::pipeline {

// A JSON profile's table of functions, each with its name, its source file and its first line.
class NamedFrames {
 public:
  explicit NamedFrames(StackImporter& importer) : importer_(importer) {}

  // These describe the last frame.
  void add() { frames_.emplace_back(); }
  void set_name(std::string_view name) { frames_.back().name = texts_.intern(name); }
  void set_file(std::string_view file) { frames_.back().file = texts_.intern(file); }
  void set_line(double line) { frames_.back().line = clamped(line); }
  // With a column, the line and the column tell the function from others of its name.
  void set_column(double column) { frames_.back().column = clamped(column); }

  std::size_t size() const { return frames_.size(); }
  std::string_view name(u32 index) const { return texts_[frames_[index].name]; }
  u64 memory_use() const { return texts_.memory_use() + vector_bytes(frames_); }

  void add_stack(std::span<const u32> root_first, std::string_view command, const Label& label,
                 const Weight& weight);

 private:
  struct Frame {
    StringId name = 0, file = 0;
    u32 line = 0, column = 0;  // From one.
    FrameId id = 0;
  };
  static u32 clamped(double number) { return static_cast<u32>(std::clamp(number, 0.0, 1e9)); }
  FrameId converted(const Frame& frame);

  StackImporter& importer_;
  StringPool texts_;
  std::vector<Frame> frames_;
};

}  // namespace pipex::pipeline
