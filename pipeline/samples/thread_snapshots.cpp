#include "pipeline/samples/thread_snapshots.h"

namespace pipex::pipeline {
namespace {

bool has_jitdump(const JitSource& source) {
  for (const JitSource* at = &source; at != nullptr; at = at->parent.get()) {
    if (!at->dump_path.empty()) return true;
  }
  return false;
}

}  // namespace

void ThreadSnapshots::start_batch() {
  note_change();
  spaces_.clear();
  threads_.clear();
}

// A live process may write its perf map at any time, so it is looked for again with more input.
bool ThreadSnapshots::has_jit_files(JitSource& source) const {
  const u64 epoch = parts_.recording.origin.epoch;
  if (source.has_files || std::exchange(source.checked_in, epoch) == epoch) return source.has_files;
  for (const JitSource* at = &source; at != nullptr && !source.has_files; at = at->parent.get())
    source.has_files =
        !at->dump_path.empty() || parts_.jit_files.may_have_perf_map(at->writer->pid);
  return source.has_files;
}

u32 ThreadSnapshots::add(SampleBatch& batch, const formats::SampleId& id, CpuMode mode) {
  const bool is_in_guest = formats::is_guest(mode);
  Machine& host = parts_.tasks.host();
  Machine* guest = is_in_guest || parts_.tasks.has_guests() ? &parts_.tasks.guest_of(id) : nullptr;
  const Thread& thread = (is_in_guest ? *guest : host).thread(id.pid, id.tid);
  const Process& process = *thread.process;
  const bool has_files = has_jit_files(*process.jit);
  const bool has_jit = has_files || !process.maps.generated_code().empty();

  const auto next = static_cast<u32>(batch.threads.size());
  const u32 space = spaces_
                        .try_emplace({has_jit ? process.jit.get() : nullptr, process.maps.stamp(),
                                      host.kernel.stamp(),
                                      guest != nullptr ? guest->kernel.stamp() : 0, is_in_guest},
                                     next)
                        .first->second;
  const u32 index = threads_.try_emplace({space, thread.serial, id.pid}, next).first->second;
  if (index == next) {
    batch.threads.push_back({.pid = id.pid,
                             .tid = thread.tid,
                             .serial = thread.serial,
                             .space = space,
                             .comm = thread.comm,
                             .maps = process.maps,
                             .host_kernel = host.kernel_snapshot(),
                             .guest_kernel = guest != nullptr ? guest->kernel_snapshot() : nullptr,
                             .jit = has_jit ? process.jit : nullptr,
                             .is_in_guest = is_in_guest,
                             .has_jit_files = has_files,
                             .has_jitdump = has_files && has_jitdump(*process.jit)});
  }
  // Which guest a sample is about may depend on its event, too.
  if (guest == nullptr)
    recent_[static_cast<u32>(id.tid) % recent_.size()] = {id.pid, id.tid, index, era_};
  return index;
}

}  // namespace pipex::pipeline
