#pragma once
#include "pipeline/io/worker_pool.h"
#include "pipeline/views/script/cell_text.h"
#include "pipeline/views/script/frame_text.h"
#include "pipeline/views/script/sample_columns.h"
#include "pipeline/views/script/sample_format.h"
#include "pipeline/views/script/time_text.h"

namespace pipex::pipeline {
// Writes a line of JSON or CSV for each sample.
class SampleRowWriter final : public SampleFormat {
 public:
  struct Parts {
    const Recording& recording;
    MemoryBudget& budget;
    WorkerPool& workers;
  };
  struct Options {
    RowFormat format = RowFormat::jsonl;
    TimeOrigin time_origin = TimeOrigin::clock;
    PathStyle paths = {};
    std::size_t most_frames = ~std::size_t{0};
  };

  // The first line of a CSV table.
  static std::string heading(const SampleColumns& columns);

  // `columns` must outlive it.
  SampleRowWriter(const Parts& parts, const SampleColumns& columns, const Options& options);

  void start(const SampleBatch& batch, u64 /*serial*/) override {
    names_.use_names_of(*batch.locations);
  }
  void write(const SampleBatch& batch, const Sample& sample, TextSink& text) override;
  void forget_events() override;

 private:
  // A value that varies among one event's rows, and the constant text that precedes it.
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
  void write_comm(const SampledThread& thread);
  void write_stack(const Sample& sample);
  void write_tracepoint_field(const formats::TraceField& field, const Sample& sample);
  const formats::SampleTail& tail_of(const Sample& sample);

  Parts parts_;
  const SampleColumns& columns_;
  Options options_;

  NameCells names_;
  ShownTimes times_;
  std::vector<Row> rows_;  // By event; one with no end is not made yet.
  std::array<CommCell, 64> comms_;
  // Of the sample being written.
  const SampleBatch* batch_ = nullptr;
  TextSink* text_ = nullptr;
  std::optional<formats::SampleTail> tail_;
  std::string numbers_;
  Charge charge_;
};
}  // namespace pipex::pipeline
