#pragma once
#include "pipeline/views/script/cell_text.h"
#include "pipeline/views/script/frame_text.h"
#include "pipeline/views/script/sample_columns.h"
#include "pipeline/views/script/time_text.h"

namespace pipex::pipeline {
// Writes a line of JSON or CSV for each sample.
class SampleRowWriter {
 public:
  struct Parts {
    const Recording& recording;
    const Locations& locations;
    MemoryBudget& budget;
  };
  struct Options {
    RowFormat format = RowFormat::jsonl;
    TimeOrigin time_origin = TimeOrigin::clock;
    PathStyle paths = {};
    std::size_t most_frames = ~std::size_t{0};
  };

  // It writes the heading of a CSV table at once. `columns` must outlive it.
  SampleRowWriter(const Parts& parts, const SampleColumns& columns, const Options& options,
                  Output& output);

  void write(const Sample& sample);
  // For when events may have been added or renamed.
  void forget_events();

 private:
  // What differs among the rows of one event, after all the text before it that does not.
  struct Cell {
    std::string before;
    SampleColumn::Kind kind;
    const formats::TraceField* field = nullptr;
  };
  struct Row {
    std::vector<Cell> cells;
    std::string end;
  };
  struct CommCell {
    u32 serial = 0;
    std::string text;
  };

  bool is_json() const { return options_.format == RowFormat::jsonl; }
  std::string_view missing_value() const;
  const Row& row_of(u16 attr);
  Row make_row(u16 attr) const;
  void write_value(const Cell& cell, const Sample& sample);
  void write_rare_value(SampleColumn::Kind kind, const Sample& sample);
  void write_number(std::integral auto value);
  void write_comm(const Thread& thread);
  void write_stack(const Sample& sample);
  void write_tracepoint_field(const formats::TraceField& field, const Sample& sample);
  const formats::SampleTail& tail_of(const Sample& sample);

  Parts parts_;
  const SampleColumns& columns_;
  Options options_;
  Output& output_;

  NameCells names_;
  ShownTimes times_;
  std::vector<Row> rows_;  // By event; one with no end is not made yet.
  std::array<CommCell, 64> comms_;
  std::optional<formats::SampleTail> tail_;  // Of the sample being written.
  std::string numbers_;
  Charge charge_;
};
}  // namespace pipex::pipeline
