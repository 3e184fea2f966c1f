#include "pipeline/views/annotate/source_files.h"

#include <fmt/core.h>

#include "formats/text/escape.h"
#include "formats/text/lines.h"
#include "pipeline/io/file_state.h"
#include "pipeline/io/line_index.h"

namespace pipex::pipeline {

namespace {
constexpr std::size_t kLongestSourceLine = 240;

std::string shown_line(std::string_view line) {
  constexpr std::size_t kTabWidth = 8;
  std::string text;
  for (const char c : formats::trimmed_end(line))
    text.append(c == '\t' ? kTabWidth - text.size() % kTabWidth : 1, c == '\t' ? ' ' : c);
  text = formats::printable(text);
  if (formats::character_count(text) <= kLongestSourceLine) return text;
  return std::string(formats::first_characters(text, kLongestSourceLine)) + "...";
}

std::optional<i64> time_of_file(const std::string& path) {
  const UniqueFd file = open_regular_file(path);
  if (!file) return std::nullopt;
  return file_state(file.get()).modified_at_ns;
}
}  // namespace

std::string SourceFiles::local_path_of(const std::string& path) const {
  if (paths_.prefix.empty()) {
    const std::string copy = under_root(binaries_.finder().options().symfs, path);
    return time_of_file(copy) ? copy : path;
  }
  const auto parts = formats::split(path, "/");
  std::string moved = paths_.prefix;
  for (std::size_t at = std::min<u64>(paths_.prefix_strip, parts.size() - 1); at < parts.size();
       ++at)
    moved.append("/").append(parts[at]);
  return moved;
}

std::string SourceFiles::find(u32 module, const std::string& path) {
  std::string local = local_path_of(path);
  const auto written_at = time_of_file(local);
  const i64 built_at = binaries_.modified_at(module);
  const bool is_newer = written_at && built_at != 0 && *written_at > built_at;
  if (written_at && !is_newer) return local;
  if (std::string sent =
          binaries_.finder().store().fetch_source(binaries_.build_id_of(module), path);
      !sent.empty())
    return sent;
  if (is_newer) {
    newer_.emplace(module, path);
    messages_.warn_of_many("newer source",
                           local + " is newer than its binary, so its lines may be the wrong ones");
    return local;
  }
  messages_.warn_of_many(
      "missing source",
      fmt::format("the source {} is not found; see --prefix and --prefix-strip", local));
  return "";
}

SourceFiles::Lines SourceFiles::read(u32 module, const std::string& path,
                                     const std::set<u32>& wanted) {
  if (wanted.empty() || path.empty()) return {};
  const auto [place, is_new] = found_.try_emplace({module, path});
  if (is_new) place->second = find(module, path);
  const UniqueFd file = open_regular_file(place->second);
  if (!file) return {};
  Lines lines;
  try {
    for (LineIndex index(path); const u32 number : wanted) {
      if (const auto line = index.line(file.get(), number)) lines[number] = shown_line(*line);
    }
  } catch (const std::system_error& error) {
    messages_.warn_of_many("missing source", fmt::format("{}: {}", place->second, error.what()));
  }
  return lines;
}

}  // namespace pipex::pipeline
