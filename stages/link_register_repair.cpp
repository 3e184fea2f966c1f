#include "stages/link_register_repair.h"

#include <algorithm>

#include "formats/dwarf/unwind_step.h"

namespace pipex::stages {
void LinkRegisterRepair::on_batch(const pipeline::Batch& batch) {
  const std::string& architecture = parts_.recording.architecture();
  const bool is_powerpc = architecture.starts_with("ppc") || architecture.starts_with("powerpc");
  if (!batch.has_sample_records() ||
      (!is_powerpc && architecture != "aarch64" && architecture != "arm64"))
    return Stage::on_batch(batch);
  for (const auto& sample : batch.events) {
    const auto& layout = parts_.recording.layout(sample);
    const auto chain = layout.callchain(sample.bytes());
    chain_.clear();
    for (std::size_t i = 0; i < chain.size(); ++i) chain_.push_back(chain[i]);
    if (sample.unwound || !(is_powerpc ? drop_stale_entry(sample) : insert_leaf_caller(sample))) {
      out_.pass(sample);
      continue;
    }
    layout.replace_callchain(sample.bytes(), chain_, formats::SampleLayout::Dump::kept, record_);
    out_.make(record_, sample);
  }
  out_.send(*this);
}

const formats::FrameRule* LinkRegisterRepair::rule_at(const pipeline::Event& sample, u64 address,
                                                      unsigned register_count) {
  const auto& answer =
      parts_.unwind_rules.at(parts_.tasks.thread_of(sample).process->maps, address, register_count);
  return answer.code == pipeline::UnwindRules::Code::with_rule ? &answer.rule : nullptr;
}

bool LinkRegisterRepair::drop_stale_entry(const pipeline::Event& sample) {
  // After the marker come the program counter, the link register, and what the stack holds.
  const auto user = std::ranges::find(chain_, formats::context::kUser);
  const formats::FrameRule* rule = chain_.end() - user >= 3 ? rule_at(sample, user[1], 0) : nullptr;
  if (rule == nullptr) return false;
  const auto saved =
      std::ranges::find(rule->saved, rule->return_register, &formats::FrameRule::Saved::number);
  const bool is_on_stack = saved != rule->saved.end() && saved->expression.empty();
  const bool has_new_frame = rule->base_register != 1 || rule->base_offset != 0;
  if (!is_on_stack && (!has_new_frame || chain_.end() - user < 4)) return false;
  chain_.erase(user + (is_on_stack ? 2 : 3));
  return true;
}

bool LinkRegisterRepair::insert_leaf_caller(const pipeline::Event& sample) {
  constexpr unsigned kLinkRegister = 30;
  const auto user = std::ranges::find(chain_, formats::context::kUser);
  const auto registers = parts_.recording.layout(sample).tail(sample.bytes()).user_registers;
  const formats::Abi* abi = formats::Abi::find("arm64", registers.abi);
  if (chain_.end() - user < 2 || !registers.has(kLinkRegister) || abi == nullptr) return false;
  const formats::FrameRule* rule = rule_at(sample, user[1], abi->register_count);
  const u64 caller =
      registers[kLinkRegister] & parts_.tasks.thread_of(sample).process->maps.address_mask(user[1]);
  // Once the function has saved the register, it may hold anything.
  if (rule == nullptr || rule->is_outermost || rule->saves(kLinkRegister) || caller == 0)
    return false;
  if (chain_.end() - user > 2 && user[2] == caller) return false;
  chain_.insert(user + 2, caller);
  return true;
}
}  // namespace pipex::stages
