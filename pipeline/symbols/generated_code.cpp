#include "pipeline/symbols/generated_code.h"

namespace pipex::pipeline {

bool GeneratedCode::look_for_files(JitSource& source) {
  source.checked_in = input_epoch_;
  for (const JitSource* at = &source; at != nullptr && !source.has_files; at = at->parent.get())
    source.has_files = !at->dump_path.empty() || files_.may_have_perf_map(at->pid);
  return source.has_files;
}

bool GeneratedCode::has_jitdump(const Process& process) {
  for (const JitSource* at = process.jit.get(); at != nullptr; at = at->parent.get()) {
    if (!at->dump_path.empty()) return true;
  }
  return false;
}

std::optional<GeneratedCode::Found> GeneratedCode::find(const Process& process, u64 address,
                                                        u64 time) {
  for (JitSource* at = process.jit.get(); at != nullptr; at = at->parent.get()) {
    if (!at->code) at->code = std::make_shared<JitCode>(around_, at->pid);
    if (const auto number = at->code->number_at(address, time, at->dump_path, input_epoch_))
      return Found{at->code.get(), *number};
  }
  return std::nullopt;
}

const formats::FrameRule* GeneratedCode::rule_at(const Process& process, u64 address, u64 time,
                                                 unsigned register_count) {
  constexpr std::size_t kMostRules = 2048;
  const auto found = find(process, address, time);
  if (!found) return nullptr;
  if (rules_.size() == kMostRules) rules_.clear();
  const auto [place, is_new] = rules_.try_emplace({found->owner->serial(), found->number, address});
  if (is_new) place->second = found->owner->rule_in(found->number, address, register_count);
  return place->second ? &*place->second : nullptr;
}

}  // namespace pipex::pipeline
