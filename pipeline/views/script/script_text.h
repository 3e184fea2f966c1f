#pragma once

#include <bitset>

#include "pipeline/processes/task_lookup.h"
#include "pipeline/symbols/trace_text.h"
#include "pipeline/views/script/frame_text.h"
#include "pipeline/views/script/instruction_bytes.h"
#include "pipeline/views/script/sample_format.h"
#include "pipeline/views/script/source_code.h"
#include "pipeline/views/script/time_text.h"

namespace pipex::pipeline {

// Writes one block of text for each sample, in the layout of `perf script`.
class ScriptText final : public SampleFormat {
 public:
  struct Parts {
    const Recording& recording;
    TaskLookup& tasks;
    TraceText& trace_text;
    BinaryFinder& finder;
    MemoryBudget& budget;
    Messages& messages;
  };

  struct Options {
    ScriptFields fields;
    bool nanoseconds = false, hides_callchains = false;
    std::bitset<256> shown_records;  // By RecordType.
    TimeOrigin time_origin = TimeOrigin::clock;
    PathStyle paths = {};
    std::string source_root = {};
  };

  ScriptText(const Parts& parts, const Options& options);

  void start(const SampleBatch& batch, u64 serial) override;
  bool prints(u16 event) override { return !style_of(event).fields.empty(); }
  void write(const SampleBatch& batch, const Sample& sample, TextSink& text) override;
  void write_record(const Event& event, TextSink& text) override;
  void forget_events() override { styles_.clear(); }

 private:
  struct Style {
    ScriptFieldSet fields;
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

  // What the start of a line shows beside the task.
  struct Moment {
    u64 time;
    i32 cpu;
    RecordType type;
    u16 misc;
  };

  // Where the lines of some callers are in `callers_text_`.
  struct CallersText {
    u32 start = 0, size = 0;
    const Style* style = nullptr;
  };

  const Style& style_of(u16 event) {
    return event < styles_.size() ? styles_[event] : make_styles()[event];
  }
  const std::vector<Style>& make_styles();
  static std::string task_text(const Style& style, std::string_view comm, i32 pid, i32 tid);
  void write_moment(const Moment& moment, ScriptFieldSet fields, TextSink& text);
  void write_callers(const SampleBatch& batch, u32 number, const Style& style, TextSink& text);
  void write_before_address(const SampleBatch& batch, const Sample& sample,
                            const FrameWriter& frames, const formats::SampleTail* tail);

  Parts parts_;
  Options options_;
  ShownTimes times_;
  TimeOfDayText time_of_day_;
  InstructionBytes instructions_;
  SourceCode source_code_;
  std::vector<Style> styles_;  // By event.
  std::array<TaskText, 64> tasks_;
  // Callers are nearly all of the output, and many samples of a batch have the same.
  u64 batch_serial_ = 0;
  std::vector<CallersText> callers_;
  TextBuffer callers_text_;
  Charge charge_;
};

}  // namespace pipex::pipeline
