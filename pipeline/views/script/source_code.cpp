#include "pipeline/views/script/source_code.h"

#include <fmt/core.h>

#include "formats/text/escape.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
namespace {
constexpr std::size_t kThreadsWithLines = 8192;

std::string printable_with_tabs(std::string_view text) {
  std::string shown;
  for (auto tab = text.find('\t'); tab != std::string_view::npos; tab = text.find('\t')) {
    shown += formats::printable(text.substr(0, tab)) + '\t';
    text.remove_prefix(tab + 1);
  }
  return shown + formats::printable(text);
}
}  // namespace

std::string_view SourceCode::line_if_new(i32 tid, const Location& location) {
  const SourceFrame* source = location.first_source;
  if (source == nullptr || source->file->empty() || source->line == 0) return "";
  const std::string_view path = source->file->text;
  const Shown now{tid, std::hash<std::string_view>()(path), source->line};
  shown_.resize(kThreadsWithLines);
  Shown& last = shown_[static_cast<u32>(tid) % kThreadsWithLines];
  if (last.tid == now.tid && last.path_hash == now.path_hash && last.line == now.line) return "";

  File& file = file_at(path);
  const auto [line, is_new] = file.lines.try_emplace(now.line);
  if (is_new) {
    try {
      line->second = read_line(file, now.line);
    } catch (const std::system_error& error) {
      parts_.messages.warn_of_many("missing source", fmt::format("{}: {}", path, error.what()));
    }
    charge_.add(96 + line->second.size());
  }
  if (!line->second.empty()) last = now;
  return line->second;
}

SourceCode::File& SourceCode::file_at(std::string_view path) {
  if (charge_.bytes() > parts_.budget.quota(quotas::kScriptText)) {
    files_.clear();
    charge_.set(0);
  }
  if (const auto known = files_.find(path); known != files_.end()) return known->second;
  const std::string given(path);
  const std::string copy = under_root(root_, given);
  const std::string found = open_regular_file(copy) ? copy : open_regular_file(given) ? given : "";
  if (found.empty())
    parts_.messages.warn_of_many("missing source", fmt::format("the source {} is not found", path));
  charge_.add(256 + given.size() + found.size());
  return files_.emplace(given, File{LineIndex(found)}).first->second;
}

std::string SourceCode::read_line(File& file, u32 number) {
  const UniqueFd opened = open_regular_file(file.index.path());
  if (!opened) return "";
  const u64 before = file.index.memory_use();
  const auto line = file.index.line(opened.get(), number);
  charge_.add(file.index.memory_use() - before);
  if (!line) return "";
  return fmt::format("|{:<8} {}\n", number, printable_with_tabs(*line));
}
}  // namespace pipex::pipeline
