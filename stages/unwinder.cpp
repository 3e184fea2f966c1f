#include "stages/unwinder.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace pipex::stages {
using Step = formats::FrameState::Step;
using Code = pipeline::UnwindRules::Code;

void Unwinder::on_batch(const pipeline::Batch& batch) {
  const auto& types = session_.recording.events();
  if (!batch.has_sample_records() ||
      std::ranges::none_of(types, &formats::Attr::has_stack_dumps, &pipeline::EventType::attr))
    return Stage::on_batch(batch);
  for (const auto& sample : batch.events) {
    if (types[sample.attr].attr.has_stack_dumps()) {
      unwind(sample);
    } else {
      out_.pass(sample);
    }
    if (out_.is_full()) out_.send(*this);
  }
  out_.send(*this);
}

void Unwinder::unwind(const pipeline::Event& sample) {
  const auto& layout = session_.recording.layout(sample);
  const auto tail = layout.tail(sample.bytes());
  const std::string& architecture = session_.recording.architecture();
  const formats::Abi* abi = formats::Abi::find(architecture, tail.user_registers.abi);
  if (abi == nullptr && tail.user_registers.mask != 0) {
    const auto problem = fmt::format(
        "stack dumps of {}{} tasks cannot be unwound",
        tail.user_registers.abi == formats::Registers::kAbi32 ? "32-bit " : "", architecture);
    if (is_required_) throw std::runtime_error(problem);
    session_.messages.warn(problem);
  }
  const auto state =
      abi != nullptr && !formats::is_guest(sample.mode())
          ? formats::FrameState::from_sample(*abi, tail.user_registers, tail.user_stack)
          : std::nullopt;

  chain_.clear();
  for (std::size_t i = 0;
       i < tail.callchain.size() && (!state || tail.callchain[i] != formats::context::kUser); ++i)
    chain_.push_back(tail.callchain[i]);
  if (state)
    ++endings_[static_cast<u8>(walk(*state, *abi, session_.thread_of(sample).process->maps))];
  layout.replace_callchain(sample.bytes(), chain_, true, record_);
  out_.make(record_, sample).unwound = true;
}

Unwinder::Ending Unwinder::walk(formats::FrameState state, const formats::Abi& abi,
                                const pipeline::AddressSpace& maps) {
  constexpr std::size_t kMostFrames = 4096;
  chain_.push_back(formats::context::kUser);
  bool was_interrupted = true;
  bool file_was_missing = false;
  for (std::size_t depth = 0; depth < kMostFrames; ++depth) {
    const u64 address = state.program_counter();
    const auto& answer =
        session_.unwind_rules.at(maps, address - (was_interrupted ? 0 : 1), abi.register_count);
    if (answer.code == Code::unmapped && depth > 0) break;
    // Nothing calls a signal trampoline, so its address is exact too.
    const bool is_signal_frame =
        answer.rule.is_signal_frame || answer.code == Code::arm64_signal_return;
    chain_.push_back(address + (depth > 0 && (was_interrupted || is_signal_frame) ? 1 : 0));
    file_was_missing = file_was_missing || answer.code == Code::without_file;

    Step step = Step::stuck;
    if (answer.code == Code::with_rule) {
      step = state.step(answer.rule);
    } else if (answer.code == Code::arm64_signal_return) {
      step = state.step_through_arm64_signal_frame();
    } else if (answer.code == Code::plt_stub && was_interrupted) {
      step = state.step_by_link_register();
    } else if (answer.code != Code::unmapped) {
      step = state.step_by_frame_pointer();
    }
    if (step == Step::outermost && answer.code != Code::without_file) return Ending::whole;
    if (step == Step::stack_too_short && !file_was_missing) return Ending::dump_too_short;
    if (step != Step::done) break;
    was_interrupted = is_signal_frame;
  }
  return file_was_missing ? Ending::file_missing : Ending::no_way_on;
}

void Unwinder::on_end() {
  constexpr std::array kCauses{
      "", "the stack dump is too short (record with a larger --call-graph dwarf,SIZE)",
      "a binary is missing (see --symfs and --buildid-dir)",
      "code has no unwind tables and no frame pointer"};
  const auto total = static_cast<double>(std::accumulate(endings_.begin(), endings_.end(), u64{0}));
  const double early = total - static_cast<double>(endings_[0]);
  // Every run has a few, while a program is being loaded.
  if (early > 0 && (early >= total / 200 || endings_[static_cast<u8>(Ending::file_missing)] > 0)) {
    std::string text =
        fmt::format("{:.1f}% of {} user stacks end early:", 100 * early / total, total);
    for (std::size_t cause = 1; cause < endings_.size(); ++cause) {
      if (endings_[cause] > 0)
        text += fmt::format(" {} because {};", endings_[cause], kCauses[cause]);
    }
    session_.messages.warn(text.substr(0, text.size() - 1));
  }
  Stage::on_end();
}
}  // namespace pipex::stages
