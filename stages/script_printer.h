#pragma once
#include <bitset>

#include "pipeline/processes/task_lookup.h"
#include "pipeline/symbols/locations.h"
#include "pipeline/views/script/frame_text.h"
#include "pipeline/views/script/printing_stage.h"
#include "pipeline/views/script/script_fields.h"

namespace pipex::stages {
// Prints one block of text for each sample, in the layout of `perf script`.
class ScriptPrinter final : public pipeline::PrintingStage {
 public:
  struct Parts {
    pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
    pipeline::Locations& locations;
    pipeline::MemoryBudget& budget;
  };
  struct Options {
    pipeline::ScriptFields fields;
    bool nanoseconds = false, hides_callchains = false;
    std::bitset<256> shown_records;  // By RecordType.
  };

  ScriptPrinter(const Parts& parts, const Options& options, pipeline::Output& output)
      : PrintingStage(output),
        parts_(parts),
        options_(options),
        frames_({parts.locations, parts.budget}, output) {}

  pipeline::Contract contract() const override {
    return {.name = "the script printer", .needs = pipeline::Flow::resolved};
  }
  void on_batch(const pipeline::Batch& batch) override;

 private:
  struct Style {
    pipeline::ScriptFieldSet fields;
    bool has_stack = false;
    std::string event_name;  // Padded.
  };
  // The start of a thread's lines, up to the CPU.
  struct TaskText {
    u32 serial = 0;
    i32 pid = 0;
    const Style* style = nullptr;
    std::string text;
  };
  const Style& style_of(u16 attr);
  void print_start(const pipeline::Event& event, const Style& style, const std::string& task,
                   i32 cpu);
  static std::string task_text(const Style& style, std::string_view comm, i32 pid, i32 tid);
  void print_sample(const pipeline::Sample& sample);
  void print_record(const pipeline::Event& event);

  Parts parts_;
  Options options_;

  pipeline::FrameWriter frames_;
  std::vector<Style> styles_;  // By event.
  std::array<TaskText, 64> tasks_;
};
}  // namespace pipex::stages
