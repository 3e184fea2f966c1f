#include "stages/unwinder.h"

#include <fmt/core.h>

#include <numeric>

namespace pipex::stages {

using pipeline::StackEnding;

void Unwinder::on_batch(const pipeline::Batch& batch) {
  if (!batch.has_sample_records() || !parts_.recording.has_stack_dumps())
    return Stage::on_batch(batch);
  for (const auto& sample : batch.events) {
    if (parts_.recording.events()[sample.attr].attr.has_stack_dumps()) {
      unwind(sample);
    } else {
      out_.pass(sample);
    }
    if (out_.is_full()) out_.send(*this);
  }
  out_.send(*this);
}

void Unwinder::check_architecture(const formats::Registers& registers) {
  const std::string& architecture = parts_.recording.architecture();
  if (registers.mask == 0 || formats::Abi::find(architecture, registers.abi) != nullptr) return;
  const auto problem =
      fmt::format("stack dumps of {}{} tasks cannot be unwound",
                  registers.abi == formats::Registers::kAbi32 ? "32-bit " : "", architecture);
  if (if_unable_ == IfUnable::refuse) throw std::runtime_error(problem);
  parts_.messages.warn(problem);
}

void Unwinder::unwind(const pipeline::Event& sample) {
  const auto& layout = parts_.recording.layout(sample);
  const auto tail = layout.tail(sample.bytes());
  const auto dump = pipeline::StackDump::of(sample, tail, parts_.recording.architecture());
  if (dump.abi == nullptr) check_architecture(dump.registers);
  const pipeline::AddressSpace* maps =
      dump.abi != nullptr ? &parts_.tasks.thread_of(sample).process->maps : nullptr;
  auto walked = maps != nullptr && ahead_ != nullptr && ahead_->job != nullptr
                    ? ahead_->job->walk_of(sample, *maps, parts_.unwind_rules)
                    : std::nullopt;
  pipeline::GeneratedRuleAt generated_rule_at;
  const pipeline::Process* process =
      maps != nullptr ? parts_.tasks.thread_of(sample).process.get() : nullptr;
  if (process != nullptr && pipeline::GeneratedCode::has_jitdump(*process)) {
    walked.reset();
    out_.send(*this);  // The jitdump is about to be replayed past the earlier samples.
    generated_rule_at = [&](u64 address) {
      return parts_.generated_code.rule_at(*process, address, sample.time, *dump.abi);
    };
  }
  const auto state = walked ? std::nullopt : dump.first_frame();

  chain_.clear();
  for (std::size_t i = 0; i < tail.callchain.size(); ++i) {
    if ((walked || state) && tail.callchain[i] == formats::context::kUser) break;
    chain_.push_back(tail.callchain[i]);
  }
  if (walked) {
    chain_.insert(chain_.end(), walked->frames.begin(), walked->frames.end());
    ++endings_[static_cast<u8>(walked->ending)];
  } else if (state) {
    ++endings_[static_cast<u8>(pipeline::walk_stack(*state, *dump.abi, *maps, parts_.unwind_rules,
                                                    chain_, generated_rule_at))];
  }
  layout.replace_callchain(sample.bytes(), chain_, formats::SampleLayout::Dump::dropped, record_);
  out_.make(record_, sample).unwound = true;
}

// Rules that came from a file must not outlast the file's standing.
void Unwinder::before_change(pipeline::Change change) {
  if (change == pipeline::Change::files) parts_.unwind_rules.clear();
  Stage::before_change(change);
}

void Unwinder::on_end() {
  parts_.recording.tally.cut_stacks +=
      std::accumulate(endings_.begin() + 1, endings_.end(), u64{0});
  warn_of_short_stacks();
  Stage::on_end();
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
        text += fmt::format(" {} because {};", endings_[cause], kCauses[cause]);
    }
    parts_.messages.warn(text.substr(0, text.size() - 1));
  }
}

}  // namespace pipex::stages
