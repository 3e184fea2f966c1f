#include "stages/symbolizer.h"

namespace pipex::stages {
using formats::CpuMode;
using pipeline::Frame;

namespace {
constexpr std::size_t kFramesInBatch = 4096, kSamplesInBatch = 256;
constexpr std::size_t kLookAhead = 6;  // In samples; about as long as a cache miss takes.
constexpr std::size_t kFramesInRecord = 2 * formats::kMaxRecordSize / 8;
}  // namespace

Symbolizer::Symbolizer(const Parts& parts, const Needs& needs)
    : parts_(parts), needs_(needs), deltas_(parts.recording, parts.tasks.host(), parts.budget) {
  frames_.reserve(kFramesInBatch + kFramesInRecord);
}

void Symbolizer::on_batch(const pipeline::Batch& batch) {
  if (!batch.has_sample_records()) return Stage::on_batch(batch);
  for (auto rest = batch.events; !rest.empty();) {
    if (parts_.locations.is_over_budget()) parts_.locations.clear();
    samples_.clear();
    frames_.clear();
    std::size_t count = 0;
    for (; count < rest.size() && frames_.size() < kFramesInBatch &&
           samples_.size() < kSamplesInBatch && (count == 0 || !parts_.locations.is_over_budget());
         ++count) {
      if (count + 2 * kLookAhead < rest.size())
        formats::prefetch(rest[count + 2 * kLookAhead].data + 24);
      if (count + kLookAhead < rest.size()) prefetch_leaf(rest[count + kLookAhead]);
      add_samples(rest[count]);
    }
    Stage::on_batch({rest.first(count), samples_});
    rest = rest.subspan(count);
  }
}

inline void Symbolizer::prefetch_leaf(const pipeline::Event& event) {
  if (!needs_.leaf) return;
  const auto& layout = parts_.recording.layout(event);
  const pipeline::Machine& host = parts_.tasks.host();
  const u32 stamp = event.mode() == CpuMode::kernel ? host.kernel_stamp()
                                                    : host.likely_stamp(layout.tid(event.data));
  parts_.locations.prefetch(stamp, layout.ip(event.data));
}

[[gnu::always_inline]] inline Frame Symbolizer::resolve(const pipeline::Sample& sample,
                                                        pipeline::Process& process, u64 address,
                                                        CpuMode mode, bool is_return) {
  const u64 inside = address - (is_return ? 1 : 0);
  pipeline::LocationId location = pipeline::kUnmapped;
  if (formats::is_user(mode)) {
    // A guest's addresses mean nothing in the maps of the host process that runs it.
    if (formats::is_guest(mode) == formats::is_guest(sample.event->mode()))
      location = parts_.locations.of_user(process, inside, sample.time);
  } else if (formats::is_kernel(mode)) {
    location = parts_.locations.of_kernel(parts_.tasks.machine_of(*sample.event, mode), inside);
  }
  return {address, location, mode, is_return};
}

void Symbolizer::add_samples(const pipeline::Event& event) {
  const auto& layout = parts_.recording.layout(event);
  pipeline::Thread& thread = parts_.tasks.thread_of(event);
  pipeline::Process& process = *thread.process;
  pipeline::Sample& sample = samples_.emplace_back();
  sample.event = &event;
  sample.thread = &thread;
  sample.time = event.time;
  sample.period = layout.period(event.data);
  sample.pid = layout.pid(event.data);
  sample.tid = thread.tid;
  sample.cpu = layout.cpu(event.data);
  sample.attr = event.attr;
  if (needs_.leaf) sample.leaf = resolve(sample, process, layout.ip(event.data), event.mode());
  if (needs_.stack) add_stack(sample, process);
  if (needs_.branches) add_branches(sample, process);
  if (needs_.data && layout.has(formats::field::kAddr)) {
    const u64 address = layout.address(event.data);
    sample.data = resolve(sample, process, address,
                          parts_.tasks.mode_of_address(event, process.maps, address));
  }
  if (!layout.has(formats::field::kRead)) return;

  pipeline::Sample counted = sample;
  samples_.pop_back();
  const bool has_counters =
      deltas_.for_each(event, [&](std::size_t, u16 attr, u64 gain, const auto&) {
        counted.attr = attr;
        counted.period = gain;
        if (gain != 0) samples_.push_back(counted);
      });
  if (!has_counters) samples_.push_back(counted);
}

void Symbolizer::add_stack(pipeline::Sample& sample, pipeline::Process& process) {
  const auto& layout = parts_.recording.layout(*sample.event);
  const std::size_t first = frames_.size();
  formats::for_each_frame(layout.callchain(sample.event->bytes()), CpuMode::user,
                          [&](u64 address, CpuMode mode, bool is_return) {
                            frames_.emplace_back() =
                                resolve(sample, process, address, mode, is_return);
                          });
  if (layout.has_branch_call_stack()) add_branch_call_stack(sample, process, first);
  sample.stack =
      std::span(frames_).subspan(first, std::min(frames_.size() - first, needs_.most_frames));
}

// With --call-graph lbr the CPU's list of open calls takes the place of the user frames.
void Symbolizer::add_branch_call_stack(const pipeline::Sample& sample, pipeline::Process& process,
                                       std::size_t first) {
  const auto calls = parts_.recording.layout(*sample.event).tail(sample.event->bytes()).branches;
  if (calls.size() == 0) return;
  // The first user frame is where the thread was, which is more exact than the last call's target.
  std::size_t user = first;
  while (user < frames_.size() && !formats::is_user(frames_[user].mode)) ++user;
  if (user == frames_.size())
    frames_.push_back(resolve(sample, process, calls[0].to, CpuMode::user));
  frames_.resize(user + 1);
  for (std::size_t i = 0; i < calls.size(); ++i)
    frames_.push_back(resolve(sample, process, calls[i].from, CpuMode::user));
}

void Symbolizer::add_branches(pipeline::Sample& sample, pipeline::Process& process) {
  const auto branches = parts_.recording.layout(*sample.event).tail(sample.event->bytes()).branches;
  const std::size_t first = frames_.size();
  for (std::size_t i = 0; i < branches.size(); ++i) {
    for (const u64 address : {branches[i].from, branches[i].to}) {
      frames_.push_back(
          resolve(sample, process, address,
                  parts_.tasks.mode_of_address(*sample.event, process.maps, address)));
    }
  }
  sample.branches = std::span(frames_).subspan(first);
}
}  // namespace pipex::stages
