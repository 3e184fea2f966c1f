#pragma once

#include <list>

#include "cli/flags.h"
#include "pipeline/tables/columns.h"
#include "stages/sort_key_maker.h"

namespace pipex::cli {

// Finds the columns that a report names, and makes those that depend on flags or on the recording.
class ReportKeys {
 public:
  // The names of a recording's tracepoint fields, by event.
  using TraceFields = std::vector<std::pair<std::string, std::vector<std::string>>>;
  static TraceFields trace_fields_of(const pipeline::Recording& recording);

  void add_flags_to(Flags& flags);
  // Each column is made once, and lasts as long as this. Throws at a name that is not known.
  std::vector<const pipeline::Column*> named(std::string_view name, const TraceFields& fields);

  void show_data_offsets() { shows_data_offsets_ = true; }
  bool has_parent_pattern() const { return !sample_keys_.parent.empty(); }
  bool shows_raw_fields() const { return shows_raw_fields_; }
  bool shows_directories() const { return shows_directories_; }
  // For the columns that have been named.
  stages::SortKeyMaker::Options sample_keys() const;

 private:
  struct Made {
    std::string name;
    pipeline::Column column;
    std::vector<std::string> events = {};
  };

  const pipeline::Column* make(const pipeline::Column& like, stages::SortKeyMaker::Key key,
                               std::vector<std::string> events = {});
  std::vector<const pipeline::Column*> fields_named(std::string_view name,
                                                    const TraceFields& fields);

  stages::SortKeyMaker::Options sample_keys_;
  bool shows_directories_ = false, shows_raw_fields_ = false, shows_data_offsets_ = false;
  std::list<Made> made_;
};

}  // namespace pipex::cli
