#pragma once

#include "pipeline/profile/raw_namer.h"
#include "pipeline/stage.h"

namespace pipex::stages {

// Takes samples out of the stream and counts them by their raw addresses; each distinct one is
// named later, once, into the builder of the histogram that follows. Samples that must be resolved
// at their own moment pass on: those in generated code, of guests, with counter values, or with a
// stack of branches. The profile is the same either way.
class AddressCounter final : public pipeline::Stage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
    pipeline::Locations& locations;
    pipeline::DsoReader& dso_reader;
    pipeline::MemoryBudget& budget;
    pipeline::WorkerPool& workers;
  };
  struct Options {
    pipeline::Selection selection = {};
    std::size_t most_frames = std::numeric_limits<std::size_t>::max();
  };

  // Whether raw addresses say all that these details need.
  static bool can_count(pipeline::Details details);

  AddressCounter(const Parts& parts, Options options,
                 std::shared_ptr<pipeline::ProfileBuilder> builder, pipeline::SampleCounts& tally);
  pipeline::Contract contract() const override {
    return {.name = "the address counter",
            .needs = pipeline::Flow::tracked,
            .gives_at_most = pipeline::Flow::tracked};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void before_change(pipeline::Change change) override;
  void on_pause() override;
  void on_window_end(const pipeline::Window& window) override;
  void on_end() override;

 private:
  // Pairs of fields. Were they stored one by one, comparing them as words would stall.
  struct TaskKey {
    u64 stamps, serial_and_pid, cpu_attr_and_mode;
    bool operator==(const TaskKey&) const = default;
  };
  struct KnownTask {
    u32 source;
    bool is_selected;
  };

  std::size_t count(std::span<const pipeline::Event> samples);
  bool count(const pipeline::Event& sample);
  KnownTask known_task(const TaskKey& key, const pipeline::Thread& thread, i32 cpu,
                       const pipeline::Event& sample);
  KnownTask learn(const pipeline::Thread& thread, i32 pid, i32 cpu, const pipeline::Event& sample);
  void check_size(const pipeline::Event& sample);
  void name_all();

  Parts parts_;
  Options options_;
  std::shared_ptr<pipeline::ProfileBuilder> builder_;
  pipeline::SampleCounts& tally_;
  pipeline::Details details_;
  bool selects_moments_;
  pipeline::RawCounts counts_;
  pipeline::RawNamer namer_;
  pipeline::RecentCache<TaskKey, KnownTask> known_tasks_;
  std::array<std::pair<TaskKey, KnownTask>, 64> recent_tasks_{};
  u64 most_bytes_, unchecked_bytes_ = 0, process_bytes_at_start_ = 0;
  std::size_t left_to_pass_ = 0;
};

}  // namespace pipex::stages
