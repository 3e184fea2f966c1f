#include "pipeline/symbols/chain_repair.h"

#include <algorithm>

#include "formats/dwarf/unwind_step.h"

namespace pipex::pipeline {
namespace {

const formats::FrameRule* known_rule_at(UnwindRules::View& rules, const AddressSpace& maps,
                                        u64 address, unsigned register_count) {
  const UnwindRules::Answer& answer = rules.at(maps, address, register_count);
  return answer.code == UnwindRules::Code::with_rule ? &answer.rule : nullptr;
}

}  // namespace

bool drop_stale_link_register(std::vector<u64>& chain, const AddressSpace& maps,
                              UnwindRules::View& rules) {
  // After the marker come the program counter, the link register, and what the stack holds.
  const auto user = std::ranges::find(chain, formats::context::kUser);
  const formats::FrameRule* rule =
      chain.end() - user >= 3 ? known_rule_at(rules, maps, user[1], 0) : nullptr;
  if (rule == nullptr) return false;
  const auto saved =
      std::ranges::find(rule->saved, rule->return_register, &formats::FrameRule::Saved::number);
  const bool is_on_stack = saved != rule->saved.end() && saved->expression.empty();
  const bool has_new_frame = rule->base_register != 1 || rule->base_offset != 0;
  if (!is_on_stack && (!has_new_frame || chain.end() - user < 4)) return false;
  chain.erase(user + (is_on_stack ? 2 : 3));
  return true;
}

bool insert_link_register(std::vector<u64>& chain, const formats::Registers& registers,
                          const AddressSpace& maps, UnwindRules::View& rules) {
  constexpr unsigned kLinkRegister = 30;
  const auto user = std::ranges::find(chain, formats::context::kUser);
  const formats::Abi* abi = formats::Abi::find("aarch64", registers.abi);
  if (chain.end() - user < 2 || !registers.has(kLinkRegister) || abi == nullptr) return false;
  const formats::FrameRule* rule = known_rule_at(rules, maps, user[1], abi->register_count);
  const u64 caller = registers[kLinkRegister] & maps.address_mask(user[1]);
  // Once the function has saved the register, it may hold anything.
  if (rule == nullptr || rule->is_outermost || rule->saves(kLinkRegister) || caller == 0)
    return false;
  if (chain.end() - user > 2 && user[2] == caller) return false;
  chain.insert(user + 2, caller);
  return true;
}
bool use_branch_calls(std::vector<u64>& chain, const formats::Branches& calls) {
  if (calls.size() == 0) return false;
  // The first user frame is where the thread was, which is more exact than the last call's target.
  auto marker = std::ranges::find_if(chain, [](u64 entry) {
    return entry == formats::context::kUser || entry == formats::context::kUserDeferred;
  });
  const bool has_user_frame = chain.end() - marker >= 2 && *marker == formats::context::kUser;
  const u64 leaf = has_user_frame ? marker[1] : calls[0].to;
  chain.erase(marker, chain.end());
  // An address after a marker is taken as it is, and not as a return address.
  chain.insert(chain.end(), {formats::context::kUser, leaf});
  for (std::size_t i = 0; i < calls.size(); ++i)
    chain.insert(chain.end(), {formats::context::kUser, calls[i].from});
  return true;
}

}  // namespace pipex::pipeline
