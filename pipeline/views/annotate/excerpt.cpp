#include "pipeline/views/annotate/excerpt.h"

#include "pipeline/tables/heaviest.h"

namespace pipex::pipeline {

std::vector<ShownLine> excerpt_of(const Profile& profile, const HotLines& block,
                                  std::size_t most_lines, SourceFiles& sources) {
  constexpr u32 kContext = 2;
  std::vector<std::pair<u32, HotLines::Line>> heaviest(block.lines.begin(), block.lines.end());
  keep_heaviest(heaviest, most_lines, [](const auto& line) { return line.second.total; });
  std::set<u32> wanted;
  for (const auto& [number, line] : heaviest) {
    for (u64 near = number - std::min(number - 1, kContext); near <= u64{number} + kContext; ++near)
      wanted.insert(static_cast<u32>(near));
  }
  const SourceFiles::Lines texts =
      sources.read(block.module, std::string(profile.texts[block.file]), wanted);
  std::vector<ShownLine> shown;
  for (const u32 number : wanted) {
    const auto text = texts.find(number);
    const auto line = block.lines.find(number);
    if (text == texts.end() && line == block.lines.end()) continue;
    shown.push_back({number, line != block.lines.end() ? line->second : HotLines::Line(),
                     text != texts.end() ? std::optional(text->second) : std::nullopt});
  }
  return shown;
}

}  // namespace pipex::pipeline
