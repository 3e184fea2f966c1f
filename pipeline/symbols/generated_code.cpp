#include "pipeline/symbols/generated_code.h"

#include "formats/elf/demangle.h"
#include "formats/text/numbers.h"

namespace pipex::pipeline {

constexpr std::string_view kGeneratedModule = "[JIT] tid ";

std::string GeneratedCode::module_name(i32 pid) {
  return std::string(kGeneratedModule) + std::to_string(pid);
}

std::optional<i32> GeneratedCode::pid_of_module(std::string_view name) {
  if (!name.starts_with(kGeneratedModule)) return std::nullopt;
  return formats::parse_number<i32>(name.substr(kGeneratedModule.size()));
}

std::string GeneratedCode::shown_name(const JitFunction& function) const {
  return parts_.options.demangle ? formats::demangle(function.name) : function.name;
}

std::optional<GeneratedCode::Found> GeneratedCode::find(JitSource& source, u64 address, u64 time) {
  for (JitSource* at = &source; at != nullptr; at = at->parent.get()) {
    if (!at->code) at->code = std::make_shared<JitCode>(parts_, at->writer);
    if (const auto number =
            at->code->number_at(address, time, at->dump_path, parts_.recording.origin.epoch))
      return Found{at->code.get(), *number};
  }
  return std::nullopt;
}

void GeneratedCode::note_hit(JitSource& source, bool has_name) {
  constexpr std::size_t kMostProcesses = 1024;
  if (hits_.size() == kMostProcesses && !hits_.contains(source.writer->pid)) {
    std::erase_if(hits_, [this](const auto& entry) {
      const Hit& hit = entry.second;
      return hit.writer->end != 0 && !is_disproved(hit) &&
             (!hit.with_gaps || hit.with_gaps->has_any_file());
    });
    if (hits_.size() == kMostProcesses) hits_.erase(hits_.begin());
  }
  Hit& hit = hits_[source.writer->pid];
  if (hit.writer != source.writer) hit = {source.writer};
  if (!has_name) hit.with_gaps = source.code;
}

const GeneratedCode::Hit* GeneratedCode::hit_of(i32 pid) const {
  const auto found = hits_.find(pid);
  return found == hits_.end() ? nullptr : &found->second;
}

const JitFunction* GeneratedCode::look_again(const Hit& hit, u64 address) const {
  const auto number = hit.with_gaps
                          ? hit.with_gaps->number_in_map(address, parts_.recording.origin.epoch)
                          : std::nullopt;
  return number ? &hit.with_gaps->function(*number) : nullptr;
}

std::optional<formats::FrameRule> GeneratedCode::rule_at(JitSource& source, u64 address, u64 time,
                                                         const formats::Abi& abi) {
  constexpr std::size_t kMostRules = 2048;
  const auto found = find(source, address, time);
  if (!found) return std::nullopt;
  if (rules_.size() == kMostRules) rules_.clear();
  const auto [place, is_new] = rules_.try_emplace({found->owner->serial(), found->number, address});
  if (is_new) place->second = found->owner->rule_in(found->number, address, abi);
  return place->second;
}

}  // namespace pipex::pipeline
