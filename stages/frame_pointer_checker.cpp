#include "stages/frame_pointer_checker.h"

#include <fmt/format.h>
#include <algorithm>

#include "formats/text/runtime_names.h"
#include "pipeline/binaries/dso.h"
#include "pipeline/io/files.h"
#include "pipeline/tables/heaviest.h"

namespace pipex::stages {

void FramePointerChecker::process(pipeline::SampleBatch& batch) {
  constexpr u64 kCheckedAtEachStep = 2048;
  // A checked sample is weighted by the number of samples up to the next checked one.
  for (u64 step = 0; next_checked_ < samples_ + batch.samples.size(); next_checked_ += step) {
    step = 1 + next_checked_ / kCheckedAtEachStep;
    const pipeline::Sample& sample = batch.samples[next_checked_ - samples_];
    if (sample.event == sample.record_event) check(batch.thread_of(sample), sample, step);
  }
  samples_ += batch.samples.size();
}

// A static program contains the C library, so look for start-up functions by name. If it is also
// stripped, accept any stack with at least two callers.
bool FramePointerChecker::ends_in_start_up(const pipeline::SampledThread& thread) {
  constexpr std::size_t kLastFew = 3;
  if (thread.has_jit_files) return false;  // JIT symbols change over time.
  bool has_names = false;
  for (const u64 address : std::span(callers_).last(std::min(callers_.size(), kLastFew))) {
    const std::string name =
        parts_.locations.function_at(thread, address, formats::CpuMode::user).name;
    if (formats::starts_program_or_thread(name)) return true;
    has_names = has_names || !name.empty();
  }
  return !has_names && callers_.size() >= 2;
}

void FramePointerChecker::check(const pipeline::SampledThread& thread,
                                const pipeline::Sample& sample, u64 weight) {
  constexpr std::size_t kMostDsos = 256;
  const bool is_from_lbr = parts_.recording.events()[sample.event].layout.has_branch_call_stack();
  if (sample.is_unwound || is_from_lbr || thread.is_in_guest) return;
  if (const formats::Words chain = sample.chain();
      !chain.empty() && chain[chain.size() - 1] == formats::kTruncatedStack) {
    truncated_weight_ += weight;
    return;
  }
  const pipeline::Map* last = nullptr;
  std::size_t frames = 0;
  callers_.clear();
  bool has_strayed = false;
  bool is_whole = false;
  formats::for_each_frame(
      sample.chain(), formats::CpuMode::user,
      [&](u64 address, formats::CpuMode mode, bool is_return) {
        if (mode != formats::CpuMode::user || has_strayed || is_whole) return;
        const pipeline::Map* map = thread.maps.find(address - (is_return ? 1 : 0));
        // Some runtimes end their chains with a return address of zero.
        has_strayed = map == nullptr || !map->is_code();
        is_whole = has_strayed ? address == 0 && frames > 1
                               : (frames > 0 ? formats::has_start_up_code : formats::is_loader)(
                                     pipeline::base_name_of(map->dso->path));
        if (has_strayed) return;
        if (frames++ > 0) callers_.push_back(address - 1);
        last = map;
      });
  if (last == nullptr) return;
  checked_weight_ += weight;
  if (is_whole || (!has_strayed && frames > 1) || ends_in_start_up(thread)) return;
  broken_weight_ += weight;
  const std::string name = last->dso->short_name();
  if (broken_in_.size() < kMostDsos || broken_in_.contains(name)) broken_in_[name] += weight;
}

void FramePointerChecker::on_end() {
  parts_.recording.tally.cut_stacks += broken_weight_ + truncated_weight_;
  constexpr u64 kLeastBroken = 20;
  constexpr std::size_t kMostNames = 3;
  if (broken_weight_ < kLeastBroken || broken_weight_ < checked_weight_ / 10) return;
  std::vector<std::string> worst = pipeline::heaviest_keys(broken_in_, kMostNames);
  std::erase_if(worst, [this](const auto& dso) { return broken_in_[dso] < broken_weight_ / 20; });
  const std::string names = fmt::to_string(fmt::join(worst, ", "));
  // Printed after the output, where the user will see it.
  parts_.messages.warn_of_many(
      "broken stacks",
      fmt::format("{}% of user stacks are broken, in code without frame pointers ({}), so callers "
                  "are missing "
                  "or wrong; record with --call-graph dwarf, or build with -fno-omit-frame-pointer",
                  100 * broken_weight_ / checked_weight_, names.empty() ? "many DSOs" : names));
}

}  // namespace pipex::stages
