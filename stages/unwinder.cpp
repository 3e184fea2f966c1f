#include "stages/unwinder.h"

#include <fmt/core.h>

#include <numeric>

#include "pipeline/symbols/chain_repair.h"

namespace pipex::stages {

using pipeline::StackEnding;

Unwinder::LinkRegister Unwinder::link_register() const {
  const std::string& architecture = parts_.recording.architecture();
  if (architecture.starts_with("ppc") || architecture.starts_with("powerpc"))
    return LinkRegister::powerpc;
  return architecture == "aarch64" || architecture == "arm64" ? LinkRegister::arm64
                                                              : LinkRegister::none;
}

void Unwinder::process(pipeline::SampleBatch& batch) {
  const pipeline::Recording& recording = parts_.recording;
  const LinkRegister link = link_register();
  if (!recording.has_stack_dumps() && link == LinkRegister::none &&
      !recording.samples_any(formats::field::kBranchStack))
    return;
  const auto scratch =
      scratch_.borrow([this] { return std::make_unique<Scratch>(parts_.unwind_rules); });
  scratch->rules.begin();
  const pipeline::Sample* previous = nullptr;
  for (pipeline::Sample& sample : batch.samples) {
    // The dump follows the callchain, and most walks stay near its start.
    if (recording.has_stack_dumps() && &sample != &batch.samples.back()) {
      const std::byte* next = (&sample + 1)->record;
      formats::prefetch_all({next, std::min<u64>(formats::load<u16>(next + 6), 2 * kKiB)});
    }
    if (previous != nullptr && previous->record == sample.record) {
      sample.set_chain(previous->chain());
      sample.is_unwound = previous->is_unwound;
    } else if (complete(batch.thread_of(sample), sample, link, *scratch)) {
      sample.set_chain(batch.keep(formats::Words(scratch->chain)));
    }
    previous = &sample;
  }
  scratch->rules.end();
  for (std::size_t cause = 0; cause < endings_.size(); ++cause)
    endings_[cause] += std::exchange(scratch->endings[cause], 0);
}

// Returns whether the scratch now has another chain for the sample.
bool Unwinder::complete(const pipeline::SampledThread& thread, pipeline::Sample& sample,
                        LinkRegister link, Scratch& scratch) const {
  const pipeline::EventType& type = parts_.recording.events()[sample.record_event];
  sample.is_unwound = type.attr.has_stack_dumps();
  if (!sample.is_unwound && purpose_ == Purpose::rewriting) return false;
  const formats::SampleTail tail = tail_of(parts_.recording, sample);
  std::vector<u64>& chain = scratch.chain;
  chain.clear();
  for (std::size_t i = 0; i < sample.chain().size(); ++i) chain.push_back(sample.chain()[i]);
  bool has_changed = sample.is_unwound;
  if (sample.is_unwound) {
    unwind(thread, sample, tail, scratch);
  } else if (link == LinkRegister::powerpc) {
    has_changed = pipeline::drop_stale_link_register(chain, thread.maps, scratch.rules);
  } else if (link == LinkRegister::arm64) {
    has_changed =
        pipeline::insert_link_register(chain, tail.user_registers, thread.maps, scratch.rules);
  }
  const bool has_calls = purpose_ == Purpose::naming && type.layout.has_branch_call_stack();
  return (has_calls && pipeline::use_branch_calls(chain, tail.branches)) || has_changed;
}

void Unwinder::unwind(const pipeline::SampledThread& thread, const pipeline::Sample& sample,
                      const formats::SampleTail& tail, Scratch& scratch) const {
  if (tail.user_registers.mask == 0) return;
  const formats::Abi* abi =
      formats::Abi::find(parts_.recording.architecture(), tail.user_registers.abi);
  if (abi == nullptr) return refuse_architecture(tail.user_registers);
  const auto state = thread.is_in_guest ? std::nullopt
                                        : formats::FrameState::from_sample(
                                              *abi, tail.user_registers, tail.user_stack);
  if (!state) return;
  pipeline::GeneratedRuleAt generated_rule_at;
  if (thread.has_jitdump) {
    generated_rule_at = [&](u64 address) {
      const auto lock = parts_.budget.lock_evictable();
      return parts_.generated_code.rule_at(*thread.jit, address, sample.time, *abi);
    };
  }
  scratch.chain.erase(std::ranges::find(scratch.chain, formats::context::kUser),
                      scratch.chain.end());
  ++scratch.endings[static_cast<u8>(pipeline::walk_stack(*state, *abi, thread.maps, scratch.rules,
                                                         generated_rule_at, scratch.chain))];
}

void Unwinder::refuse_architecture(const formats::Registers& registers) const {
  const auto problem = fmt::format("stack dumps of {}{} tasks cannot be unwound",
                                   registers.abi == formats::Registers::kAbi32 ? "32-bit " : "",
                                   parts_.recording.architecture());
  if (purpose_ == Purpose::rewriting) throw std::runtime_error(problem);
  parts_.messages.warn(problem);
}

// Drop cached unwind rules when a binary is replaced.
void Unwinder::before_change(pipeline::Change change) {
  if (change.kind == pipeline::Change::Kind::files) parts_.unwind_rules.clear();
}

void Unwinder::on_end() {
  parts_.recording.tally.cut_stacks +=
      std::accumulate(endings_.begin() + 1, endings_.end(), u64{0});
  warn_of_short_stacks();
  scratch_.clear();
  parts_.unwind_rules.clear();
}

void Unwinder::warn_of_short_stacks() const {
  constexpr std::array kCauses{
      "", "the stack dump is too short (record with a larger --call-graph dwarf,SIZE)",
      "a binary is missing (see --symfs and --buildid-dir)",
      "code has no unwind tables and no frame pointer"};
  const auto total = static_cast<double>(std::accumulate(endings_.begin(), endings_.end(), u64{0}));
  const double early = total - static_cast<double>(endings_[0]);
  // Every run has a few, while a program is being loaded.
  if (early > 0 &&
      (early >= total / 200 || endings_[static_cast<u8>(StackEnding::file_missing)] > 0)) {
    std::string text =
        fmt::format("{:.1f}% of {} user stacks end early:", 100 * early / total, total);
    for (std::size_t cause = 1; cause < endings_.size(); ++cause) {
      if (endings_[cause] > 0)
        text += fmt::format(" {} because {};", endings_[cause].load(), kCauses[cause]);
    }
    parts_.messages.warn(text.substr(0, text.size() - 1));
  }
}

}  // namespace pipex::stages
