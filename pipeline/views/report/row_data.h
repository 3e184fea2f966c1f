#pragma once

#include "formats/text/json_writer.h"
#include "pipeline/io/output.h"
#include "pipeline/tables/rows.h"

namespace pipex::pipeline {

// Writes a report as JSON or CSV, with plain names and numbers.
class RowData {
 public:
  RowData(const Profile& profile, const ReportOptions& options, Output& output);

  // The rows of one event. `shown` are those of the columns that it has.
  void add(const Profile& profile, const Rows& rows, std::span<const Column* const> shown);
  void finish();

 private:
  bool is_json() const { return options_.format == ReportOptions::Format::json; }
  void add_as_json(const ProfileEvent& event, const Rows& rows,
                   std::span<const Column* const> shown);

  const ReportOptions& options_;
  Output& output_;
  formats::JsonWriter json_{" "};
};

}  // namespace pipex::pipeline
