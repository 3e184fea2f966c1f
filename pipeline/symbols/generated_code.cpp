#include "pipeline/symbols/generated_code.h"

namespace pipex::pipeline {

bool GeneratedCode::look_for_files(JitSource& source) {
  source.checked_in = input_epoch_;
  for (const JitSource* at = &source; at != nullptr && !source.has_files; at = at->parent.get())
    source.has_files = !at->dump_path.empty() || files_.may_have_perf_map(at->writer->pid);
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
    if (!at->code) at->code = std::make_shared<JitCode>(around_, at->writer);
    if (const auto number = at->code->number_at(address, time, at->dump_path, input_epoch_))
      return Found{at->code.get(), *number};
  }
  return std::nullopt;
}

void GeneratedCode::note_hit(const Process& process, bool has_name) {
  constexpr std::size_t kMostProcesses = 1024;
  if (hits_.size() == kMostProcesses && !hits_.contains(process.pid)) {
    std::erase_if(hits_, [this](const auto& entry) {
      const Hit& hit = entry.second;
      return hit.writer->end != 0 && !is_disproved(hit) &&
             (!hit.with_gaps || hit.with_gaps->has_any_file());
    });
    if (hits_.size() == kMostProcesses) hits_.erase(hits_.begin());
  }
  Hit& hit = hits_[process.pid];
  if (hit.writer != process.jit->writer) hit = {process.jit->writer};
  if (!has_name) hit.with_gaps = process.jit->code;
}

const GeneratedCode::Hit* GeneratedCode::hit_of(i32 pid) const {
  const auto found = hits_.find(pid);
  return found == hits_.end() ? nullptr : &found->second;
}

const JitFunction* GeneratedCode::look_again(const Hit& hit, u64 address) const {
  const auto number =
      hit.with_gaps ? hit.with_gaps->number_in_map(address, input_epoch_) : std::nullopt;
  return number ? &hit.with_gaps->function(*number) : nullptr;
}

const formats::FrameRule* GeneratedCode::rule_at(const Process& process, u64 address, u64 time,
                                                 const formats::Abi& abi) {
  constexpr std::size_t kMostRules = 2048;
  const auto found = find(process, address, time);
  if (!found) return nullptr;
  if (rules_.size() == kMostRules) rules_.clear();
  const auto [place, is_new] = rules_.try_emplace({found->owner->serial(), found->number, address});
  if (is_new) place->second = found->owner->rule_in(found->number, address, abi);
  return place->second ? &*place->second : nullptr;
}

}  // namespace pipex::pipeline
