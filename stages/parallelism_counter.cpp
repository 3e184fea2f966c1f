#include "stages/parallelism_counter.h"

#include <fmt/core.h>

namespace pipex::stages {

using formats::Attr;
using pipeline::SwitchSources;

namespace {
constexpr std::size_t kMostCpus = 65535;

std::size_t cpu_count_of(const pipeline::Recording& recording) {
  const Bytes counts = recording.feature_body(formats::feature::kCpuCount);
  const u32 count = counts.size() >= sizeof(u32) ? formats::load<u32>(counts.data()) : 0;
  return count == 0 ? kMostCpus : std::min<std::size_t>(count, kMostCpus);
}
}  // namespace

ParallelismCounter::ParallelismCounter(const Parts& parts, pipeline::Weighing weighing)
    : parts_(parts),
      weighs_latency_(weighing == pipeline::Weighing::latency),
      sources_(parts.recording),
      cpu_count_(cpu_count_of(parts.recording)) {
  if (!parts.recording.events().empty()) check_sources();
}

void ParallelismCounter::check_sources() const {
  const pipeline::Recording& recording = parts_.recording;
  const char* lack = nullptr;
  if (!recording.samples_any(formats::field::kTime)) {
    lack = "no timestamps";
  } else if (const pipeline::EventType* event = sources_.on_cpu_event(); event == nullptr) {
    if (weighs_latency_ || !sources_.has_switch_records())
      lack = "no samples of a clock or of cycles";
  } else if (!sources_.has_switch_records() && !event->attr.is_clock() &&
             !event->attr.has(Attr::Flag::frequency)) {
    lack = "neither switch records nor samples at a known rate";
  }
  if (lack != nullptr)
    throw std::runtime_error(
        fmt::format("latency needs to know when threads ran, and {} has {}; use `pipex record "
                    "--latency`, or `perf record -e cpu-clock --switch-events -g`",
                    recording.origin.name, lack));
}

void ParallelismCounter::process(pipeline::SampleBatch& batch) {
  const auto set_count = [this](pipeline::Sample& sample, std::size_t count) {
    sample.parallelism = static_cast<u16>(std::clamp<std::size_t>(count, 1, cpu_count_));
  };
  if (sources_.has_switch_records()) {
    auto next = batch.samples.begin();
    for (const pipeline::Event& event : batch.events) {
      if (!event.is_sample()) follow_record(event);
      for (; next != batch.samples.end() && next->record == event.data; ++next)
        set_count(*next, count_by_switches(*next, batch.thread_of(*next)));
    }
  } else {
    for (pipeline::Sample& sample : batch.samples)
      set_count(sample, count_by_samples(sample, batch.thread_of(sample).tid));
  }
  if (!weighs_latency_) return;
  std::erase_if(batch.samples, [&](const pipeline::Sample& sample) {
    return !follows_time(sample) || batch.thread_of(sample).tid == 0;
  });
  for (pipeline::Sample& sample : batch.samples) {
    sample.period /= sample.parallelism;
    sample.event = 0;
  }
}

void ParallelismCounter::follow_record(const pipeline::Event& event) {
  if (event.type == formats::RecordType::lost) {
    running_.clear();  // Running threads are added again at their next samples.
  } else if (event.type == formats::RecordType::exit) {
    running_.erase(formats::TaskRecord::decode(event.bytes()).tid);
  } else if (event.type == formats::RecordType::comm) {
    const auto comm = formats::CommRecord::decode(event.bytes());
    // Exec may change the TID. The next sample adds the new TID, unless it was filtered out.
    if (comm.is_exec)
      running_.erase(parts_.tasks.host().thread(comm.pid, comm.tid).tid_before_exec);
  } else if (SwitchSources::is_switch_record(event)) {
    const formats::SampleId id = parts_.recording.sample_id(event);
    if (SwitchSources::is_departure(event) || SwitchSources::ends_selection(event)) {
      running_.erase(id.tid);
    } else if (id.tid > 0 && !parts_.tasks.host().thread(id.pid, id.tid).has_exited) {
      running_.emplace(id.tid, 0);
    }
  }
}

// There is no switch-in record for a thread that was running when the recording began, and no last
// switch-out record for a thread that has exited.
std::size_t ParallelismCounter::count_by_switches(const pipeline::Sample& sample,
                                                  const pipeline::SampledThread& thread) {
  // A waker may be a task that is not recorded.
  if (thread.tid == 0 || sources_.role_of_event(sample.event) == SwitchSources::Role::wake_up)
    return running_.size();
  const pipeline::Thread* known = parts_.tasks.host().find_thread(thread.tid);
  if (thread.tid < 0 || (known != nullptr && known->has_exited)) return running_.size() + 1;
  running_.emplace(thread.tid, 0);
  return running_.size();
}

std::size_t ParallelismCounter::count_by_samples(const pipeline::Sample& sample, i32 tid) {
  for (; !expiries_.empty() &&
         (expiries_.top().first <= sample.time || expiries_.size() > 2 * kMostCpus);
       expiries_.pop()) {
    const auto [time, key] = expiries_.top();
    if (const auto found = running_.find(key); found != running_.end() && found->second == time)
      running_.erase(found);
  }
  const i32 key = sample.cpu >= 0 ? sample.cpu : tid;
  if (tid == 0 || !follows_time(sample))
    return running_.size() + (tid == 0 || running_.contains(key) ? 0 : 1);
  const Attr& attr = parts_.recording.events()[sample.event].attr;
  const u64 interval = attr.is_clock() ? sample.period : attr.sampling_interval();
  const bool has_kept_running = running_.contains(key);
  // An eighth more covers a timer that fires late.
  expiries_.emplace(running_[key] = sample.time + interval + interval / 8, key);
  if (has_kept_running)
    std::tie(last_count_, last_count_until_) =
        std::pair(running_.size(), sample.time + 4 * interval);
  // A thread that resumes has probably taken the CPU of another that is still counted as running.
  const bool has_replaced_one =
      sample.cpu < 0 && sample.time < last_count_until_ && running_.size() > last_count_;
  return running_.size() - (has_replaced_one ? 1 : 0);
}

}  // namespace pipex::stages
