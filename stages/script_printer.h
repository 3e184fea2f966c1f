#pragma once
#include <bitset>

#include "pipeline/stage.h"
#include "pipeline/views/script/frame_text.h"
#include "pipeline/views/script/script_fields.h"

namespace pipex::stages {
// Prints one block of text for each sample, in the layout of `perf script`.
class ScriptPrinter final : public pipeline::Stage {
 public:
  struct Options {
    pipeline::ScriptFields fields;
    bool nanoseconds = false, hides_callchains = false;
    std::bitset<256> shown_records;  // By RecordType.
  };

  ScriptPrinter(pipeline::Session& session, const Options& options, pipeline::Output& output)
      : session_(session), options_(options), output_(output), frames_(session, output) {}

  void on_batch(const pipeline::Batch& batch) override;
  void on_pause() override;
  void on_end() override;

 private:
  struct Style {
    u32 fields = 0;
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

  pipeline::Session& session_;
  Options options_;
  pipeline::Output& output_;
  pipeline::FrameWriter frames_;
  std::vector<Style> styles_;  // By event.
  std::array<TaskText, 64> tasks_;
};
}  // namespace pipex::stages
