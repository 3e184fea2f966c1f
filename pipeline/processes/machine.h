#pragma once
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>
#include <map>
#include <string>

#include "formats/perf/records.h"
#include "pipeline/binaries/jit_process.h"
#include "pipeline/event.h"
#include "pipeline/processes/address_space.h"

namespace pipex::pipeline {
class JitCode;

// Where the names of a process's generated code are, once someone asks for them.
struct JitSource {
  std::shared_ptr<JitProcess> writer;  // One for all of a process's sources.
  std::string dump_path;
  std::shared_ptr<JitSource> parent;  // A fork runs the code that its parent made.
  std::shared_ptr<JitCode> code = nullptr;
  unsigned ancestors = 0;
  // Whether it or an ancestor has a perf map or jitdump, and the input epoch of the last check.
  bool has_files = false;
  std::optional<u64> checked_in = {};
};

struct Process {
  i32 pid = 0;
  AddressSpace maps;
  std::shared_ptr<JitSource> jit;
  bool in_other_mount_namespace = false;
  std::size_t threads = 0, live_threads = 0;
  bool has_jitted_files = false;
  u64 own_dso_bytes = 0;  // Of the DSOs that it was the first to map.

  // A process may hold several runtimes.
  void add_jitdump(const std::string& path);
};

struct Thread {
  i32 tid = 0, parent_tid = -1;
  std::string comm;
  u32 serial = 0;  // Changes with the name, so it can key a cache.
  // A thread that execs takes over the TID of its leader. It keeps its identity, which no other
  // thread has.
  u32 identity = 0;
  i32 tid_before_exec = 0;  // Zero unless the latest exec changed it.
  bool has_exited = false;
  std::shared_ptr<Process> process;
};

// The tasks and the kernel of the host or of one guest.
class Machine {
 public:
  static constexpr i32 kHost = -1, kDefaultGuest = 0;

  Machine(i32 id, MapContext& context);

  i32 id() const { return id_; }
  // Made on first mention. The reference is good until the next fork or exit.
  Thread& thread(i32 pid, i32 tid) {
    Thread*& recent = recent_[static_cast<u32>(tid) % recent_.size()];
    if (recent == nullptr || recent->tid != tid || recent->process->pid != pid)
      recent = &find_or_add(pid, tid);
    return *recent;
  }
  // Null if there is none yet. It changes nothing.
  const Thread* find_thread(i32 tid) const {
    const auto found = threads_.find(tid);
    return found != threads_.end() ? found->second.get() : nullptr;
  }

  // The thread that has this TID now. If the TID is that of an exited leader, this may be another
  // thread of the process, which is taking over the TID in exec.
  const Thread* find_running_thread(i32 tid) const;

  void rename(const formats::CommRecord& comm, u64 time);
  void fork(const formats::TaskRecord& task, u64 time);
  void exit(const formats::TaskRecord& task, u64 time);
  boost::unordered_flat_set<i64> thread_identities() const;

  KernelMaps kernel;
  // The same snapshot for as long as the maps stay the same.
  const std::shared_ptr<const KernelMaps>& kernel_snapshot();

 private:
  struct Exited {
    i32 tid;
    u32 serial;
    std::size_t maps;  // This and `dso_bytes` count what is kept only for exited threads.
    u64 dso_bytes;
  };
  const Thread* only_live_thread_beside(const Thread& leader) const;
  Thread& find_or_add(i32 pid, i32 tid);
  std::shared_ptr<Process> new_process(i32 pid);
  Thread& add_thread(i32 tid, std::shared_ptr<Process> process);
  void leave_process(const Thread& thread);
  void forget(i32 tid);
  void drop_exited_maps();

  i32 id_;
  MapContext& context_;
  std::shared_ptr<const KernelMaps> kernel_snapshot_;
  boost::unordered_flat_map<i32, std::unique_ptr<Thread>> threads_;
  boost::unordered_flat_map<i32, std::shared_ptr<Process>> processes_;
  std::array<Thread*, 64> recent_{};
  std::deque<Exited> exited_;
  std::size_t exited_maps_ = 0, exited_without_maps_ = 0;
  u64 exited_dso_bytes_ = 0;
  Charge charge_;
};

// The host and its guests.
class Machines {
 public:
  explicit Machines(MemoryBudget& budget) : context_{budget}, host_(Machine::kHost, context_) {}

  Machine& host() { return host_; }
  // Made on first mention.
  Machine& guest(i32 id);
  // The guest that this host process runs, or else the default one.
  Machine& guest_run_by(i32 pid) {
    return guest(guests_.contains(pid) ? pid : Machine::kDefaultGuest);
  }
  bool has_guests() const { return !guests_.empty(); }

 private:
  MapContext context_;
  Machine host_;
  std::map<i32, Machine> guests_;
};
}  // namespace pipex::pipeline
