#include "pipeline/symbols/problems.h"

#include <fmt/core.h>

#include "pipeline/io/files.h"

namespace pipex::pipeline {
namespace {
std::string summary_of(const std::map<std::string, std::string>& problems) {
  constexpr std::size_t kMostNames = 4;
  std::map<std::string, std::vector<std::string_view>> by_reason;
  for (const auto& [path, reason] : problems) by_reason[reason].push_back(base_name_of(path));
  std::string text;
  for (const auto& [reason, names] : by_reason) {
    for (std::size_t i = 0; i < std::min(names.size(), kMostNames); ++i)
      text += fmt::format("{}{}", i > 0 ? ", " : text.empty() ? "" : "; ", names[i]);
    if (names.size() > kMostNames) text += fmt::format(" and {} more", names.size() - kMostNames);
    text += fmt::format(" ({})", reason);
  }
  return text;
}
}  // namespace

void Problems::note(const std::string& path, const std::string& reason) {
  constexpr std::size_t kMostProblems = 1000;
  if (!reason.empty() && reasons_.size() < kMostProblems) reasons_.try_emplace(path, reason);
}

void Problems::warn(Messages& messages, std::string_view missing) const {
  if (!reasons_.empty())
    messages.warn(fmt::format("{} are missing for {}", missing, summary_of(reasons_)));
}
}  // namespace pipex::pipeline
