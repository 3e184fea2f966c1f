#pragma once
#include <bitset>

#include "pipeline/processes/task_lookup.h"
#include "pipeline/symbols/locations.h"
#include "pipeline/views/script/event_files.h"
#include "pipeline/views/script/frame_text.h"
#include "pipeline/views/script/instruction_bytes.h"
#include "pipeline/views/script/printing_stage.h"
#include "pipeline/views/script/script_fields.h"
#include "pipeline/views/script/source_code.h"
#include "pipeline/views/script/time_text.h"

namespace pipex::stages {
// Prints one block of text for each sample, in the layout of `perf script`.
class ScriptPrinter final : public pipeline::PrintingStage {
 public:
  struct Parts {
    pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
    pipeline::Locations& locations;
    pipeline::MemoryBudget& budget;
    pipeline::DsoReader& dso_reader;
    pipeline::Messages& messages;
  };
  struct Options {
    pipeline::ScriptFields fields;
    bool nanoseconds = false, hides_callchains = false;
    std::bitset<256> shown_records;  // By RecordType.
    pipeline::TimeOrigin time_origin = pipeline::TimeOrigin::clock;
    pipeline::PathStyle paths = {};
    std::string source_root = {};
    std::string event_file_prefix = {};  // If set, samples go to a file for each event.
  };

  ScriptPrinter(const Parts& parts, const Options& options, pipeline::Output& output);

  pipeline::Contract contract() const override {
    return {.name = "the script printer", .needs = pipeline::Flow::resolved};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void on_pause() override;
  void on_end() override;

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
  void print_start(pipeline::Output& output, const pipeline::Event& event, const Style& style,
                   const std::string& task, i32 cpu);
  static std::string task_text(const Style& style, std::string_view comm, i32 pid, i32 tid);
  void print_sample(const pipeline::Sample& sample);
  void print_before_address(const pipeline::Sample& sample, pipeline::ScriptFieldSet fields,
                            const formats::SampleTail* tail);
  void print_record(const pipeline::Event& event);

  Parts parts_;
  Options options_;

  std::unique_ptr<pipeline::EventFiles> event_files_;
  pipeline::Output& sample_output_;
  pipeline::FrameWriter frames_;
  pipeline::ShownTimes times_;
  pipeline::TimeOfDayText time_of_day_;
  pipeline::InstructionBytes instructions_;
  pipeline::SourceCode source_code_;
  std::vector<Style> styles_;  // By event.
  std::array<TaskText, 64> tasks_;
};
}  // namespace pipex::stages
