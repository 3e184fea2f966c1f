#include "pipeline/io/line_index.h"

#include "formats/text/lines.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {

std::optional<std::string> LineIndex::line(int file, u32 number) {
  constexpr std::size_t kBlockSize = 16 * kKiB;
  Buffer room(kBlockSize + kMostLineBytes);
  const auto text_from = [&](std::size_t block) {
    const std::size_t size = read_at(file, block * kBlockSize, room);
    const std::string_view text = formats::as_text(Bytes(room).first(size));
    // Compilers count a lone carriage return as a line break.
    for (auto at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
      if (!text.substr(at).starts_with("\r\n")) room[at] = std::byte{'\n'};
    }
    return text;
  };
  if (number == 0) return std::nullopt;
  const u32 wanted = number - 1;
  std::vector<u32>& breaks = breaks_before_block_;
  while (breaks.back() < wanted) {
    const std::string_view block = text_from(breaks.size() - 1).substr(0, kBlockSize);
    if (block.empty() || breaks.size() > kMostFileBytes / kBlockSize) return std::nullopt;
    breaks.push_back(breaks.back() + static_cast<u32>(std::ranges::count(block, '\n')));
  }
  const auto block = static_cast<std::size_t>(
      std::max<std::ptrdiff_t>(0, std::ranges::lower_bound(breaks, wanted) - breaks.begin() - 1));
  std::string_view rest = text_from(block);
  for (u32 passed = breaks[block]; passed < wanted; ++passed)
    rest.remove_prefix(rest.find('\n') + 1);
  if (rest.empty()) return std::nullopt;
  return std::string(formats::first_line(rest.substr(0, kMostLineBytes)));
}

}  // namespace pipex::pipeline
