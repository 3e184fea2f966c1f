#include "pipeline/symbols/jit_functions.h"

namespace pipex::pipeline {

void JitFunctions::add(const JitFunction& function, u64 size) {
  is_busy_ = true;
  std::vector<Line> lines;
  for (std::size_t i = 0; i < function.lines.size(); ++i) {
    const auto& line = function.lines[i];
    const bool has_same_file = i > 0 && function.lines[i - 1].file == line.file;
    lines.push_back({line.address,
                     has_same_file ? lines.back().file : append_text(texts_, line.file),
                     line.number});
  }
  const Record record{function.start,
                      append_text(texts_, function.name),
                      lines.empty() ? 0 : lines_.append(lines),
                      lines.size(),
                      size,
                      texts_.append(function.eh_frame),
                      function.eh_frame.size()};
  ranges_.add(function.start, function.start + size, static_cast<u32>(records_.push_back(record)));
  is_busy_ = false;
}

void JitFunctions::erase(u64 start, u64 size) {
  is_busy_ = true;
  ranges_.add(start, start + size, kErased);
  is_busy_ = false;
}

std::optional<u32> JitFunctions::number_at(u64 address) const {
  const auto number = ranges_.find(address);
  return number == kErased ? std::nullopt : number;
}

const JitFunction& JitFunctions::operator[](u32 number) {
  if (number == found_number_) return found_;
  const Record record = records_[number];
  found_number_ = number;
  found_ = {text_at(texts_, record.name), record.start, {}, record.code_size};
  std::vector<char> bytes;
  if (record.eh_frame_size > 0)
    found_.eh_frame =
        formats::as_text(std::as_bytes(texts_.view(record.eh_frame, record.eh_frame_size, bytes)));
  std::vector<Line> room;
  for (const Line& line : record.line_count > 0
                              ? lines_.view(record.first_line, record.line_count, room)
                              : std::span<const Line>())
    found_.lines.push_back(
        {line.address, static_cast<u32>(line.number), text_at(texts_, line.file)});
  return found_;
}

void JitFunctions::spill() {
  if (is_busy_) return;
  is_busy_ = true;
  ranges_.seal();
  ranges_.spill();
  records_.spill();
  texts_.spill();
  lines_.spill();
  is_busy_ = false;
}

}  // namespace pipex::pipeline
