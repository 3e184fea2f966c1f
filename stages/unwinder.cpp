#include "stages/unwinder.h"

#include <fmt/core.h>

#include <numeric>

#include "formats/text/runtime_names.h"
#include "pipeline/io/files.h"
#include "pipeline/symbols/chain_repair.h"

namespace pipex::stages {

using pipeline::StackEnding;

namespace {
formats::Words user_part_of(formats::Words chain) {
  for (std::size_t at = 0; at < chain.size(); ++at) {
    if (chain[at] == formats::context::kUser)
      return {chain.bytes().data() + 8 * (at + 1), chain.size() - at - 1};
  }
  return {};
}

// Context markers do not count towards the kernel's depth limit. In code without frame pointers, a
// frame pointer that points at itself also fills the chain, but with an address outside any code.
bool is_at_depth_limit(const pipeline::SampledThread& thread, formats::Words chain,
                       const formats::Attr& attr) {
  constexpr std::size_t kUsualLimit = 127;
  const std::size_t stated = attr.get(formats::Attr::kMostFrames);
  const std::size_t limit = stated != 0 ? stated : kUsualLimit;
  if (chain.size() <= limit || thread.maps.find(chain[chain.size() - 1]) == nullptr) return false;
  std::size_t frames = 0;
  formats::for_each_frame(chain, formats::CpuMode::user,
                          [&frames](u64, formats::CpuMode, bool) { ++frames; });
  return frames == limit;
}
}  // namespace

Unwinder::LinkRegister Unwinder::link_register() const {
  const std::string& architecture = parts_.recording.architecture();
  if (architecture.starts_with("ppc") || architecture.starts_with("powerpc"))
    return LinkRegister::powerpc;
  return architecture == "aarch64" ? LinkRegister::arm64 : LinkRegister::none;
}

void Unwinder::process(pipeline::SampleBatch& batch) {
  const pipeline::Recording& recording = parts_.recording;
  const LinkRegister link = link_register();
  if (!recording.has_stack_dumps() && !marks_cut_stacks_ && link == LinkRegister::none &&
      !recording.samples_any(formats::field::kBranchStack))
    return;
  const auto scratch =
      scratch_.borrow([this] { return std::make_unique<Scratch>(parts_.unwind_rules); });
  scratch->rules.begin();
  const pipeline::Sample* previous = nullptr;
  for (pipeline::Sample& sample : batch.samples) {
    // The dump follows the callchain, and most walks stay near its start.
    if (recording.has_stack_dumps() && &sample != &batch.samples.back()) {
      const Bytes record = formats::record_at((&sample + 1)->record);
      formats::prefetch_all(record.first(std::min<u64>(record.size(), 4 * kKiB)));
      formats::prefetch(&record.back());  // It says how much of the dump is used.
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
  sample.is_unwound = type.attr.has_stack_dumps() ||
                      (marks_cut_stacks_ && is_at_depth_limit(thread, sample.chain(), type.attr));
  if (!sample.is_unwound && marks_cut_stacks_ && !user_part_of(sample.chain()).empty())
    end_stack(StackEnding::whole, scratch);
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
  const formats::Attr& attr = parts_.recording.events()[sample.record_event].attr;
  const u64 size = tail.user_stack.size();
  const u64 asked_size = attr.get(formats::Attr::kStackSize);
  if (std::max(size, asked_size) > formats::Attr::kLargeDump) has_largest_dumps_ = true;
  const formats::Words kernel_chain = user_part_of(sample.chain());
  const bool is_chain_cut = is_at_depth_limit(thread, sample.chain(), attr);
  // Trust the kernel's callchain only if no stack dump was requested. A dump that is empty because
  // the stack's page is untouched does not make the callchain reliable.
  if (asked_size == 0 && kernel_chain.size() > 1)
    return end_stack(is_chain_cut ? StackEnding::too_deep : StackEnding::whole, scratch);
  if (tail.user_registers.mask == 0) return;
  const formats::Abi* abi =
      formats::Abi::find(parts_.recording.architecture(), tail.user_registers.abi);
  if (abi == nullptr) return refuse_architecture(tail.user_registers);
  const auto state = thread.is_in_guest ? std::nullopt
                                        : formats::FrameState::from_sample(
                                              *abi, tail.user_registers, tail.user_stack);
  if (!state) return;
  pipeline::StackWalk walk{
      .abi = *abi,
      .maps = thread.maps,
      .rules = scratch.rules,
      .has_jitdump = thread.has_jitdump,
      .kernel_chain = kernel_chain,
      .is_kernel_chain_cut = is_chain_cut,
      .starts_thread = [this, &thread](u64 address) { return starts_thread(thread, address); }};
  if (thread.jit) {
    walk.generated_rule_at = [&](u64 address) {
      const auto lock = parts_.budget.lock_evictable();
      return parts_.generated_code.rule_at(*thread.jit, address, sample.time, *abi);
    };
  }
  scratch.chain.erase(std::ranges::find(scratch.chain, formats::context::kUser),
                      scratch.chain.end());
  StackEnding ending = walk.run(*state, scratch.chain);
  // The kernel stops copying at a page that is not in memory, however much was asked for.
  if (ending == StackEnding::dump_too_short && size != asked_size &&
      size <= formats::Attr::kLargeDump &&
      (size == 0 || (state->stack_start() + size) % (4 * kKiB) == 0))
    ending = StackEnding::untouched_page;
  end_stack(ending, scratch);
}

void Unwinder::end_stack(StackEnding ending, Scratch& scratch) const {
  ++scratch.endings[static_cast<u8>(ending)];
  if (marks_cut_stacks_ && ending != StackEnding::whole)
    scratch.chain.push_back(formats::kTruncatedStack);
}

// Without its debug file, the C library has no symbols for the functions that start threads.
bool Unwinder::starts_thread(const pipeline::SampledThread& thread, u64 address) const {
  const std::string name =
      parts_.locations.function_at(thread, address, formats::CpuMode::user).name;
  return name.empty() ? formats::has_start_up_code(
                            pipeline::base_name_of(thread.maps.find(address)->dso->path))
                      : formats::starts_program_or_thread(name);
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
  const std::array causes{
      "",
      has_largest_dumps_
          ? "the stack dump is too short (build with -fno-omit-frame-pointer)"
          : "the stack dump is too short (record with a larger --call-graph dwarf,SIZE)",
      "a binary is missing (see --symfs and --buildid-dir)",
      "code has no unwind tables and no frame pointer",
      "they have more frames than sysctl kernel.perf_event_max_stack allows",
      "their code is not mapped, as during an exec, or under perf -t if another thread loaded it",
      "the stack dump ends at a page that was never touched (build with -fno-omit-frame-pointer)",
      "their threads already waited in a frame of unknown size (record from the program's start)",
      "Go had switched stacks (record with -g, and build C code with -fno-omit-frame-pointer)"};
  const auto total = static_cast<double>(std::accumulate(endings_.begin(), endings_.end(), u64{0}));
  const double early = total - static_cast<double>(endings_[0]);
  // Every run has a few, while a program is being loaded.
  if (early > 0 &&
      (early >= total / 200 || endings_[static_cast<u8>(StackEnding::file_missing)] > 0)) {
    std::string text =
        fmt::format("{:.1f}% of {} user stacks end early:", 100 * early / total, total);
    for (std::size_t cause = 1; cause < endings_.size(); ++cause) {
      if (endings_[cause] > 0)
        text += fmt::format(" {} because {};", endings_[cause].load(), causes[cause]);
    }
    parts_.messages.warn(text.substr(0, text.size() - 1));
  }
}

}  // namespace pipex::stages
