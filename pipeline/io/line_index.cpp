#include "pipeline/io/line_index.h"

#include "formats/text/lines.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {

std::optional<std::string> LineIndex::line(int file, u32 number) {
  constexpr std::size_t kBlockSize = 16 * kKiB;
  Buffer room(kBlockSize + kMostLineBytes);
  const auto text_from = [&](std::size_t block) {
    return formats::as_text(Bytes(room).first(read_at(file, block * kBlockSize, room)));
  };
  if (number == 0) return std::nullopt;
  const u32 wanted = number - 1;
  std::vector<u32>& breaks = breaks_before_block_;
  while (breaks.back() < wanted) {
    const std::string_view text = text_from(breaks.size() - 1);
    if (text.empty() || breaks.size() > kMostFileBytes / kBlockSize) return std::nullopt;
    // A break belongs to the block that has its last byte.
    breaks.push_back(breaks.back());
    for (auto rest = text;
         formats::skip_line(rest, path_) && text.size() - rest.size() <= kBlockSize;)
      ++breaks.back();
  }
  const auto block = static_cast<std::size_t>(
      std::max<std::ptrdiff_t>(0, std::ranges::lower_bound(breaks, wanted) - breaks.begin() - 1));
  std::string_view rest = text_from(block);
  for (u32 passed = breaks[block]; passed < wanted; ++passed) formats::skip_line(rest, path_);
  if (rest.empty()) return std::nullopt;
  return std::string(formats::first_line(rest.substr(0, kMostLineBytes)));
}

}  // namespace pipex::pipeline
