#include "pipeline/processes/machine.h"

namespace pipex::pipeline {
namespace {
// Samples can follow an exit. These bounds do not depend on the budget, so results do not either.
constexpr std::size_t kMostExitedThreads = 4096;
constexpr std::size_t kMostExitedMaps = 32768;
constexpr u64 kMostExitedDsoBytes = 2 * kMiB;
constexpr std::size_t kLeastExitedThreads = 16;
constexpr u64 kBytesPerThread =
    sizeof(Thread) + sizeof(Process) + sizeof(JitSource) + sizeof(JitProcess) + 176;

std::shared_ptr<JitSource> new_jit_source(std::shared_ptr<JitProcess> writer,
                                          std::shared_ptr<JitSource> parent = nullptr) {
  // An endless chain of forks must not hold an endless chain of sources.
  constexpr unsigned kMostAncestors = 32;
  if (parent && parent->ancestors == kMostAncestors) parent = parent->parent;
  const unsigned ancestors = parent ? parent->ancestors + 1 : 0;
  return std::make_shared<JitSource>(JitSource{.writer = std::move(writer),
                                               .dump_path = "",
                                               .parent = std::move(parent),
                                               .ancestors = ancestors});
}
}  // namespace

void Process::add_jitdump(const std::string& path) {
  if (!jit->dump_path.empty() && jit->dump_path != path) jit = new_jit_source(jit->writer, jit);
  jit->dump_path = path;
  jit->has_files = true;
}

Machine::Machine(i32 id, MapContext& context)
    : kernel{AddressSpace(context), AddressSpace(context)},
      id_(id),
      context_(context),
      charge_(context.budget, Owner::processes, sizeof(Machine) + kKiB) {}

const std::shared_ptr<const KernelMaps>& Machine::kernel_snapshot() {
  if (!kernel_snapshot_ || kernel_snapshot_->stamp() != kernel.stamp())
    kernel_snapshot_ = std::make_shared<const KernelMaps>(kernel);
  return kernel_snapshot_;
}

Thread& Machine::find_or_add(i32 pid, i32 tid) {
  const auto found = threads_.find(tid);
  if (found != threads_.end() && (found->second->process->pid == pid || pid == -1))
    return *found->second;
  const auto known = processes_.find(pid);
  auto process = known != processes_.end() ? known->second : new_process(pid);
  if (found == threads_.end()) return add_thread(tid, std::move(process));
  // The tid was reused with no FORK recorded, or it is the -1 of any dying thread. The thread
  // moves, and keeps its name.
  Thread& moved = *found->second;
  ++process->threads;
  ++process->live_threads;
  leave_process(moved);
  moved.process = std::move(process);
  moved.has_exited = false;
  moved.identity = moved.serial = ++context_.last_stamp;
  return moved;
}

std::shared_ptr<Process> Machine::new_process(i32 pid) {
  auto jit = new_jit_source(std::make_shared<JitProcess>(JitProcess{pid}));
  return processes_[pid] =
             std::make_shared<Process>(Process{pid, AddressSpace(context_), std::move(jit)});
}

Thread& Machine::add_thread(i32 tid, std::shared_ptr<Process> process) {
  ++process->threads;
  ++process->live_threads;
  // The process looked finished when all known threads had exited, but it has another thread.
  if (u64& end = process->jit->writer->end; end != 0) end = 0;
  forget(tid);
  charge_.add(kBytesPerThread);
  std::string name = tid == 0 ? "swapper" : ':' + std::to_string(tid);
  const u32 serial = ++context_.last_stamp;
  return *(threads_[tid] = std::make_unique<Thread>(Thread{.tid = tid,
                                                           .comm = std::move(name),
                                                           .serial = serial,
                                                           .identity = serial,
                                                           .process = std::move(process)}));
}

void Machine::leave_process(const Thread& thread) {
  const auto& process = thread.process;
  if (!thread.has_exited) --process->live_threads;
  if (--process->threads > 0) return;
  const auto listed = processes_.find(process->pid);
  if (listed != processes_.end() && listed->second == process) processes_.erase(listed);
}

void Machine::forget(i32 tid) {
  const auto found = threads_.find(tid);
  if (found == threads_.end()) return;
  leave_process(*found->second);
  recent_[static_cast<u32>(tid) % recent_.size()] = nullptr;
  threads_.erase(found);
  charge_.set(charge_.bytes() - kBytesPerThread);
}

const Thread* Machine::only_live_thread_beside(const Thread& leader) const {
  if (leader.process->live_threads == (leader.has_exited ? 0 : 1)) return nullptr;
  const Thread* only = nullptr;
  for (const auto& [tid, other] : threads_) {
    if (other->process != leader.process || other->has_exited || tid == leader.tid || tid < 0)
      continue;
    if (only != nullptr) return nullptr;
    only = other.get();
  }
  return only;
}

const Thread* Machine::find_running_thread(i32 tid) const {
  const Thread* known = find_thread(tid);
  const bool is_exited_leader = known != nullptr && known->has_exited && known->process->pid == tid;
  const Thread* in_exec = is_exited_leader ? only_live_thread_beside(*known) : nullptr;
  return in_exec != nullptr ? in_exec : known;
}

boost::unordered_flat_set<i64> Machine::thread_identities() const {
  boost::unordered_flat_set<i64> identities;
  for (const auto& [tid, known] : threads_) identities.insert(known->identity);
  return identities;
}

void Machine::rename(const formats::CommRecord& comm, u64 time) {
  constexpr std::size_t kLongestName = 256;
  Thread& renamed = thread(comm.pid, comm.tid);
  renamed.comm = comm.name.substr(0, kLongestName);
  renamed.serial = ++context_.last_stamp;
  if (!comm.is_exec) return;
  // At exec, all other threads have exited, including the leader if a non-leader execs. That thread
  // takes over the leader's TID, and there is no EXIT record for its old TID.
  const Thread* in_exec = only_live_thread_beside(renamed);
  renamed.tid_before_exec = in_exec != nullptr ? in_exec->tid : 0;
  if (in_exec != nullptr) renamed.identity = in_exec->identity;
  if (renamed.has_exited) ++renamed.process->live_threads;
  renamed.has_exited = false;
  if (in_exec != nullptr) exit({.pid = comm.pid, .tid = in_exec->tid}, time);
  renamed.process->maps.clear();
  const auto writer = renamed.process->jit->writer;
  if (writer->start == 0) writer->start = time;
  writer->end = 0;
  renamed.process->jit = new_jit_source(writer);
}

void Machine::fork(const formats::TaskRecord& task, u64 time) {
  const Thread parent = thread(task.parent_pid, task.parent_tid);
  std::shared_ptr<Process> process = parent.process;
  if (task.pid != task.parent_pid) {
    const auto known = processes_.find(task.pid);
    // Some recorders name the parent process, not the leader, as the parent of a running thread.
    const bool joins = task.pid != task.tid && known != processes_.end();
    process = joins ? known->second : new_process(task.pid);
    if (!joins && !task.was_running) {
      process->maps = parent.process->maps;
      process->has_jitted_files = parent.process->has_jitted_files;
      process->jit = new_jit_source(process->jit->writer, parent.process->jit);
      process->jit->writer->start = time;
      process->in_other_mount_namespace = parent.process->in_other_mount_namespace;
    }
  }
  Thread& child = add_thread(task.tid, std::move(process));
  child.parent_tid = task.parent_tid;
  if (parent.comm != ':' + std::to_string(parent.tid)) child.comm = parent.comm;
}

void Machine::exit(const formats::TaskRecord& task, u64 time) {
  const auto found = threads_.find(task.tid);
  if (found == threads_.end() || found->second->has_exited) return;
  found->second->has_exited = true;
  Process& process = *found->second->process;
  const bool has_ended = --process.live_threads == 0;
  if (has_ended) process.jit->writer->end = time;
  exited_.push_back({task.tid, found->second->serial, has_ended ? process.maps.size() : 0,
                     has_ended ? process.own_dso_bytes : 0});
  exited_maps_ += exited_.back().maps;
  exited_dso_bytes_ += exited_.back().dso_bytes;
  while ((exited_maps_ > kMostExitedMaps || exited_dso_bytes_ > kMostExitedDsoBytes) &&
         exited_.size() > exited_without_maps_ + kLeastExitedThreads)
    drop_exited_maps();
  if (exited_.size() <= kMostExitedThreads) return;
  if (exited_without_maps_ == 0) drop_exited_maps();
  const Exited oldest = exited_.front();
  exited_.pop_front();
  --exited_without_maps_;
  const auto still = threads_.find(oldest.tid);
  if (still != threads_.end() && still->second->serial == oldest.serial) forget(oldest.tid);
}

// The thread keeps its name, which is all that a late sample in the kernel needs.
void Machine::drop_exited_maps() {
  const Exited& oldest = exited_[exited_without_maps_++];
  exited_maps_ -= oldest.maps;
  exited_dso_bytes_ -= oldest.dso_bytes;
  const auto still = threads_.find(oldest.tid);
  if (oldest.maps == 0 || still == threads_.end() || still->second->serial != oldest.serial) return;
  if (Process& process = *still->second->process; process.live_threads == 0) process.maps.clear();
}

Machine& Machines::guest(i32 id) { return guests_.try_emplace(id, id, context_).first->second; }
}  // namespace pipex::pipeline
