#include "pipeline/views/annotate/hot_lines.h"

#include <algorithm>

namespace pipex::pipeline {

void HotLines::add(u32 entry, const std::vector<bool>& is_wanted) {
  const u64 period = profile_.entries.value(entry).period;
  const StackId top = profile_.entries[entry].stack;
  for (StackId at = top; at != 0; at = profile_.stacks[at].caller) {
    const ProfileFrame& frame = profile_.frames[profile_.stacks[at].frame];
    if (frame.file == 0 || frame.line == 0 || (!is_wanted.empty() && !is_wanted[frame.function]))
      continue;
    Block& block = blocks_
                       .try_emplace({frame.function, frame.file, frame.module},
                                    Block{frame.function, frame.file, frame.module})
                       .first->second;
    block.is_inlined = block.is_inlined && frame.is_inlined;
    for (Line* line : {&block.all, &block.lines[frame.line]}) {
      if (at == top) line->self += period;
      if (line->last_entry != entry + 1) line->total += period;
      line->last_entry = entry + 1;
    }
  }
}

std::vector<const HotLines::Block*> HotLines::blocks() const {
  std::vector<const Block*> sorted;
  sorted.reserve(blocks_.size());
  for (const auto& [key, block] : blocks_) sorted.push_back(&block);
  std::ranges::stable_sort(sorted, {}, [this](const Block* block) {
    return std::tuple(~block->all.total, block->all.self, profile_.texts[block->function],
                      profile_.texts[block->file]);
  });
  return sorted;
}

std::vector<HotLines::ShownLine> HotLines::excerpt(const Block& block, std::size_t most_lines,
                                                   SourceFiles& sources) const {
  constexpr u32 kContext = 2;
  std::vector<std::pair<u32, Line>> heaviest(block.lines.begin(), block.lines.end());
  std::ranges::stable_sort(heaviest, std::greater<>(),
                           [](const auto& line) { return line.second.total; });
  heaviest.resize(std::min(heaviest.size(), most_lines));
  std::set<u32> wanted;
  for (const auto& [number, line] : heaviest) {
    for (u64 near = number - std::min(number - 1, kContext); near <= u64{number} + kContext; ++near)
      wanted.insert(static_cast<u32>(near));
  }
  const SourceFiles::Lines texts =
      sources.read(block.module, std::string(profile_.texts[block.file]), wanted);
  std::vector<ShownLine> shown;
  for (const u32 number : wanted) {
    const auto text = texts.find(number);
    const auto line = block.lines.find(number);
    if (text == texts.end() && line == block.lines.end()) continue;
    shown.push_back({number, line != block.lines.end() ? line->second : Line(),
                     text != texts.end() ? std::optional(text->second) : std::nullopt});
  }
  return shown;
}

}  // namespace pipex::pipeline
