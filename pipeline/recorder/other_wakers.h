#pragma once

#include <functional>
#include <map>

#include <boost/unordered/unordered_flat_set.hpp>

#include "formats/perf/sample_layout.h"

namespace pipex::pipeline {

// Filters system-wide wake-ups, keeping those in which a timer, an interrupt or an unrecorded task
// wakes a recorded thread. Threads are identified by their TIDs in the initial PID namespace.
class OtherWakers {
 public:
  // In a PID namespace, only a tracepoint has the kernel's number of a thread.
  OtherWakers(const formats::Attr& attr, u32 woken_offset, bool is_in_namespace)
      : layout_(attr), woken_offset_(woken_offset), is_in_namespace_(is_in_namespace) {}

  void note_thread(i32 tid) {
    if (!is_in_namespace_) recorded_.insert(tid);
  }
  void note_tracepoint(i32 tid, Bytes raw) {
    recorded_.insert(tid_at(raw, kCommonPid));
    if (is_in_namespace_) kernels_tids_[tid] = tid_at(raw, kCommonPid);
  }
  // A thread's own events end before it wakes those that wait for its exit.
  void note_exit(i32 tid, u64 time) {
    exits_[is_in_namespace_ ? kernels_tids_[tid] : tid] = time;
    kernels_tids_.erase(tid);
  }

  // A sample waits until all buffers have been read, since its thread may be new in another one.
  void hold(Bytes sample) { held_.insert(held_.end(), sample.begin(), sample.end()); }
  void end_round(const std::function<void(Bytes)>& keep) {
    for (Bytes rest = held_; !rest.empty();) {
      const Bytes sample = rest.first(formats::load<u16>(&rest[6]));
      rest = rest.subspan(sample.size());
      const Bytes raw = layout_.tail(sample).raw;
      const auto exit = exits_.find(tid_at(raw, kCommonPid));
      const bool has_own_sample = exit != exits_.end()
                                      ? layout_.time(sample.data()) < exit->second
                                      : recorded_.contains(tid_at(raw, kCommonPid));
      if (!has_own_sample && recorded_.contains(tid_at(raw, woken_offset_))) keep(sample);
    }
    held_.clear();
    for (const auto& [tid, time] : std::exchange(exits_, {})) recorded_.erase(tid);
  }

 private:
  static constexpr u32 kCommonPid = 4;

  static i32 tid_at(Bytes raw, u32 offset) {
    return offset + sizeof(i32) <= raw.size() ? formats::load<i32>(&raw[offset]) : -1;
  }

  formats::SampleLayout layout_;
  u32 woken_offset_;
  bool is_in_namespace_;
  boost::unordered_flat_set<i32> recorded_;
  std::map<i32, i32> kernels_tids_;
  std::map<i32, u64> exits_;  // Those of this round.
  Buffer held_;
};

}  // namespace pipex::pipeline
