#include "stages/exit_finder.h"

#include "formats/perf/records.h"
#include "pipeline/recording/reader.h"

namespace pipex::stages {
namespace {

struct JitFileUse {
  i32 pid;
  std::string jitdump;  // Empty for the perf map.
};

// If the record starts or maps code in a process that has a perf map, or announces a jitdump.
std::optional<JitFileUse> jit_file_use_by(const pipeline::Event& event, pipeline::JitFiles& files) {
  std::optional<i32> pid;
  if (event.is_map()) {
    const auto map = formats::MmapRecord::decode(event.bytes());
    if (map.announces_jitdump()) return JitFileUse{map.pid, std::string(map.path)};
    pid = map.pid;
  } else if (event.type == formats::RecordType::fork) {
    pid = formats::TaskRecord::decode(event.bytes()).pid;
  }
  return pid && files.may_have_perf_map(*pid) ? std::optional(JitFileUse{*pid, ""}) : std::nullopt;
}

class ExitCollector final : public pipeline::Stage {
 public:
  ExitCollector(pipeline::ProcessEnds& ends, pipeline::JitFiles& files)
      : ends_(ends), files_(files) {}
  void on_batch(const pipeline::Batch& batch) override {
    for (const auto& event : batch.events) {
      if (event.is_sample()) continue;
      if (const auto use = jit_file_use_by(event, files_)) ends_.watch(use->pid);
      // A file's records are not in time order, so an exit can come before the start.
      if (event.type == formats::RecordType::exit) {
        const i32 pid = formats::TaskRecord::decode(event.bytes()).pid;
        if (files_.may_have_perf_map(pid)) ends_.watch(pid);
      }
      ends_.note(event);
    }
  }

 private:
  pipeline::ProcessEnds& ends_;
  pipeline::JitFiles& files_;
};

}  // namespace

ExitFinder::ExitFinder(const Parts& parts, const pipeline::Input& input)
    : parts_(parts),
      input_(input),
      files_(parts.options, parts.recording, parts.host),
      held_({parts.services.budget, parts.scratch}),
      out_(parts.services.budget) {}

void ExitFinder::on_batch(const pipeline::Batch& batch) {
  if (!parts_.recording.has_times_on_all_records()) return Stage::on_batch(batch);
  for (const auto& event : batch.events) {
    if (!event.is_sample() && !has_read_exits_) check_for_later_write(event);
  }
  if (!awaited_write_) return Stage::on_batch(batch);
  for (const auto& event : batch.events) {
    if (event.time != 0) held_.push(event);
    if (event.time == 0) Stage::on_batch({std::span(&event, 1)});
  }
  const u64 time = batch.events.back().time;
  if (!held_.fits() || (time != 0 && !parts_.host.is_after(*awaited_write_, time))) release();
}

void ExitFinder::check_for_later_write(const pipeline::Event& event) {
  pipeline::ProcessEnds& ends = parts_.recording.process_ends;
  const auto use = jit_file_use_by(event, files_);
  if (!use && event.type != formats::RecordType::fork && event.type != formats::RecordType::exit)
    return;
  const auto lock =
      parts_.services.budget.lock_evictable();  // The workers read the exits under it.
  const auto written_at =
      use ? files_.later_write(use->pid, use->jitdump, event.time) : std::nullopt;
  if (written_at && input_.is_regular_file()) return read_exits_from_file();
  if (written_at) {
    ends.watch(use->pid);
    awaited_write_ = std::max(awaited_write_.value_or(0), *written_at);
  }
  ends.note(event);
}

void ExitFinder::read_exits_from_file() {
  has_read_exits_ = true;
  pipeline::Messages unheard([](const std::string&) {});
  pipeline::Recording recording(parts_.services.budget);
  ExitCollector collector(parts_.recording.process_ends, files_);
  try {
    pipeline::read_recording(input_, {parts_.services.budget, unheard, parts_.services.workers},
                             recording, collector);
  } catch (const formats::DecodeError&) {
    return;  // The first reading reports the damage when it gets there.
  }
}

void ExitFinder::release() {
  awaited_write_.reset();
  Buffer record;
  while (!held_.empty()) {
    const pipeline::Event event = held_.read(held_.front(), record);
    out_.make(record, event);
    held_.pop(event);
    if (!out_.is_full() && !held_.empty()) continue;
    out_.send(*this);
    parts_.services.budget.enforce_limit();
  }
}

// The end of a round promises that no older event follows, so drop it while events are held.
void ExitFinder::on_round() {
  if (!awaited_write_) Stage::on_round();
}

// A live stream may never reach the awaited time, if the process was the last one in it.
void ExitFinder::on_silence(u64 nanoseconds) {
  constexpr u64 kLongestWait = 2'000'000'000;
  if (awaited_write_ && nanoseconds < kLongestWait) return;
  if (awaited_write_) {
    release();
    Stage::on_pause();
  }
  Stage::on_silence(nanoseconds);
}

void ExitFinder::on_end() {
  release();
  Stage::on_end();
}

}  // namespace pipex::stages
