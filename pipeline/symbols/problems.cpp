#include "pipeline/symbols/problems.h"

#include <fmt/core.h>

#include "pipeline/io/files.h"

namespace pipex::pipeline {

void Problems::note(const std::string& path, std::string_view reason) {
  // Past these, a path may count twice, and a reason that names a file is told with the others.
  constexpr std::size_t kMostPaths = 8192, kMostCauses = 32, kMostNames = 4;
  if (path_hashes_.size() == kMostPaths) path_hashes_.clear();
  if (reason.empty() || !path_hashes_.insert(std::hash<std::string>()(path)).second) return;
  const bool names_file = reason.find(".dw") != std::string::npos || reason.ends_with(" not found");
  Cause& cause =
      causes_[names_file && causes_.size() >= kMostCauses && !causes_.contains(std::string(reason))
                  ? "another split or shared debug file is missing"
                  : std::string(reason)];
  ++cause.count;
  cause.first_paths.insert(path);
  if (cause.first_paths.size() > kMostNames)
    cause.first_paths.erase(std::prev(cause.first_paths.end()));
}

void Problems::warn(Messages& messages, std::string_view missing) const {
  std::string text;
  for (const auto& [reason, cause] : causes_) {
    const char* gap = text.empty() ? "" : "; ";
    for (const std::string& path : cause.first_paths) {
      text += fmt::format("{}{}", gap, base_name_of(path));
      gap = ", ";
    }
    if (cause.count > cause.first_paths.size())
      text += fmt::format(" and {} more", cause.count - cause.first_paths.size());
    text += fmt::format(" ({})", reason);
  }
  if (!text.empty()) messages.warn(fmt::format("{} are missing for {}", missing, text));
}

void SymbolProblems::note_unnamed_code(i32 pid, std::string_view problem) {
  if (pid == last_unnamed_pid_) return;
  last_unnamed_pid_ = pid;
  names.note(fmt::format("pid {}", pid),
             problem.empty() ? "generated code with no perf map or jitdump" : problem);
}

void SymbolProblems::warn(Messages& messages) const {
  names.warn(messages, "symbols");
  sources.warn(messages, "inlined frames and lines");
  unwind_tables.warn(messages, "unwind tables");
}

}  // namespace pipex::pipeline
